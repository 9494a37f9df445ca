// Package celltext writes the values of Arrow arrays as text or JSON, in
// spellings that the parser reads back as the same values.
package celltext

import (
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/base/jsontext"
)

const secondsPerDay = 24 * 60 * 60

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
	keys, values := make([][]byte, len(fields)), make([]Appender, len(fields))
	for i, field := range fields {
		keys[i], values[i] = append(jsontext.AppendQuoted([]byte(",")[:min(i, 1)], field.Name), ':'), JSON(arrays[i])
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

// appendFloat writes the shortest text that reads back as f, and as a float.
func appendFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e16):
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.AppendFloat(dst, f, 'f', 1, 64)
	}
	// Most measurements have few decimals. With at most 15 digits, those that read back are the shortest.
	if millionths := math.Round(f * 1e6); math.Abs(f) < 1e9 && millionths/1e6 == f {
		if f < 0 {
			dst, millionths = append(dst, '-'), -millionths
		}
		return appendFraction(strconv.AppendInt(dst, int64(millionths)/1e6, 10), int64(millionths)%1e6, 1e6, 1)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}

// appendFraction writes part/whole after a point, without its last zeros, which go so many at a time.
func appendFraction(dst []byte, part, whole int64, zeros int) []byte {
	point := len(dst)
	dst = strconv.AppendInt(dst, whole+part, 10)
	for dst[point] = '.'; string(dst[len(dst)-zeros:]) == "000"[:zeros]; {
		dst = dst[:len(dst)-zeros]
	}
	return dst
}

func appendScaled(dst []byte, digits string, scale int) []byte {
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	for len(digits) <= scale {
		digits = "0" + digits
	}
	if dst = append(dst, digits[:len(digits)-scale]...); scale == 0 {
		return dst
	}
	return append(append(dst, '.'), digits[len(digits)-scale:]...)
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

func appendDate(dst []byte, days int64) []byte {
	date := time.Unix(days*secondsPerDay, 0).UTC()
	year, month, day := date.Date()
	if year < 0 || year > 9999 {
		return date.AppendFormat(dst, time.DateOnly)
	}
	dst = append(appendPair(appendPair(dst, year/100), year%100), '-')
	return appendPair(append(appendPair(dst, int(month)), '-'), day)
}

func appendClock(dst []byte, nanos int64) []byte {
	seconds, fraction := int(nanos/1e9), nanos%1e9
	dst = append(appendPair(dst, seconds/3600), ':')
	dst = appendPair(append(appendPair(dst, seconds/60%60), ':'), seconds%60)
	if fraction == 0 {
		return dst
	}
	return appendFraction(dst, fraction, 1e9, 3)
}

func timestamps(a *array.Timestamp) Appender {
	t := a.DataType().(*arrow.TimestampType)
	unit, suffix := int64(t.Unit.Multiplier()), ""
	if t.TimeZone != "" {
		suffix = "Z"
	}
	perDay := secondsPerDay * 1e9 / unit
	return func(dst []byte, row int) []byte {
		days, rest := int64(a.Value(row))/perDay, int64(a.Value(row))%perDay
		if rest < 0 {
			days, rest = days-1, rest+perDay
		}
		return append(appendClock(append(appendDate(dst, days), 'T'), rest*unit), suffix...)
	}
}
