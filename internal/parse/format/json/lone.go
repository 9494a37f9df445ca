package json

import (
	"cmp"
	"slices"
	"strings"
)

// A file's one object is a record, or a wrapper around a list of records.
// These are the rules for a file that has no feed to go by.

var usualKeys = []string{"data", "records", "results", "result", "rows", "features", "value", "values", "hits", "entries", "observations"}

func (l list) hasUsualKey() bool {
	return slices.Contains(usualKeys, strings.ToLower(l.path[len(l.path)-1]))
}

// wrapped returns the list that makes the document a wrapper, or nil: its only key,
// one with a usual name, or one that makes it too large for a row.
func (d *document) wrapped(maxRecordBytes int) *list {
	if l := cmp.Or(first(d.lists, func(l list) bool { return l.alone }), d.byUsualKey()); l != nil {
		return l
	}
	if d.cut || d.size > maxRecordBytes {
		return d.bySize()
	}
	return nil
}

// byUsualKey chooses the only list that has a usual key, unless another has more elements.
func (d *document) byUsualKey() *list {
	i := slices.IndexFunc(d.lists, list.hasUsualKey)
	if i < 0 || slices.ContainsFunc(d.lists[i+1:], list.hasUsualKey) {
		return nil
	}
	hasMore := func(l list) bool { return l.count > max(d.lists[i].count, 1) }
	if slices.ContainsFunc(d.lists, hasMore) {
		return nil
	}
	return &d.lists[i]
}

// bySize chooses a list that dwarfs the others, if its key or its share of the document says that it is the data.
func (d *document) bySize() *list {
	var best list
	all := 0
	for _, l := range d.lists {
		if l.count == 0 {
			continue
		}
		all += l.size
		if l.size > best.size {
			best = l
		}
	}
	fills := func(percent, size int) bool { return best.size*100 >= size*percent }
	if all == 0 || !fills(80, all) {
		return nil
	}
	if best.hasUsualKey() || fills(80, d.size) || best.count > 1 && fills(40, d.size) {
		return &best
	}
	return nil
}
