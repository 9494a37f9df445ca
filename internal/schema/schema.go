// Package schema describes the columns of a file or a feed, with the evidence
// that decides how they may change. Its JSON form is stored in the ledger.
package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
)

// Rescued names the last column of every Arrow schema. A Schema does not list it.
const Rescued = "_rescued"

// Part names the column that says which part of its file a row is from, where parts are joined.
const Part = "_part"

// Keys of Arrow field metadata.
const (
	MetaSourceName = "source_name"
	MetaUnit       = "unit"
)

// Schema is an ordered list of columns.
type Schema []Field

// Field is a column, a member of a struct, or the element of a list.
type Field struct {
	Name string `json:"name"`
	// SourceName is the file's own name for the column, when that is not Name.
	SourceName *string `json:"source_name,omitempty"`
	Unit       string  `json:"unit,omitempty"`
	Type       Type    `json:"type"`
	// Fields holds a struct's members, or a list's one element.
	Fields Schema `json:"fields,omitempty"`
	// Sign is the currency sign or % that its numbers are written with.
	Sign string `json:"sign,omitempty"`

	// Open marks an undecided column: its values have all been empty, marks for no
	// value, bounds, or open to two readings. A feed holds it as text meanwhile.
	Open bool `json:"open,omitempty"`
	// Possible are the readings left to an Open column, once it has had a value.
	// A file's column also has them where its type is only the likelier one.
	Possible Readings `json:"possible,omitempty"`
	// Unsurveyed marks an Open column of the first release, which kept no Possible.
	// It takes no type until the text that it has stored has been surveyed.
	Unsurveyed bool `json:"unsurveyed,omitempty"`
	// Narrow marks a column that has held a value its wider type would change.
	Narrow bool `json:"narrow,omitempty"`
	// Spellings are the ways of writing its values that files have proved, earliest first.
	Spellings []Spelling `json:"spellings,omitempty"`
	// AssumesDot says that values such as 1.234 were read with a decimal point, for want of any other sign.
	AssumesDot bool `json:"assumes_dot,omitempty"`
	// Declared says that a setting gave the column this type in place of another.
	Declared bool `json:"declared,omitempty"`

	// The rest is what a file asks of its feed, and is not stored.

	// Declares is the type that the file's settings give the column.
	Declares *Type `json:"-"`
	// Identifiers says that the values are such as 02134 or A-77, which make a column of integers text.
	Identifiers bool `json:"-"`
}

// Match returns the position of each name's column, or -1. Case is ignored,
// but an exact name comes first, so that MM and mm can both be columns.
func (s Schema) Match(names []string) []int {
	found := slices.Repeat([]int{-1}, len(names))
	taken, left := make([]bool, len(s)), len(names)
	for i := range min(len(s), len(names)) {
		if s[i].Name == names[i] {
			found[i], taken[i] = i, true
			left--
		}
	}
	exact := func(name string) string { return name }
	for _, key := range []func(string) string{exact, strings.ToLower} {
		if left == 0 {
			break
		}
		wanted := make(map[string]int, left)
		for n, name := range slices.Backward(names) {
			if found[n] < 0 {
				wanted[key(name)] = n
			}
		}
		for i := range s {
			if n, ok := wanted[key(s[i].Name)]; ok && found[n] < 0 && !taken[i] {
				found[n], taken[i] = i, true
				left--
			}
		}
	}
	return found
}

// Names lists the names of the columns.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, f := range s {
		names[i] = f.Name
	}
	return names
}

// Equal reports whether two schemas agree in all that is stored, evidence included.
func (s Schema) Equal(other Schema) bool {
	return slices.EqualFunc(s, other, func(a, b Field) bool {
		return a.sameColumn(b) && a.sameEvidence(b) && a.Fields.Equal(b.Fields)
	})
}

func (f Field) sameColumn(other Field) bool {
	return f.Name == other.Name && f.Source() == other.Source() && f.Type == other.Type && f.Unit == other.Unit && f.Sign == other.Sign
}

func (f Field) sameEvidence(other Field) bool {
	flags := func(f Field) [5]bool { return [...]bool{f.Open, f.Unsurveyed, f.Narrow, f.AssumesDot, f.Declared} }
	return flags(f) == flags(other) && slices.Equal(f.Spellings, other.Spellings) && slices.Equal(f.Possible, other.Possible)
}

// UnitOrSign is the unit as users see it.
func (f Field) UnitOrSign() string { return cmp.Or(f.Unit, f.Sign) }

// Source is the name as the file spells it.
func (f Field) Source() string {
	if f.SourceName != nil {
		return *f.SourceName
	}
	return f.Name
}

// TypeName is the type as users read it, with the members of nested types.
func (f Field) TypeName() string {
	switch f.Type.Kind {
	case List:
		return "list<" + f.Fields[0].TypeName() + ">"
	case Struct:
		members := make([]string, len(f.Fields))
		for i, member := range f.Fields {
			members[i] = member.Name + ": " + member.TypeName()
		}
		return "struct<" + strings.Join(members, ", ") + ">"
	default:
		return f.Type.String()
	}
}

// Arrow returns the Arrow schema: the columns, then Rescued.
func (s Schema) Arrow() *arrow.Schema {
	rescued := arrow.Field{Name: Rescued, Type: arrow.BinaryTypes.String, Nullable: true}
	return arrow.NewSchema(append(s.arrowFields(), rescued), nil)
}

func (s Schema) arrowFields() []arrow.Field {
	fields := make([]arrow.Field, len(s), len(s)+1)
	for i, f := range s {
		fields[i] = f.Arrow()
	}
	return fields
}

// Arrow returns the Arrow field.
func (f Field) Arrow() arrow.Field {
	field := arrow.Field{Name: f.Name, Nullable: true}
	switch f.Type.Kind {
	case List:
		field.Type = arrow.ListOfField(f.Fields[0].Arrow())
	case Struct:
		field.Type = arrow.StructOf(f.Fields.arrowFields()...)
	default:
		field.Type = f.Type.Arrow()
	}
	var keys, values []string
	if f.Source() != f.Name {
		keys = append(keys, MetaSourceName)
		values = append(values, f.Source())
	}
	if unit := f.UnitOrSign(); unit != "" {
		keys = append(keys, MetaUnit)
		values = append(values, unit)
	}
	if keys != nil {
		field.Metadata = arrow.NewMetadata(keys, values)
	}
	return field
}

// FromArrow describes a stored batch. The evidence is not in a batch, so it is left unset.
func FromArrow(s *arrow.Schema) (Schema, error) {
	fields := s.Fields()
	if n := len(fields); n > 0 && fields[n-1].Name == Rescued {
		fields = fields[:n-1]
	}
	return fromArrowFields(fields)
}

func fromArrowFields(fields []arrow.Field) (Schema, error) {
	var s Schema
	for _, field := range fields {
		f := Field{Name: field.Name}
		var err error
		if f.Type, err = typeFromArrow(field.Type); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		if nested, ok := field.Type.(arrow.NestedType); ok {
			if f.Fields, err = fromArrowFields(nested.Fields()); err != nil {
				return nil, err
			}
		}
		if name, ok := field.Metadata.GetValue(MetaSourceName); ok {
			f.SourceName = &name
		}
		f.Unit, _ = field.Metadata.GetValue(MetaUnit)
		s = append(s, f)
	}
	return s, nil
}
