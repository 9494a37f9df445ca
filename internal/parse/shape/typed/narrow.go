package typed

import (
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// withNarrow marks the columns that have a value which their wider type would change. It does not modify the schema given.
func withNarrow(fields schema.Schema, column func(i int) arrow.Array) (_ schema.Schema, changed bool) {
	for i, field := range fields {
		var marked bool
		switch a := column(i).(type) {
		case *array.Struct:
			field.Fields, marked = withNarrow(field.Fields, a.Field)
		case *array.List:
			field.Fields, marked = withNarrow(field.Fields, func(int) arrow.Array { return a.ListValues() })
		default:
			marked = !field.Narrow && isNarrow(a, field.Type)
			field.Narrow = true
		}
		if marked {
			fields = slices.Clone(fields)
			fields[i] = field
			changed = true
		}
	}
	return fields, changed
}

func isNarrow(a arrow.Array, t schema.Type) bool {
	const mostMicros, microsPerDay = math.MaxInt64 / 1000, 24 * 60 * 60 * 1e6
	switch a := a.(type) {
	case *array.Int64:
		return hasBeyond(a, a.Int64Values(), 1<<53, func(v int64) bool { return !value.ExactFloat(v) })
	case *array.Timestamp:
		return !t.Nanos && hasBeyond(a, a.TimestampValues(), mostMicros, nil)
	case *array.Date32:
		return hasBeyond(a, a.Date32Values(), mostMicros/int64(microsPerDay), nil)
	}
	return false
}

// hasBeyond reports whether a value is further than a limit from 0, and passes the test if there is one.
func hasBeyond[T ~int32 | ~int64](a arrow.Array, values []T, limit int64, test func(T) bool) bool {
	for i, v := range values {
		if uint64(int64(v)+limit) > uint64(2*limit) && a.IsValid(i) && (test == nil || test(v)) {
			return true
		}
	}
	return false
}
