package celltext

import (
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
)

const secondsPerDay = 24 * 60 * 60

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

func appendDate(dst []byte, days int64) []byte {
	date := time.Unix(days*secondsPerDay, 0).UTC()
	year, month, day := date.Date()
	if year < 0 || year > 9999 {
		return date.AppendFormat(dst, time.DateOnly)
	}
	dst = appendPair(dst, year/100)
	dst = append(appendPair(dst, year%100), '-')
	dst = append(appendPair(dst, int(month)), '-')
	return appendPair(dst, day)
}

func appendClock(dst []byte, nanos int64) []byte {
	seconds, fraction := int(nanos/1e9), nanos%1e9
	dst = append(appendPair(dst, seconds/3600), ':')
	dst = append(appendPair(dst, seconds/60%60), ':')
	dst = appendPair(dst, seconds%60)
	if fraction == 0 {
		return dst
	}
	return appendFraction(dst, fraction, 1e9, 3)
}

func timestamps(a *array.Timestamp) Appender {
	t := a.DataType().(*arrow.TimestampType)
	unit := int64(t.Unit.Multiplier())
	suffix := ""
	if t.TimeZone != "" {
		suffix = "Z"
	}
	perDay := secondsPerDay * 1e9 / unit
	return func(dst []byte, row int) []byte {
		days, rest := int64(a.Value(row))/perDay, int64(a.Value(row))%perDay
		if rest < 0 {
			days, rest = days-1, rest+perDay
		}
		dst = append(appendDate(dst, days), 'T')
		dst = appendClock(dst, rest*unit)
		return append(dst, suffix...)
	}
}
