package parquet

import (
	"encoding/hex"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"arrowfeed/internal/schema"
)

// target is what a stored column becomes.
type target struct {
	schema.Type
	// blank says that it has no value, and so no type yet.
	blank bool
	// convert returns Arrow's buffers for the slots, without their validity.
	convert func(*slots) [][]byte
}

func as(kind schema.Kind, convert func(*slots) [][]byte) target {
	return target{Type: schema.Type{Kind: kind}, convert: convert}
}

func targetFor(l *leaf, known facts) target {
	logical := logicalType(l.element)
	if known.blank {
		return target{blank: true, convert: noText}
	}
	if decimal, ok := logical.(*format.DecimalType); ok && holdsDecimal(l.physical, decimal) {
		return decimalTarget(int(decimal.Precision), int(decimal.Scale), isWord(l.physical))
	}
	switch l.physical {
	case format.Boolean:
		return as(schema.Bool, bools)
	case format.Float:
		return as(schema.Float, singles)
	case format.Double:
		return as(schema.Float, words)
	case format.Int96:
		return int96Target(&l.values)
	case format.Int32, format.Int64:
		return integerTarget(logical, l.width, known)
	}
	return bytesTarget(logical, l.width)
}

func holdsDecimal(physical format.Type, decimal *format.DecimalType) bool {
	const largestScale = 1000
	isExact := physical == format.Int32 || physical == format.Int64 || physical == format.ByteArray || physical == format.FixedLenByteArray
	return isExact && decimal.Scale >= -largestScale && decimal.Scale <= largestScale
}

func integerTarget(logical format.LogicalTypeValue, width int, known facts) target {
	const uint64Digits = 20
	switch t := logical.(type) {
	case *format.DateType:
		if width == 4 {
			return as(schema.Date, days)
		}
	case *format.TimeType:
		if t.Unit.Value != nil {
			return as(schema.Time, clocks(t.Unit.Value.Duration()))
		}
	case *format.TimestampType:
		if t.Unit.Value != nil {
			return timestampTarget(t.Unit.Value.Duration(), t.IsAdjustedToUTC)
		}
	case *format.IntType:
		switch {
		case t.IsSigned:
		case width == 4:
			return as(schema.Int, unsigned32)
		case known.fitsInt64:
			return as(schema.Int, unsigned63)
		default:
			return target{Type: schema.Type{Kind: schema.Decimal, Precision: uint64Digits}, convert: unsigned64}
		}
	}
	return as(schema.Int, words)
}

func timestampTarget(unit time.Duration, utc bool) target {
	t := target{Type: schema.Type{Kind: schema.Timestamp, Nanos: unit == time.Nanosecond, UTC: utc}, convert: words}
	if unit == time.Millisecond {
		t.convert = milliseconds
	}
	return t
}

func bytesTarget(logical format.LogicalTypeValue, width int) target {
	switch logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return as(schema.String, texts)
	case *format.UUIDType:
		if width == 16 {
			return as(schema.String, written(appendUUID))
		}
	case *format.Float16Type:
		if width == 2 {
			return as(schema.Float, halves)
		}
	case nil:
		if width == 0 { // as some writers store text
			return as(schema.String, texts)
		}
	}
	return as(schema.String, written(hex.AppendEncode))
}

var (
	millis   = format.TimeUnit{Value: &format.MilliSeconds{}}
	micros   = format.TimeUnit{Value: &format.MicroSeconds{}}
	unsigned = &format.IntType{}
)

// convertedTypes are the older annotations that change how a value is read.
var convertedTypes = map[deprecated.ConvertedType]format.LogicalTypeValue{
	deprecated.UTF8:            &format.StringType{},
	deprecated.Bson:            &format.BsonType{},
	deprecated.Date:            &format.DateType{},
	deprecated.TimeMillis:      &format.TimeType{Unit: millis},
	deprecated.TimeMicros:      &format.TimeType{Unit: micros},
	deprecated.TimestampMillis: &format.TimestampType{Unit: millis, IsAdjustedToUTC: true},
	deprecated.TimestampMicros: &format.TimestampType{Unit: micros, IsAdjustedToUTC: true},
	deprecated.Uint8:           unsigned,
	deprecated.Uint16:          unsigned,
	deprecated.Uint32:          unsigned,
	deprecated.Uint64:          unsigned,
}

func logicalType(element *format.SchemaElement) format.LogicalTypeValue {
	switch {
	case element.LogicalType.Value != nil || !element.ConvertedType.Valid:
		return element.LogicalType.Value
	case element.ConvertedType.V == deprecated.Decimal:
		return &format.DecimalType{Precision: element.Precision.V, Scale: element.Scale.V}
	}
	return convertedTypes[element.ConvertedType.V]
}
