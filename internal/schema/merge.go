package schema

import (
	"cmp"
	"fmt"
	"slices"
)

// Merge returns the schema of a feed once it has taken a file, and a line for
// each change that users would see. The evidence can change without any such
// line, so compare with Equal to learn whether the result must be stored.
// Neither argument is modified. An error means that the file cannot join the feed.
func Merge(feed, file Schema) (Schema, []string, error) {
	// As in a file, what one column has proved decides another that has two readings.
	m := merger{proved: file.conventions(feed.conventions(Conventions{}))}
	merged := m.fields(feed, file, "")
	return merged, m.changes, m.err
}

// Union is Merge for schemas that are not of one feed, so that no column decides another.
func Union(first, second Schema) (Schema, error) {
	var m merger
	merged := m.fields(first, second, "")
	return merged, m.err
}

type merger struct {
	proved  Conventions
	changes []string
	err     error
}

func (m *merger) note(format string, args ...any) {
	m.changes = append(m.changes, fmt.Sprintf(format, args...))
}

func (m *merger) fields(feed, file Schema, path string) Schema {
	merged := slices.Clone(feed)
	inFile := make([]bool, len(feed))
	for n, i := range feed.Match(file.Names()) {
		if i >= 0 {
			merged[i] = m.field(feed[i], file[n], path+feed[i].Name)
			inFile[i] = true
			continue
		}
		added := m.stored(file[n])
		merged = append(merged, added)
		m.note("added %s%s (%s)", path, added.Name, added.TypeName())
	}
	for i, f := range feed {
		if !inFile[i] && f.Possible != nil {
			merged[i] = m.field(f, Field{Open: true}, path+f.Name)
		}
	}
	return merged
}

// stored is a file's column as a feed holds it: text, for as long as it is undecided.
func (m *merger) stored(f Field) Field {
	f = f.settled(m.proved)
	if f.Open {
		return Field{Open: true, Possible: f.Possible, Unsurveyed: f.Unsurveyed}.named(f)
	}
	f.Possible, f.Declares, f.Identifiers = nil, nil, false
	f.Fields = slices.Clone(f.Fields)
	for i, member := range f.Fields {
		f.Fields[i] = m.stored(member)
	}
	return f
}

func (m *merger) field(feed, file Field, path string) Field {
	if feed.Type.IsNested() && feed.Type == file.Type {
		feed.Unit = m.unit(feed.Unit, file.Unit, path)
		feed.Fields = m.fields(feed.Fields, file.Fields, path+".")
		return feed
	}
	merged := feed
	if !feed.movesZone(file) {
		merged.Unit = m.unit(feed.Unit, file.Unit, path)
	}
	if file.Possible != nil && !feed.Open {
		file = file.settled(Conventions{}.Add(feed.Spellings...)).settled(m.proved)
	}
	if IsCurrency(feed.Sign) && IsCurrency(file.Sign) && feed.Type.IsNumber() {
		m.unit(feed.Sign, file.Sign, path)
	}
	merged = m.typed(merged, file)
	if merged.Sign != feed.Sign && merged.Unit == "" {
		m.note("%s has the unit %s", path, merged.Sign)
	}
	if merged.Type != feed.Type {
		m.note("%s changed from %s to %s", path, feed.TypeName(), merged.TypeName())
	}
	return merged
}

func (m *merger) unit(feed, file, path string) string {
	switch {
	case file == "" || file == feed:
	case feed == "":
		m.note("%s has the unit %s", path, file)
	case m.err == nil:
		m.err = fmt.Errorf("column %q is in %q in this file but in %q in the feed; "+
			"send the file to another feed, or rename the column with `columns`", path, file, feed)
	}
	return cmp.Or(feed, file)
}

// typed applies the only ways in which a later file may change a column's type.
func (m *merger) typed(feed, file Field) Field {
	switch {
	case file.Declares != nil && !feed.satisfies(*file.Declares):
		return redeclared(feed, file)
	case feed.Open:
		return m.decided(feed, file)
	case file.Identifiers && feed.WidensTo(Type{Kind: String}, false):
		return Field{}.named(feed)
	case !file.Open && SameFamily(feed.Type, file.Type) && signsMix(feed.Sign, file.Sign):
		feed.Type = feed.widenedFor(file)
		return feed.withEvidenceOf(file)
	}
	return feed
}

// decided is an undecided column once it has had a file's values.
func (m *merger) decided(feed, file Field) Field {
	switch {
	case file.isBlank():
	case feed.isBlank() && !feed.Unsurveyed:
		return m.stored(file).named(feed)
	case feed.Possible.zoneClashes(file.readings()):
		// The file may decide the stored text, but its own cannot be stored beside it and read later.
		feed = feed.Narrowed(file.readings().inZoneOf(feed.Possible[0])).settled(m.proved)
		if feed.Open {
			return feed.Narrowed(nil)
		}
	default:
		feed = feed.Narrowed(file.readings())
	}
	return feed.settled(m.proved)
}

// redeclared gives a column the declared type. It keeps what is still true of how its values are written.
func redeclared(feed, file Field) Field {
	declared := Field{Type: file.Type, Declared: true, Sign: file.Sign}.named(feed)
	if SameFamily(feed.Type, file.Type) {
		declared.Spellings = feed.Spellings
		declared.Narrow = feed.Narrow
	}
	declared.Spellings = append(slices.Clip(declared.Spellings), feed.storedSpellings(file)...)
	if feed.Type.IsNumber() {
		declared.Sign = feed.Sign // the unit of the numbers that are stored
	}
	if !signsMix(declared.Sign, file.Sign) {
		return declared
	}
	return declared.withEvidenceOf(file)
}

func (f Field) withEvidenceOf(file Field) Field {
	f.Sign = cmp.Or(f.Sign, file.Sign)
	f.Narrow = (f.Narrow || file.Narrow) && f.Type.Kind != Float
	for _, s := range file.Spellings {
		s = s.InCentury(f.Century())
		if !slices.Contains(f.Spellings, s) {
			f.Spellings = append(slices.Clip(f.Spellings), s)
		}
	}
	f.AssumesDot = (f.AssumesDot || file.AssumesDot) && len(f.Spellings) == 0
	return f
}
