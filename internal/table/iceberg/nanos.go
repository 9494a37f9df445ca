package iceberg

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/internal/base/jsontext"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
)

// Iceberg's timestamps hold microseconds. A finer one is rounded down, and its exact
// text is kept by column name under the last key of the row's entry in _rescued.

const (
	unstoredOpening = `"unstored":{`
	nanosPerMicro   = 1000
)

// withoutNanos returns the columns of some rows, with timestamps in microseconds.
func withoutNanos(rows arrow.Record) []arrow.Array {
	columns := slices.Clone(rows.Columns())
	unstored := map[int][]byte{}
	for i, column := range columns {
		t, isTimestamp := column.DataType().(*arrow.TimestampType)
		if !isTimestamp || t.Unit != arrow.Nanosecond {
			continue
		}
		text := celltext.JSON(column)
		columns[i] = mapTimestamps(column, &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: t.TimeZone}, func(row int, nanos arrow.Timestamp) arrow.Timestamp {
			micros, rest := nanos/nanosPerMicro, nanos%nanosPerMicro
			if rest != 0 {
				member := append(jsontext.AppendQuoted(unstored[row], rows.ColumnName(i)), ':')
				unstored[row] = append(text(member, row), ',')
			}
			if rest < 0 {
				micros--
			}
			return micros
		})
	}
	if last := len(columns) - 1; len(unstored) > 0 {
		columns[last] = mapEntries(columns[last], func(row int, entry string) string { return joinEntry(entry, unstored[row]) })
	}
	return columns
}

// withNanos is the inverse of withoutNanos.
func withNanos(columns []arrow.Array, to schema.Schema) arrow.Record {
	last := len(columns) - 1
	if slices.ContainsFunc(to, func(f schema.Field) bool { return f.Type.Nanos }) {
		unstored := make([]map[string]string, columns[last].Len())
		columns[last] = mapEntries(columns[last], func(row int, stored string) (entry string) {
			entry, unstored[row] = splitEntry(stored)
			return entry
		})
		for i, column := range to {
			if column.Type.Nanos {
				columns[i] = restoreNanos(columns[i], column, unstored)
			}
		}
	}
	return array.NewRecord(to.Arrow(), columns, int64(columns[last].Len()))
}

func restoreNanos(stored arrow.Array, column schema.Field, unstored []map[string]string) arrow.Array {
	return mapTimestamps(stored, column.Type.Arrow().(*arrow.TimestampType), func(row int, micros arrow.Timestamp) arrow.Timestamp {
		text := strings.TrimSuffix(unstored[row][column.Name], "Z")
		if exact, err := time.Parse("2006-01-02T15:04:05", text); err == nil {
			return arrow.Timestamp(exact.UnixNano())
		}
		return micros * nanosPerMicro
	})
}

// joinEntry adds members, each followed by a comma, to an entry that may be "".
func joinEntry(entry string, members []byte) string {
	if members == nil {
		return entry
	}
	opening := "{"
	if entry != "" {
		opening = strings.TrimSuffix(entry, "}") + ","
	}
	return opening + unstoredOpening + string(members[:len(members)-1]) + "}}"
}

func splitEntry(stored string) (entry string, unstored map[string]string) {
	at := strings.LastIndex(stored, unstoredOpening)
	if at < 1 || json.Unmarshal([]byte(strings.TrimSuffix(stored[at+len(unstoredOpening)-1:], "}")), &unstored) != nil {
		return stored, nil
	}
	if at == 1 {
		return "", unstored
	}
	return stored[:at-1] + "}", unstored
}

func mapTimestamps(column arrow.Array, to *arrow.TimestampType, convert func(row int, value arrow.Timestamp) arrow.Timestamp) arrow.Array {
	mapped := array.NewTimestampBuilder(memory.DefaultAllocator, to)
	mapped.Reserve(column.Len())
	for row, value := range column.(*array.Timestamp).TimestampValues() {
		if column.IsNull(row) {
			mapped.AppendNull()
		} else {
			mapped.Append(convert(row, value))
		}
	}
	return mapped.NewArray()
}

// mapEntries has "" for null.
func mapEntries(rescued arrow.Array, convert func(row int, entry string) string) arrow.Array {
	mapped := array.NewStringBuilder(memory.DefaultAllocator)
	for row := range rescued.Len() {
		var entry string
		if rescued.IsValid(row) {
			entry = rescued.(*array.String).Value(row)
		}
		if entry = convert(row, entry); entry == "" {
			mapped.AppendNull()
		} else {
			mapped.Append(entry)
		}
	}
	return mapped.NewArray()
}
