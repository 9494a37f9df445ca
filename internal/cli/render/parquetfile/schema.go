package parquetfile

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go"
)

// The most digits of a decimal that fit in 32 and in 64 bits.
const int32Digits, int64Digits = 9, 18

// group keeps its fields in their order, where the library's sorts them by name.
type group struct {
	parquet.Group
	fields []parquet.Field
}

func (g group) Fields() []parquet.Field { return g.fields }

type field struct {
	parquet.Node
	name string
}

func (f field) Name() string { return f.name }

// Value is for rows that are Go structs, and none are written.
func (field) Value(reflect.Value) reflect.Value { return reflect.Value{} }

func schemaOf(s *arrow.Schema) (*parquet.Schema, error) {
	var m mapper
	root, err := m.group(s.Fields(), 0)
	if err != nil {
		return nil, fmt.Errorf("cannot write Parquet: %w; use --format arrow", err)
	}
	return parquet.NewSchema("schema", root), nil
}

// mapper turns Arrow's types into Parquet's, within limits beyond which the library panics.
type mapper struct{ leaves int }

func (m *mapper) group(fields []arrow.Field, depth int) (parquet.Node, error) {
	g := group{Group: parquet.Group{}}
	for _, f := range fields {
		node, err := m.node(f.Type, depth+1)
		if err != nil {
			return nil, err
		}
		g.Group[f.Name] = parquet.Optional(node)
		g.fields = append(g.fields, field{g.Group[f.Name], f.Name})
	}
	return g, nil
}

func (m *mapper) node(t arrow.DataType, depth int) (parquet.Node, error) {
	if depth > parquet.MaxColumnDepth {
		return nil, fmt.Errorf("a column is more than %d levels deep, with a list counted as two", parquet.MaxColumnDepth)
	}
	switch t := t.(type) {
	case *arrow.StructType:
		if t.NumFields() == 0 {
			return nil, errors.New("a struct has no members")
		}
		return m.group(t.Fields(), depth)
	case *arrow.ListType:
		element, err := m.node(t.Elem(), depth+2)
		if err != nil {
			return nil, err
		}
		return parquet.List(parquet.Optional(element)), nil
	}
	m.leaves++
	if m.leaves > parquet.MaxColumnIndex {
		return nil, fmt.Errorf("there are more than %d columns and members", parquet.MaxColumnIndex)
	}
	return leafOf(t)
}

func leafOf(t arrow.DataType) (parquet.Node, error) {
	switch t := t.(type) {
	case *arrow.StringType:
		return parquet.String(), nil
	case *arrow.BooleanType:
		return parquet.Leaf(parquet.BooleanType), nil
	case *arrow.Int64Type:
		return parquet.Leaf(parquet.Int64Type), nil
	case *arrow.Float64Type:
		return parquet.Leaf(parquet.DoubleType), nil
	case *arrow.Decimal128Type:
		return parquet.Decimal(int(t.Scale), int(t.Precision), decimalStorage(t)), nil
	case *arrow.Date32Type:
		return parquet.Date(), nil
	case *arrow.Time64Type:
		return parquet.TimeAdjusted(unitOf(t.Unit), false), nil
	case *arrow.TimestampType:
		return parquet.TimestampAdjusted(unitOf(t.Unit), t.TimeZone != ""), nil
	}
	return nil, fmt.Errorf("arrowfeed does not write the type %s", t)
}

func decimalStorage(t *arrow.Decimal128Type) parquet.Type {
	switch {
	case t.Precision <= int32Digits:
		return parquet.Int32Type
	case t.Precision <= int64Digits:
		return parquet.Int64Type
	}
	return parquet.FixedLenByteArrayType(arrow.Decimal128SizeBytes)
}

func unitOf(unit arrow.TimeUnit) parquet.TimeUnit {
	if unit == arrow.Nanosecond {
		return parquet.Nanosecond
	}
	return parquet.Microsecond
}
