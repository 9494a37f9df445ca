package table

import (
	"fmt"
	"slices"

	"arrowfeed/internal/schema"
)

// This file decides a table's columns. It sends nothing.

// following gives a table's columns the types of its feed's, and adds those that it lacks.
// None is dropped or renamed, so those from before a reset stay.
func following(table, feed schema.Schema) schema.Schema {
	columns := slices.Clone(table)
	for n, i := range table.Match(feed.Names()) {
		if i < 0 {
			columns = append(columns, feed[n])
			continue
		}
		columns[i] = feed[n]
		columns[i].Name = table[i].Name
	}
	return columns
}

// holding adds the columns that a table lacks for some loads, and changes none.
func holding(table, loads schema.Schema) schema.Schema {
	columns := slices.Clone(table)
	for n, i := range table.Match(loads.Names()) {
		if i < 0 {
			columns = append(columns, loads[n])
		}
	}
	return columns
}

// widening also widens columns, for files that have no feed's schema in common. Their units need not agree.
func widening(table, loads schema.Schema) (schema.Schema, error) {
	loads = withoutUnits(loads)
	tableFirst, err := schema.Union(table, loads)
	if err != nil {
		return nil, err
	}
	loadsFirst, err := schema.Union(loads, table)
	return textWhereUnlike(tableFirst, loadsFirst), err
}

// textWhereUnlike takes two unions, which differ where no type holds both sides and each has kept its first.
func textWhereUnlike(columns, other schema.Schema) schema.Schema {
	columns = slices.Clone(columns)
	for n, i := range other.Match(columns.Names()) {
		switch {
		case i < 0:
		case columns[n].Type != other[i].Type:
			columns[n] = schema.Field{Name: columns[n].Name}
		default:
			columns[n].Fields = textWhereUnlike(columns[n].Fields, other[i].Fields)
		}
	}
	return columns
}

func withoutUnits(columns schema.Schema) schema.Schema {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Unit = ""
		columns[i].Fields = withoutUnits(columns[i].Fields)
	}
	return columns
}

func sameShape(a, b schema.Schema) bool {
	return slices.EqualFunc(a, b, func(a, b schema.Field) bool { return a.TypeName() == b.TypeName() })
}

// differ lists the columns, with only the members that do so, for which a test holds of them and their namesakes in another schema.
func differ(columns, other schema.Schema, test func(a, b schema.Field) bool) (found schema.Schema) {
	for n, i := range other.Match(columns.Names()) {
		if i < 0 {
			continue
		}
		column := columns[n]
		if column.Type.IsNested() && column.Type == other[i].Type {
			if column.Fields = differ(column.Fields, other[i].Fields, test); column.Fields != nil {
				found = append(found, column)
			}
		} else if test(column, other[i]) {
			found = append(found, column)
		}
	}
	return found
}

func inType(a, b schema.Field) bool { return a.Type != b.Type }

// inReading also holds where values of some other type would be converted differently.
func inReading(a, b schema.Field) bool {
	reading := func(f schema.Field) string {
		return fmt.Sprint(f.Type, f.Zone(), f.Declared, f.Sign, f.Spellings[:min(len(f.Spellings), 1)])
	}
	return reading(a) != reading(b)
}
