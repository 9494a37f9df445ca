package json

import (
	"cmp"
	"slices"
	"strings"

	"arrowfeed/internal/schema"
)

// chooseRecords returns the path to a lone object's records, or nil if it is one itself.
// The feed's layout decides, then its columns, and then the object alone.
func (s *Source) chooseRecords(d *document) []string {
	layout := s.feed.Layout.JSON
	columns := columnsOf(s.feed.Columns)
	if layout != nil && d.wraps(layout.RecordsPath, columns) {
		return layout.RecordsPath
	}
	chosen := d.wrapped(s.limits.MaxRecordBytes)
	ofRecords := layout != nil && len(layout.RecordsPath) == 0
	// The columns of readings need not be named after any key.
	namesTell := len(columns) > 0 && s.settings.Readings == nil
	differs := namesTell && d.differsFromRecords(chosen, columns)
	switch {
	case ofRecords && !differs:
		return nil
	case layout == nil && namesTell:
		chosen = d.byColumns(columns, cmp.Or(chosen, d.unrelatedEmptyList(columns)))
	case layout == nil && len(columns) > 0:
		chosen = d.byColumns(columns, cmp.Or(chosen, d.bySize()))
	case namesTell:
		chosen = d.byColumns(columns, chosen)
	}
	if chosen == nil {
		return nil
	}
	return chosen.path
}

// Proved is the layout that the file proves, or nil. A lone record proves none, nor does a wrapper around nothing.
func (s *Source) Proved() *schema.JSONLayout {
	if s.byColumn {
		return &schema.JSONLayout{ByColumn: true, KeepsWrapper: s.keepsWrapper()}
	}
	if !s.several && !s.wrapsRecords() {
		return nil
	}
	return &schema.JSONLayout{RecordsPath: s.path, KeepsWrapper: s.keepsWrapper()}
}

func (s *Source) wrapsRecords() bool {
	if s.lone == nil {
		return false
	}
	l := s.lone.listAt(s.path)
	return l != nil && l.count > 0
}

// keepsWrapper reports whether the feed takes a column for a wrapper's keys. One that has stored rows without keeps its shape.
func (s *Source) keepsWrapper() bool {
	if layout := s.feed.Layout.JSON; layout != nil {
		return layout.KeepsWrapper
	}
	return len(s.feed.Columns) == 0 || slices.Contains(s.feed.Columns.Names(), wrapperColumn)
}

// feedColumns are a feed's columns, by their keys in lower case.
type feedColumns map[string]schema.Field

func columnsOf(feed schema.Schema) feedColumns {
	columns := feedColumns{}
	for _, field := range feed {
		columns[strings.ToLower(field.Source())] = field
	}
	return columns
}

// count is how many of the columns the keys name.
func (c feedColumns) count(keys []string) int {
	named := map[string]bool{}
	for _, key := range keys {
		key = strings.ToLower(key)
		if _, ok := c[key]; ok {
			named[key] = true
		}
	}
	return len(named)
}

// holds reports whether a list is stored in a column, as it is when its document is a record.
func (c feedColumns) holds(l list) bool {
	field, ok := c[strings.ToLower(l.path[0])]
	return ok && (field.Type.IsNested() || field.Open)
}

// wraps reports whether the document has records at a path: a list, or else one object or null that is not a column.
func (d *document) wraps(path []string, columns feedColumns) bool {
	if len(path) == 0 {
		return false
	}
	opener := d.openers[pathKey(path)]
	return opener == '[' || (opener == '{' || opener == 'n') && columns.count(path[:1]) == 0
}

// differsFromRecords reports whether a document that looks like a wrapper is plainly not one of a feed's records.
func (d *document) differsFromRecords(wrapped *list, columns feedColumns) bool {
	if wrapped == nil {
		return false
	}
	own := columns.count(d.keys)
	return own == 0 || columns.count(wrapped.keys) > own
}

// byColumns returns the list whose keys match more of a feed's columns than the document's
// own do, or nil if its own match more. Where the columns cannot tell, it returns likely.
func (d *document) byColumns(columns feedColumns, likely *list) *list {
	own := columns.count(d.keys)
	if own == len(d.keys) && slices.ContainsFunc(d.lists, columns.holds) {
		return nil
	}
	best, inner := d.bestMatch(columns, likely)
	switch {
	case inner > own:
		return best
	case own == 0:
		return likely
	case likely != nil && likely.count == 0 && !columns.holds(*likely) && 2*own <= len(columns):
		return likely // an empty wrapper, with a key such as its records have
	case inner == own && !columns.holds(*best):
		return cmp.Or(likely, d.bySize())
	}
	return nil
}

// bestMatch finds the list whose keys name the most columns. A tie goes to likely.
func (d *document) bestMatch(columns feedColumns, likely *list) (best *list, matched int) {
	if likely != nil {
		best = likely
		matched = columns.count(likely.keys)
	}
	for i, l := range d.lists {
		if count := columns.count(l.keys); count > matched {
			best = &d.lists[i]
			matched = count
		}
	}
	return best, matched
}

// unrelatedEmptyList returns a list of a document that shares no key with the feed, if all its lists are empty:
// that is how a wrapper with no records looks to a feed that has only its columns to go by.
func (d *document) unrelatedEmptyList(columns feedColumns) *list {
	if len(d.lists) == 0 || columns.count(d.keys) > 0 || slices.ContainsFunc(d.lists, func(l list) bool { return l.count > 0 }) {
		return nil
	}
	return &d.lists[0]
}
