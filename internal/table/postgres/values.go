package postgres

import (
	"bytes"
	"math"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/jackc/pgx/v5/pgtype"

	"arrowfeed/internal/schema/celltext"
)

// fit is how much of a value its column holds. One that is not held whole is also kept as text.
type fit int

const (
	none fit = iota
	nearly
	whole
)

// writer appends a value that is not null, in PostgreSQL's binary form.
type writer func(dst []byte, row int) ([]byte, fit)

const (
	jsonbVersion = 1
	microsPerDay = 24 * 60 * 60 * 1_000_000
	// PostgreSQL counts from 2000, and Arrow from 1970.
	epochDay = 10_957
	// These are the days of 0001-01-01 and 9999-12-31. Others would not be read back from their text.
	firstDay, lastDay = -719_162, 2_932_896
)

func writerOf(values arrow.Array) writer {
	switch a := values.(type) {
	case *array.Boolean:
		return func(dst []byte, row int) ([]byte, fit) {
			if a.Value(row) {
				return append(dst, 1), whole
			}
			return append(dst, 0), whole
		}
	case *array.Int64:
		return func(dst []byte, row int) ([]byte, fit) { return wire.AppendUint64(dst, uint64(a.Value(row))), whole }
	case *array.Float64:
		return func(dst []byte, row int) ([]byte, fit) {
			return wire.AppendUint64(dst, math.Float64bits(a.Value(row))), whole
		}
	case *array.Decimal128:
		return decimals(a)
	case *array.Date32:
		return func(dst []byte, row int) ([]byte, fit) {
			day := int64(a.Value(row))
			return wire.AppendUint32(dst, uint32(day-epochDay)), within(day, firstDay, lastDay)
		}
	case *array.Time64:
		return func(dst []byte, row int) ([]byte, fit) {
			micros := int64(a.Value(row))
			return wire.AppendUint64(dst, uint64(micros)), within(micros, 0, microsPerDay-1)
		}
	case *array.Timestamp:
		return timestamps(a)
	case *array.String:
		return texts(a)
	}
	write := celltext.JSON(values)
	return func(dst []byte, row int) ([]byte, fit) {
		start := len(dst)
		dst = write(append(dst, jsonbVersion), row)
		if replaceNULs(dst[start:]) {
			return dst, nearly
		}
		return dst, whole
	}
}

func within(value, least, most int64) fit {
	if value < least || value > most {
		return none
	}
	return whole
}

func timestamps(a *array.Timestamp) writer {
	perMicro := int64(1)
	if a.DataType().(*arrow.TimestampType).Unit == arrow.Nanosecond {
		perMicro = 1000
	}
	return func(dst []byte, row int) ([]byte, fit) {
		micros, rest := int64(a.Value(row))/perMicro, int64(a.Value(row))%perMicro
		if rest < 0 {
			micros--
		}
		held := within(micros, firstDay*microsPerDay, (lastDay+1)*microsPerDay-1)
		if rest != 0 {
			held = min(held, nearly)
		}
		return wire.AppendUint64(dst, uint64(micros-epochDay*microsPerDay)), held
	}
}

func texts(a *array.String) writer {
	if bytes.IndexByte(a.ValueBytes(), 0) < 0 {
		return func(dst []byte, row int) ([]byte, fit) { return append(dst, a.Value(row)...), whole }
	}
	return func(dst []byte, row int) ([]byte, fit) {
		if text := a.Value(row); strings.ContainsRune(text, 0) {
			return append(dst, strings.ReplaceAll(text, "\x00", "\ufffd")...), nearly
		}
		return append(dst, a.Value(row)...), whole
	}
}

func decimals(a *array.Decimal128) writer {
	scale := a.DataType().(*arrow.Decimal128Type).Scale
	plan := pgtype.NumericCodec{}.PlanEncode(nil, pgtype.NumericOID, pgtype.BinaryFormatCode, pgtype.Numeric{})
	return func(dst []byte, row int) ([]byte, fit) {
		out, err := plan.Encode(pgtype.Numeric{Int: a.Value(row).BigInt(), Exp: -scale, Valid: true}, dst)
		if err != nil {
			return dst, none
		}
		return out, whole
	}
}

// replaceNULs turns each \u0000 of some JSON into \ufffd, and reports whether there was one.
func replaceNULs(json []byte) (found bool) {
	for {
		at := bytes.IndexByte(json, '\\')
		if at < 0 {
			return found
		}
		if bytes.HasPrefix(json[at:], []byte(`\u0000`)) {
			copy(json[at:], `\ufffd`)
			found = true
		}
		json = json[at+2:]
	}
}
