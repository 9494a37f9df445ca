package iceberg

import (
	"slices"
	"strings"

	arrow18 "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow/go/v17/arrow"
	ice "github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/table"
)

// keyColumns is the number of columns before the feed's.
const keyColumns = 3

func firstSchema() *ice.Schema {
	return ice.NewSchema(0,
		ice.NestedField{ID: 1, Name: table.SourceColumn, Type: ice.PrimitiveTypes.String, Required: true},
		ice.NestedField{ID: 2, Name: table.GenerationColumn, Type: ice.PrimitiveTypes.Int64, Required: true},
		ice.NestedField{ID: 3, Name: table.RowColumn, Type: ice.PrimitiveTypes.Int64, Required: true},
		ice.NestedField{ID: 4, Name: schema.Rescued, Type: ice.PrimitiveTypes.String})
}

// layout says how a feed's columns are held.
type layout struct {
	columns schema.Schema
	// exact is columns without their evidence, and storable is that with text for what Iceberg lacks.
	exact, storable schema.Schema
	// held is the Arrow form of storable, with microseconds for nanoseconds.
	held *arrow.Schema
	// schema has the key columns, the feed's, _rescued, and then any that users have added.
	schema *ice.Schema
	arrow  *arrow18.Schema
	// converts says that the files of the layout before must be rewritten.
	converts bool
}

func newLayout(columns schema.Schema, fields []ice.NestedField) (l *layout, err error) {
	l = &layout{columns: columns, exact: bare(columns), storable: storable(bare(columns), false), schema: ice.NewSchema(0, fields...)}
	held := slices.Clone(l.storable)
	for i := range held {
		held[i].Type.Nanos = false
	}
	l.held = held.Arrow()
	l.arrow, err = icetable.SchemaToArrowSchema(l.schema, nil, true, false)
	return l, err
}

func bare(columns schema.Schema) (kept schema.Schema) {
	for _, column := range columns {
		kept = append(kept, schema.Field{Name: column.Name, Type: column.Type, Fields: bare(column.Fields)})
	}
	return kept
}

// storable has text for a struct with no members, which Parquet lacks, and for nanoseconds inside a nested value.
func storable(columns schema.Schema, nested bool) schema.Schema {
	columns = slices.Clone(columns)
	for i, column := range columns {
		columns[i].Fields = storable(column.Fields, true)
		if nested && column.Type.Nanos || column.Type.IsNested() && len(column.Fields) == 0 {
			columns[i].Type = schema.Type{}
		}
	}
	return columns
}

// findLayout finds the columns of a State in the table's schema.
func findLayout(columns schema.Schema, current *ice.Schema) (*layout, error) {
	own := firstSchema().Fields()
	wanted := slices.Concat(own[:keyColumns], new(numbering).fields(columns, nil, nil), own[keyColumns:])
	others := current.Fields()
	var fields []ice.NestedField
	for _, want := range wanted {
		at := slices.IndexFunc(others, func(f ice.NestedField) bool { return f.Name == want.Name })
		if at < 0 || !sameType(others[at].Type, want.Type) {
			return nil, table.Refuse("its column %q has been dropped, renamed or retyped; undo that, or drop the table and it is built again", want.Name)
		}
		fields = append(fields, others[at])
		others = slices.Delete(others, at, at+1)
	}
	return newLayout(columns, append(fields, others...))
}

func sameType(a, b ice.Type) bool {
	if _, nested := a.(ice.NestedType); !nested || a.Type() != b.Type() {
		return a.Equals(b)
	}
	return slices.EqualFunc(membersOf(a), membersOf(b), func(a, b ice.NestedField) bool { return a.Name == b.Name && sameType(a.Type, b.Type) })
}

func membersOf(t ice.Type) []ice.NestedField {
	if nested, ok := t.(ice.NestedType); ok {
		return nested.Fields()
	}
	return nil
}

