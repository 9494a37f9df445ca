package parse

import (
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/base/ahead"
	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// metered is a whole file under an allowance. It turns refusals into errors, and asks for the caller's copies of batches.
type metered struct {
	rows
	options Options
	copies  allowance.Gauge
	refused error
}

func openMetered(o Options, open func(Options) (rows, error)) (_ rows, err error) {
	m := &metered{options: o, copies: o.place.memory.Gauge(allowance.Rows)}
	defer m.catch(&err)
	m.rows, err = open(o)
	return m, err
}

func (m *metered) Adopt(feed schema.Schema) (err error) {
	defer m.catch(&err)
	return m.rows.Adopt(feed)
}

func (m *metered) Next() (_ arrow.Record, err error) {
	if m.refused != nil {
		return nil, m.refused
	}
	defer m.catch(&err)
	batch, err := m.rows.Next()
	if err != nil {
		return nil, err
	}
	m.copies.Reach(m.options.Copies(measure(batch)))
	return batch, nil
}

// catch must be deferred.
func (m *metered) catch(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	value := cause
	if relayed, ok := cause.(*ahead.Panic); ok {
		value = relayed.Value
	}
	refusal, ok := value.(*allowance.Refusal)
	if !ok {
		panic(cause)
	}
	m.refused = m.explain(refusal)
	*err = m.refused
}

var useWords = map[allowance.Use]struct{ what, cure string }{
	allowance.Rows:      {"its rows", "send shorter or narrower rows"},
	allowance.Text:      {"the text that is read in one piece", "send shorter records, one to a line"},
	allowance.Columns:   {"its columns and its feed's", "send fewer columns"},
	allowance.Window:    {"its zstd window", "compress it without --long or --ultra"},
	allowance.Points:    {"its points, which are held until it ends", "set `emit: values`"},
	allowance.Pages:     {"its Parquet pages", "write it with smaller pages and dictionaries"},
	allowance.Directory: {"its lists of parts, styles or row groups", "split it into several files"},
}

func (m *metered) explain(refusal *allowance.Refusal) error {
	exceeded, never := errors.AsType[*allowance.Exceeded](refusal.Err)
	if !never {
		return refusal.Err
	}
	needed := exceeded.Needed
	switch {
	case refusal.Use == allowance.Points && m.options.At != nil:
		needed += stillToCome(refusal.Bytes, m.options.place.budget, m.options.At.Size())
	case refusal.Use != allowance.Window:
		needed += refusal.Bytes // which have yet to be converted and sent
	}
	const mebibyte, step = 1 << 20, 16
	words := useWords[refusal.Use]
	return &report.Error{
		Cause: fmt.Sprintf("the file needs about %d MiB or more, mostly for %s, and `memory` is %d MiB",
			(needed/mebibyte/step+1)*step, words.what, exceeded.Total/mebibyte),
		Cure:  "raise `memory` and replay the file, or " + words.cure,
		Scope: report.WholeFile,
	}
}

// stillToCome is what the rest of a file would take, if it is like the part that has been read.
func stillToCome(bytes int64, read *input.Budget, size int64) int64 {
	done := max(read.Earned(), 1)
	return int64(float64(bytes) * float64(max(size-done, 0)) / float64(done))
}

// BatchSize is about how many bytes a batch takes, and at most how many one of its rows does.
type BatchSize struct{ Bytes, LongestRow int }

func measure(batch arrow.Record) (size BatchSize) {
	const worthASearch = 2 << 20
	for _, column := range batch.Columns() {
		size.Bytes += int(column.Data().SizeInBytes())
	}
	if size.Bytes < worthASearch {
		return BatchSize{size.Bytes, size.Bytes}
	}
	for _, column := range batch.Columns() {
		size.LongestRow += longestValue(column)
	}
	return size
}

func longestValue(column arrow.Array) (longest int) {
	const widestFixed = 16
	switch column := column.(type) {
	case *array.String:
		for row := range column.Len() {
			longest = max(longest, column.ValueLen(row))
		}
	case *array.Struct:
		for i := range column.NumField() {
			longest += longestValue(column.Field(i))
		}
	case *array.List:
		longest = int(column.Data().SizeInBytes())
	}
	return longest + widestFixed
}
