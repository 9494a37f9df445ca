// Package digest sums up rows, so that they can be compared with rows that are not at hand.
//
// Each value that is not null adds a hash of itself and its place. So the sum does not depend on where
// batches end, on the order of columns, or on columns that are null. Sums are stored: what is hashed must not change.
package digest

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/zeebo/xxh3"

	"arrowfeed/internal/schema"
)

// Sum stands for some rows.
type Sum struct {
	// Values is the same for the same rows.
	Values string
	// Types stands for the columns that have values. It is empty if one of them changed its type on the way.
	Types string
}

// Contradicts reports whether two runs of rows differ under any schema. Other
// Values alone do not show that, since one value can be held in two types.
func (s Sum) Contradicts(other Sum) bool {
	return s.Values != other.Values && s.Types == other.Types && s.Types != ""
}

// Rows is a running digest. The zero Rows has had none.
type Rows struct {
	count  uint64
	values total
	// types has the type of each column that has had a value, by the hash of its path.
	types   map[uint64]string
	retyped bool
}

type total xxh3.Uint128

func (t *total) add(hash xxh3.Uint128) {
	t.Hi += hash.Hi
	t.Lo += hash.Lo
}

func (t total) String() string { return fmt.Sprintf("%016x%016x", t.Hi, t.Lo) }

// Sum stands for the rows so far.
func (r *Rows) Sum() Sum {
	if r.retyped {
		return Sum{Values: r.values.String()}
	}
	var types total
	for path, name := range r.types {
		types.add(xxh3.HashString128Seed(name, path))
	}
	return Sum{Values: r.values.String(), Types: types.String()}
}

// AddUnits makes the units of columns count even where they have no values.
func (r *Rows) AddUnits(columns schema.Schema) {
	for _, column := range columns {
		if column.Unit != "" {
			path := xxh3.HashString(column.Name)
			r.values.add(xxh3.HashString128Seed(column.Unit, path))
			r.noteType(path, column.Unit)
		}
	}
}

// Add takes the next rows.
func (r *Rows) Add(batch arrow.Record) {
	for i, values := range batch.Columns() {
		if values.NullN() == values.Len() {
			continue
		}
		add := r.column(0, batch.Schema().Field(i), values)
		for row := range values.Len() {
			add(r.count+uint64(row), row)
		}
	}
	r.count += uint64(batch.NumRows())
}

func (r *Rows) noteType(path uint64, name string) {
	if r.types == nil {
		r.types = map[uint64]string{}
	}
	if before, seen := r.types[path]; seen && before != name {
		r.retyped = true
	}
	r.types[path] = name
}

// adder adds the value in a row of one array. The place stands for the file's row, and for the way into its lists.
type adder func(place uint64, row int)

func (r *Rows) column(parent uint64, field arrow.Field, values arrow.Array) adder {
	unit, _ := field.Metadata.GetValue(schema.MetaUnit)
	path := xxh3.HashStringSeed(field.Name+"\x00"+unit, parent)
	add := r.value(path, values)
	noted := false
	return func(place uint64, row int) {
		if values.IsNull(row) {
			return
		}
		if !noted {
			r.noteType(path, typeName(field.Type))
			noted = true
		}
		add(within(path, place), row)
	}
}

func (r *Rows) value(path uint64, values arrow.Array) adder {
	kind := xxh3.HashString(typeName(values.DataType()))
	switch values := values.(type) {
	case *array.String:
		return func(place uint64, row int) { r.values.add(xxh3.HashString128Seed(values.Value(row), place^kind)) }
	case *array.Boolean:
		return func(place uint64, row int) {
			var bit uint64
			if values.Value(row) {
				bit = 1
			}
			r.addWord(place^kind, bit)
		}
	case *array.Int64:
		return func(place uint64, row int) { r.addWord(place, uint64(values.Value(row))) }
	case *array.Float64:
		return func(place uint64, row int) { r.addFloat(place, kind, values.Value(row)) }
	case *array.Struct:
		return r.members(path, kind, values)
	case *array.List:
		return r.elements(path, kind, values)
	}
	width := values.DataType().(arrow.FixedWidthDataType).Bytes()
	return func(place uint64, row int) {
		data := values.Data()
		start := (data.Offset() + row) * width
		r.values.add(xxh3.Hash128Seed(data.Buffers()[1].Bytes()[start:start+width], place^kind))
	}
}

func (r *Rows) members(path, kind uint64, values *array.Struct) adder {
	var members []adder
	for i, field := range values.DataType().(*arrow.StructType).Fields() {
		members = append(members, r.column(path, field, values.Field(i)))
	}
	return func(place uint64, row int) {
		r.addWord(place^kind, 0) // a struct of nulls is not null
		for _, add := range members {
			add(place, row)
		}
	}
}

func (r *Rows) elements(path, kind uint64, values *array.List) adder {
	add := r.column(path, values.DataType().(*arrow.ListType).ElemField(), values.ListValues())
	return func(place uint64, row int) {
		start, end := values.ValueOffsets(row)
		r.addWord(place^kind, uint64(end-start))
		for i := start; i < end; i++ {
			add(within(place, uint64(i-start)), int(i))
		}
	}
}

// addFloat takes a whole number as an integer, since that is the commonest change of type.
func (r *Rows) addFloat(place, kind uint64, value float64) {
	const mostExact = 1 << 53
	switch {
	case math.IsNaN(value):
		r.addWord(place^kind, math.MaxUint64)
	case value == math.Trunc(value) && math.Abs(value) <= mostExact:
		r.addWord(place, uint64(int64(value)))
	default:
		r.addWord(place^kind, math.Float64bits(value))
	}
}

func (r *Rows) addWord(place, word uint64) {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], word)
	r.values.add(xxh3.Hash128Seed(bytes[:], place))
}

func within(outer, position uint64) uint64 {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], position)
	return xxh3.HashSeed(bytes[:], outer)
}

// typeName leaves out the members of a nested type, which come and go.
func typeName(t arrow.DataType) string {
	if arrow.IsNested(t.ID()) {
		return t.Name()
	}
	return t.String()
}