// evolve returns the layout for the next columns. One whose values must be converted is a new column under the old name.
func (l *layout) evolve(columns schema.Schema, lastID int) (*layout, error) {
	fields := l.schema.Fields()
	end := keyColumns + len(l.columns)
	kept := slices.Clone(fields[keyColumns:end])
	converts := false
	for i, old := range l.columns {
		if !staysAsStored(old, columns[i]) {
			kept[i] = ice.NestedField{}
			converts = true
		}
	}
	ids := numbering(lastID)
	feeds := ids.fields(columns, l.columns, kept)
	for _, added := range fields[end+1:] {
		if slices.ContainsFunc(feeds, func(f ice.NestedField) bool { return strings.EqualFold(f.Name, added.Name) }) {
			return nil, table.Refuse("the feed has a new column %q, and so has the table; rename or drop the table's", added.Name)
		}
	}
	next, err := newLayout(columns, slices.Concat(fields[:keyColumns], feeds, fields[end:]))
	if err != nil {
		return nil, err
	}
	next.converts = converts
	return next, nil
}

// staysAsStored reports whether Iceberg's readers give old files the values that conform.Record does.
func staysAsStored(old, next schema.Field) bool {
	switch {
	case old.Type.Kind == schema.Decimal && next.Type.Kind == schema.Decimal:
		return old.Type.Scale == next.Type.Scale && old.Type.Precision <= next.Type.Precision
	case old.Type != next.Type, len(old.Fields) == 0 && len(next.Fields) > 0:
		return false
	case old.Type.Kind == schema.List:
		return staysAsStored(old.Fields[0], next.Fields[0])
	}
	for i, place := range next.Fields.Match(old.Fields.Names()) {
		if place < 0 || !staysAsStored(old.Fields[i], next.Fields[place]) {
			return false
		}
	}
	return true
}

// numbering is the last field ID that has been given.
type numbering int

// fields describes columns to Iceberg. They keep the IDs that their namesakes among the old ones have in oldFields, unless that is 0.
func (n *numbering) fields(columns, old schema.Schema, oldFields []ice.NestedField) []ice.NestedField {
	return n.members(columns, named(storable(columns, false)), old, oldFields)
}

func (n *numbering) members(columns, stored, old schema.Schema, oldFields []ice.NestedField) []ice.NestedField {
	fields := make([]ice.NestedField, len(columns))
	for i, place := range old.Match(columns.Names()) {
		if place >= 0 && oldFields[place].ID != 0 {
			fields[i] = n.field(columns[i], stored[i], old[place], oldFields[place])
		} else {
			fields[i] = n.field(columns[i], stored[i], schema.Field{}, ice.NestedField{})
		}
	}
	return fields
}

func (n *numbering) field(column, stored, old schema.Field, field ice.NestedField) ice.NestedField {
	if field.ID == 0 {
		*n++
		field.ID = int(*n)
	}
	field.Name = stored.Name
	oldMembers := membersOf(field.Type)
	switch stored.Type.Kind {
	case schema.Struct:
		field.Type = &ice.StructType{FieldList: n.members(column.Fields, stored.Fields, old.Fields, oldMembers)}
	case schema.List:
		var oldElement schema.Field
		var element ice.NestedField
		if oldMembers != nil {
			oldElement, element = old.Fields[0], oldMembers[0]
		}
		element = n.field(column.Fields[0], stored.Fields[0], oldElement, element)
		field.Type = &ice.ListType{ElementID: element.ID, Element: element.Type}
	default:
		field.Type = primitive(stored.Type)
	}
	return field
}

var primitives = map[schema.Kind]ice.Type{
	schema.String: ice.PrimitiveTypes.String, schema.Bool: ice.PrimitiveTypes.Bool,
	schema.Int: ice.PrimitiveTypes.Int64, schema.Float: ice.PrimitiveTypes.Float64,
	schema.Date: ice.PrimitiveTypes.Date, schema.Time: ice.PrimitiveTypes.Time, schema.Timestamp: ice.PrimitiveTypes.Timestamp,
}

func primitive(t schema.Type) ice.Type {
	switch {
	case t.Kind == schema.Decimal:
		return ice.DecimalTypeOf(t.Precision, t.Scale)
	case t.UTC:
		return ice.PrimitiveTypes.TimestampTz
	}
	return primitives[t.Kind]
}
