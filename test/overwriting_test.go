package test

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"time"

	"arrowfeed/internal/testbed"
)

const (
	salts = 4
	// fewestRows are past the parser's sample, so a load publishes while it still reads.
	fewestRows = 70_000
	mostRows   = 3 * bigRows
)

// contents has each Version by salt and rows. Those of a salt share memory, because a long run uploads gigabytes.
var contents = sync.OnceValue(func() (tables [salts][][]byte) {
	for salt := range tables {
		table := testbed.Table(0, mostRows, salt)
		end := 0
		for line := range bytes.Lines(table) {
			end += len(line)
			tables[salt] = append(tables[salt], table[:end])
		}
	}
	return tables
})

// change gives a key's next version from those that it has had.
type change func(history []testbed.Version) testbed.Version

func latestOf(history []testbed.Version) testbed.Version { return history[len(history)-1] }

func (s *storm) someRows() int { return fewestRows + s.random.IntN(bigRows-fewestRows) }

// grown adds rows, unless the table has too few left.
func (s *storm) grown(history []testbed.Version) testbed.Version {
	next := latestOf(history)
	next.Rows += 15_000 + s.random.IntN(25_000)
	if next.Rows > mostRows {
		return s.corrected(history)
	}
	return next
}

// corrected changes every row.
func (s *storm) corrected(history []testbed.Version) testbed.Version {
	otherSalt := (latestOf(history).Salt + 1 + s.random.IntN(salts-1)) % salts
	return testbed.Version{Rows: s.someRows(), Salt: otherSalt}
}

// shortened is a correction that looks like growth until its end.
func (s *storm) shortened(history []testbed.Version) testbed.Version {
	next := latestOf(history)
	next.Rows -= 1 + s.random.IntN(1000)
	return next
}

// restored brings back the version before the latest.
func (s *storm) restored(history []testbed.Version) testbed.Version {
	return history[max(len(history)-2, 0)]
}

func (s *storm) anyChange(history []testbed.Version) testbed.Version {
	changes := []change{s.grown, s.grown, s.corrected, s.shortened, s.restored}
	return changes[s.random.IntN(len(changes))](history)
}

// put stores a key's next version, and returns its event.
func (s *storm) put(key string, version testbed.Version) string {
	content := contents()[version.Salt][version.Rows]
	if version == packedVersion {
		content = s.packed
	}
	s.histories[key] = append(s.histories[key], version)
	return fmt.Sprintf(`{"bucket":%q,"key":%q,"etag":%q}`, testbed.Bucket, key, s.S3.Put(key, content))
}

// announce sends an event, and one in three a second time.
func (s *storm) announce(event string) {
	s.Publish(event)
	if s.random.IntN(3) == 0 {
		s.Publish(event)
	}
}

// overwrite changes the latest file. One event in three comes late, and one both now and late.
func (s *storm) overwrite(next change) {
	event := s.put(s.latest, next(s.histories[s.latest]))
	const late, timely = 0, 1
	arrival := s.random.IntN(3)
	if arrival != late {
		s.announce(event)
	}
	if arrival != timely {
		s.delayed = append(s.delayed, event)
	}
}

// deliverDelayed sends the late events, in any order.
func (s *storm) deliverDelayed() {
	for _, i := range s.random.Perm(len(s.delayed)) {
		s.Publish(s.delayed[i])
	}
	s.delayed = nil
}

// revise makes a key the latest file, with a version that it has never had and so must load.
func (s *storm) revise(key string, next change) {
	history := s.histories[key]
	version := next(history)
	for slices.Contains(history, version) {
		version = next(history)
	}
	s.begin(key, version)
}

// overwriteOften changes a file during one load, and again during a load that follows an ok one.
func (s *storm) overwriteOften(first, last change) {
	s.overwrite(first)
	s.deliverDelayed()
	s.awaitOK(s.latest, "the overwritten file is loaded")
	s.revise(s.latest, first)
	s.awaitPublishing()
	s.overwrite(first)
	// The load has to resume its read, and only the ETag of the answer can warn it.
	s.spoilS3(testbed.Fault{Pause: bodyPause})
	s.overwrite(last)
}

// pause is how long a fault lasts. A restless file changes halfway, and its event is late because NATS may be down.
func (s *storm) pause(milliseconds int) {
	half := time.Duration(milliseconds) * time.Millisecond / 2
	time.Sleep(half)
	if s.restless && s.random.IntN(2) == 0 {
		s.delayed = append(s.delayed, s.put(s.latest, s.anyChange(s.histories[s.latest])))
	}
	time.Sleep(half)
}
