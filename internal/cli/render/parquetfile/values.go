package parquetfile

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/parquet-go/parquet-go"
)

// filler gives each slot of a leaf its value.
type filler struct {
	slots  []slot
	values []parquet.Value
}

// from reads an array of a type that leafOf knows. Text is not copied.
func (f filler) from(a arrow.Array) {
	switch a := a.(type) {
	case *array.String:
		text := array.NewBinaryData(a.Data())
		defer text.Release()
		f.each(func(v *parquet.Value, i int) { *v = parquet.ByteArrayValue(text.Value(i)) })
	case *array.Boolean:
		f.each(func(v *parquet.Value, i int) { *v = parquet.BooleanValue(a.Value(i)) })
	case *array.Float64:
		f.each(func(v *parquet.Value, i int) { *v = parquet.DoubleValue(a.Value(i)) })
	case *array.Date32:
		f.each(func(v *parquet.Value, i int) { *v = parquet.Int32Value(int32(a.Value(i))) })
	case *array.Decimal128:
		f.fromDecimals(a)
	default: // times and timestamps are stored as integers are
		integers := arrow.GetValues[int64](a.Data(), 1)
		f.each(func(v *parquet.Value, i int) { *v = parquet.Int64Value(integers[i]) })
	}
}

func (f filler) fromDecimals(a *array.Decimal128) {
	switch decimalStorage(a.DataType().(*arrow.Decimal128Type)).Kind() {
	case parquet.Int32:
		f.each(func(v *parquet.Value, i int) { *v = parquet.Int32Value(int32(a.Value(i).LowBits())) })
	case parquet.Int64:
		f.each(func(v *parquet.Value, i int) { *v = parquet.Int64Value(int64(a.Value(i).LowBits())) })
	default:
		digits := make([]byte, 0, len(f.slots)*arrow.Decimal128SizeBytes)
		f.each(func(v *parquet.Value, i int) {
			start := len(digits)
			digits = binary.BigEndian.AppendUint64(digits, uint64(a.Value(i).HighBits()))
			digits = binary.BigEndian.AppendUint64(digits, a.Value(i).LowBits())
			*v = parquet.FixedLenByteArrayValue(digits[start:])
		})
	}
}

// each has values set in place, which is faster than to have them returned.
func (f filler) each(set func(v *parquet.Value, index int)) {
	for i, at := range f.slots {
		if at.index != absent {
			set(&f.values[i], int(at.index))
		}
	}
}
