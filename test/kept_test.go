package test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

const keeping = "feeds: [{name: f, on_overwrite: keep}]"

func versionedBed(t *testing.T, options testbed.Options) (*testbed.Bed, *testbed.Versioned) {
	store := testbed.NewVersioned(t)
	options.S3 = store.URL
	b := newBed(t, options)
	b.S3 = store.S3
	return b, store
}

// eventFor names a.csv, with a field such as its etag or version.
func eventFor(field, value string) string {
	return fmt.Sprintf(`{"bucket":"landing","key":"a.csv",%q:%q}`, field, value)
}

func TestKeptVersionThatNoEventNamesIsADeadLetter(t *testing.T) {
	t.Parallel()
	for field, reason := range map[string]string{"etag": "its event does not name it", "other": "an earlier version was skipped"} {
		t.Run(field, func(t *testing.T) {
			b, store := versionedBed(t, testbed.Options{Config: keeping})
			b.Worker()
			read := eventFor(field, store.Add("a.csv", []byte("k,v\na,1\n")))
			b.Publish(read)
			b.Settle()
			skipped := eventFor(field, store.Add("a.csv", []byte("k,v\na,2\n")))
			latest := eventFor(field, store.Add("a.csv", []byte("k,v\na,3\n")))
			b.Publish(skipped)
			b.Publish(latest)
			b.Settle()
			b.Publish(read)
			b.Settle()
			testbed.Equal(t, "rows", column(t, b, "v"), "1 3")
			testbed.Equal(t, "dead letters", len(b.Letters()), 1)
			testbed.Contains(t, b.Run("status", "--failed"), reason)
		})
	}
}

func TestKeptVersionIsFinishedThoughItsEventDoesNotNameIt(t *testing.T) {
	b, store := versionedBed(t, testbed.Options{Config: keeping, MaxPayload: smallPayload})
	killed := b.Worker()
	release := holdMidway(b)
	defer release()
	store.Add("a.csv", big())
	b.Announce("a.csv")
	awaitMessages(t, b, 2)
	killed.Kill()
	store.Add("a.csv", testbed.Table(0, 5, 1))
	b.Worker()
	b.Settle()
	testbed.Equal(t, "loads", story(b, "a.csv"), "1 ok 100000; 2 ok 5")
}

func TestSameBytesUnderANewETagAreKeptOnce(t *testing.T) {
	t.Parallel()
	// An archive above these limits is not copied, but read at random.
	const config = "parsers: {p: {max_archive_bytes: 1000, max_workbook_bytes: 1000}}\nfeeds: [{name: f, parser: p, on_overwrite: keep}]"
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	member, err := packer.CreateHeader(&zip.FileHeader{Name: "a.csv"})
	testbed.Must(t, err)
	_, err = member.Write(testbed.Table(0, bigRows, 0))
	testbed.Must(t, err)
	testbed.Must(t, packer.Close())
	for _, tt := range []struct {
		name    string
		content []byte
		story   string
		crash   bool
	}{
		{"text", testbed.Table(0, 5, 0), "1 ok 5", false},
		{"archive", archive.Bytes(), "1 ok 100000", false},
		{"resumed", big(), "1 ok 100000", true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			b := newBed(t, testbed.Options{Config: config, MaxPayload: smallPayload})
			worker := b.Worker()
			if tt.crash {
				defer holdMidway(b)()
			}
			b.Upload("a.csv", tt.content)
			if tt.crash {
				awaitMessages(t, b, 2)
				worker.Kill()
				b.Worker()
			}
			b.Settle()
			for _, etag := range []string{"second", "third"} {
				b.S3.PutLarge("a.csv", bytes.NewReader(tt.content), int64(len(tt.content)), etag)
				b.Publish(eventFor("etag", etag))
				b.Settle()
			}
			b.Publish(eventFor("etag", "second"))
			b.Settle()
			testbed.Equal(t, "loads", story(b, "a.csv"), tt.story)
			testbed.Equal(t, "dead letters", len(b.Letters()), 0)
		})
	}
}

func TestKeptVersionOfTheSameBytesStaysKnown(t *testing.T) {
	b, store := versionedBed(t, testbed.Options{Config: keeping})
	b.Worker()
	for i, value := range []string{"1", "1", "2", "1"} {
		store.Add("a.csv", []byte("k,v\na,"+value+"\n"))
		b.Publish(eventFor("version", fmt.Sprint(i+1)))
		b.Settle()
		if i == 2 {
			b.Publish(eventFor("version", "2"))
			b.Settle()
		}
	}
	testbed.Equal(t, "rows", column(t, b, "v"), "1 2 1")
}

func TestKeptVersionsAreComparedInTheirOwnOrder(t *testing.T) {
	t.Parallel()
	for unlisted, want := range map[bool]string{false: "1 1 2 2 3", true: "1 1 1 1 2 2 3"} {
		t.Run(fmt.Sprint("unlisted ", unlisted), func(t *testing.T) {
			b, store := versionedBed(t, testbed.Options{Config: keeping})
			store.Unlisted.Store(unlisted)
			b.Worker()
			for value := range strings.FieldsSeq("1 2 1 1 1 2 3") {
				store.Add("a.csv", []byte("k,v\na,"+value+"\n"))
			}
			for version := range strings.FieldsSeq("5 1 3 6 2 7 4") {
				b.Publish(eventFor("version", version))
				b.Settle()
			}
			testbed.Equal(t, "rows", slices.Sorted(strings.FieldsSeq(column(t, b, "v"))), strings.Fields(want))
		})
	}
}
