package schema

import (
	"fmt"
	"slices"
)

// Merge returns the schema of a feed once it has taken a file, and a line for
// each change that users would see. The evidence can change without any such
// line, so compare with Equal to learn whether the result must be stored.
// Neither argument is modified. An error means that the file cannot join the feed.
func Merge(feed, file Schema) (Schema, []string, error) {
	var m merger
	merged := m.fields(feed, file, "")
	return merged, m.changes, m.err
}

type merger struct {
	changes []string
	err     error
}

func (m *merger) note(format string, args ...any) {
	m.changes = append(m.changes, fmt.Sprintf(format, args...))
}

func (m *merger) fields(feed, file Schema, path string) Schema {
	merged, positions := slices.Clone(feed), feed.Match(file.Names())
	for n, f := range file {
		if i := positions[n]; i >= 0 {
			merged[i] = m.field(merged[i], f, path+merged[i].Name)
			continue
		}
		f = unprovedAsText(f)
		merged = append(merged, f)
		m.note("added %s%s (%s)", path, f.Name, f.TypeName())
	}
	return merged
}

func unprovedAsText(f Field) Field {
	if f.Open {
		return Field{Name: f.Name, SourceName: f.SourceName, Unit: f.Unit, Open: true}
	}
	f.Fields = slices.Clone(f.Fields)
	for i, member := range f.Fields {
		f.Fields[i] = unprovedAsText(member)
	}
	return f
}

func (m *merger) field(feed, file Field, path string) Field {
	switch {
	case feed.Unit == "" && file.Unit != "":
		feed.Unit = file.Unit
		m.note("%s has the unit %s", path, file.Unit)
	case file.Unit != "" && file.Unit != feed.Unit && m.err == nil:
		m.err = fmt.Errorf("column %q is in %q in this file but in %q in the feed; "+
			"send the file to another feed, or rename the column with `columns`", path, file.Unit, feed.Unit)
	}
	before := feed.TypeName()
	switch {
	case file.Open:
		return feed
	case feed.Open:
		file = unprovedAsText(file)
		file.Name, file.SourceName, file.Unit = feed.Name, feed.SourceName, feed.Unit
		feed = file
	case feed.Type.IsNested() && feed.Type == file.Type:
		feed.Fields = m.fields(feed.Fields, file.Fields, path+".")
		return feed
	case feed.Type.IsNumber() && file.Type.IsNumber(), isCalendar(feed.Type) && isCalendar(file.Type), feed.Type == file.Type:
		feed = widened(feed, file)
	}
	if after := feed.TypeName(); after != before {
		m.note("%s changed from %s to %s", path, before, after)
	}
	return feed
}

func isCalendar(t Type) bool { return t.Kind == Date || t.Kind == Timestamp }

func widened(feed, file Field) Field {
	if feed.WidensTo(file.Type, file.Zone() != "") {
		feed.Type = file.Type
	}
	feed.Narrow = (feed.Narrow || file.Narrow) && feed.Type.Kind != Float
	for _, s := range file.Spellings {
		if !slices.Contains(feed.Spellings, s) {
			feed.Spellings = append(slices.Clip(feed.Spellings), s)
		}
	}
	return feed
}

// Zone is the time zone that the column's local times were last read in, if any.
func (f Field) Zone() string {
	for _, s := range slices.Backward(f.Spellings) {
		if s.Zone != "" {
			return s.Zone
		}
	}
	return ""
}

// WidensTo reports whether a wider type holds every value that the column has
// had exactly. A date is an instant only when a time zone is known.
func (f Field) WidensTo(to Type, zoneKnown bool) bool {
	from := f.Type
	switch {
	case from.Kind == Int:
		return to.Kind == Float && !f.Narrow
	case to.Kind != Timestamp, to.Nanos && f.Narrow:
		return false
	case from.Kind == Date:
		return !to.UTC || zoneKnown
	default:
		return from.Kind == Timestamp && from.UTC == to.UTC && to.Nanos && !from.Nanos
	}
}
