package testbed

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Version is the content Table(0, Rows, Salt).
type Version struct{ Rows, Salt int }

// Histories has what each key has held, in order.
type Histories map[string][]Version

// Violations lists every way in which the stream differs from this: a subscriber holds one whole version
// of a key after each ok load and the last version in the end, and no upload was loaded twice.
func (h Histories) Violations(loads map[string][]*Load) (violations []string) {
	for key, versions := range h {
		if err := checkHistory(loads[Source(key)], versions); err != nil {
			violations = append(violations, fmt.Sprintf("%s, which held %v: %v", key, versions, err))
		}
	}
	slices.Sort(violations)
	return violations
}

func checkHistory(loads []*Load, versions []Version) error {
	if len(loads) > len(versions) {
		return fmt.Errorf("it has %d loads", len(loads))
	}
	var s subscriber
	var held Version
	for _, load := range inOrderOfEnding(loads) {
		err := cmp.Or(load.checkSound(), s.checkPlace(load))
		if err == nil && s.take(load) {
			held, err = s.version(versions)
		}
		if err != nil {
			return fmt.Errorf("generation %s: %w", load.Header("Generation"), err)
		}
	}
	if held != versions[len(versions)-1] {
		return fmt.Errorf("a subscriber ends with %v", held)
	}
	return nil
}

func inOrderOfEnding(loads []*Load) []*Load {
	return slices.SortedFunc(slices.Values(loads), func(a, b *Load) int { return cmp.Compare(a.sequence, b.sequence) })
}

// checkSound accepts a load of a good file: it has rows of one table, and ended ok or made way for another.
func (l *Load) checkSound() error {
	if l.Faults != nil {
		return fmt.Errorf("%q", l.Faults)
	}
	var report struct{ Reason string }
	err := json.Unmarshal([]byte(l.Header("Report")), &report)
	if err != nil || l.Header("End") != "ok" && report.Reason != "superseded" {
		return fmt.Errorf("it ended %q after %d rows, with the report %q", l.Header("End"), l.Rows, l.Header("Report"))
	}
	return nil
}

// subscriber treats the loads of one object as docs/wire-format.md says under "Subscribing".
type subscriber struct {
	kept   []*Load
	lastOK string
}

// checkPlace wants an ok load to name the last one before it, in one header.
func (s *subscriber) checkPlace(load *Load) error {
	named := load.Header("Replaces") + load.Header("Continues")
	if load.Header("End") == "ok" && named != s.lastOK {
		return fmt.Errorf("it follows %q, but the last ok load is %q", named, s.lastOK)
	}
	return nil
}

// take acts on a load's end, and reports whether it keeps the rows.
func (s *subscriber) take(load *Load) bool {
	if load.Header("End") != "ok" {
		return false
	}
	s.drop(load.Header("Replaces"))
	s.kept = append(s.kept, load)
	s.lastOK = load.ID()
	return true
}

// drop discards a load, and every load that it continued.
func (s *subscriber) drop(id string) {
	if i := slices.IndexFunc(s.kept, func(l *Load) bool { return l.ID() == id }); i >= 0 {
		continued := s.kept[i].Header("Continues")
		s.kept = slices.Delete(s.kept, i, i+1)
		s.drop(continued)
	}
}

// version finds the one that the kept rows add up to.
func (s *subscriber) version(among []Version) (Version, error) {
	held := Version{Salt: s.kept[0].Salt}
	for _, load := range s.kept {
		if load.Rows > 0 && (load.First != held.Rows || load.Salt != held.Salt) {
			return held, fmt.Errorf("rows from %d with salt %d come after %v", load.First, load.Salt, held)
		}
		held.Rows += load.Rows
	}
	if !slices.Contains(among, held) {
		return held, fmt.Errorf("a subscriber holds %v, which the key never did", held)
	}
	return held, nil
}

// Kept returns the loads of an object whose rows a subscriber has in the end.
func Kept(loads []*Load) []*Load {
	var s subscriber
	for _, load := range inOrderOfEnding(loads) {
		s.take(load)
	}
	return s.kept
}
