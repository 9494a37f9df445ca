// Package celltext writes the values of Arrow arrays as text or JSON, in
// spellings that the parser reads back as the same values.
package celltext

import (
	"math"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/base/jsontext"
)

// Appender appends the value in a row of one array.
type Appender func(dst []byte, row int) []byte

// Text writes values that are not null, with nothing around them. Nested values are JSON.
func Text(a arrow.Array) Appender {
	switch a := a.(type) {
	case *array.String:
		return func(dst []byte, row int) []byte { return append(dst, a.Value(row)...) }
	case *array.Boolean:
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, a.Value(row)) }
	case *array.Int64:
		return func(dst []byte, row int) []byte { return strconv.AppendInt(dst, a.Value(row), 10) }
	case *array.Float64:
		return func(dst []byte, row int) []byte { return appendFloat(dst, a.Value(row)) }
	case *array.Decimal128:
		scale := int(a.DataType().(*arrow.Decimal128Type).Scale)
		return func(dst []byte, row int) []byte { return appendScaled(dst, a.Value(row).BigInt().String(), scale) }
	case *array.Date32:
		return func(dst []byte, row int) []byte { return appendDate(dst, int64(a.Value(row))) }
	case *array.Time64:
		return func(dst []byte, row int) []byte { return appendClock(dst, int64(a.Value(row))*1000) }
	case *array.Timestamp:
		return timestamps(a)
	case *array.Struct, *array.List:
		return JSON(a)
	}
	return func(dst []byte, row int) []byte { return append(dst, a.ValueStr(row)...) }
}

// JSON writes any value as JSON. Infinite floats, which JSON lacks, become strings.
func JSON(a arrow.Array) Appender {
	var write Appender
	switch a := a.(type) {
	case *array.String:
		write = func(dst []byte, row int) []byte { return jsontext.AppendQuoted(dst, a.Value(row)) }
	case *array.Boolean, *array.Int64, *array.Decimal128:
		write = Text(a)
	case *array.Float64:
		write = func(dst []byte, row int) []byte {
			if f := a.Value(row); !math.IsInf(f, 0) && !math.IsNaN(f) {
				return appendFloat(dst, f)
			}
			return append(appendFloat(append(dst, '"'), a.Value(row)), '"')
		}
	case *array.Struct:
		members := make([]arrow.Array, a.NumField())
		for i := range members {
			members[i] = a.Field(i)
		}
		write = Objects(a.DataType().(*arrow.StructType).Fields(), members)
	case *array.List:
		write = lists(a)
	default:
		text := Text(a)
		write = func(dst []byte, row int) []byte { return append(text(append(dst, '"'), row), '"') }
	}
	if a.NullN() == 0 {
		return write
	}
	return func(dst []byte, row int) []byte {
		if a.IsNull(row) {
			return append(dst, "null"...)
		}
		return write(dst, row)
	}
}

// Objects writes a row of some arrays as a JSON object.
func Objects(fields []arrow.Field, arrays []arrow.Array) Appender {
	keys := make([][]byte, len(fields))
	values := make([]Appender, len(fields))
	for i, field := range fields {
		if i > 0 {
			keys[i] = []byte(",")
		}
		keys[i] = append(jsontext.AppendQuoted(keys[i], field.Name), ':')
		values[i] = JSON(arrays[i])
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, '{')
		for i, write := range values {
			dst = write(append(dst, keys[i]...), row)
		}
		return append(dst, '}')
	}
}

func lists(a *array.List) Appender {
	element := JSON(a.ListValues())
	return func(dst []byte, row int) []byte {
		dst = append(dst, '[')
		start, end := a.ValueOffsets(row)
		for i := start; i < end; i++ {
			if i > start {
				dst = append(dst, ',')
			}
			dst = element(dst, int(i))
		}
		return append(dst, ']')
	}
}
