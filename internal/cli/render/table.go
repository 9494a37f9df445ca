package render

import (
	"io"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
)

// Null is how a table shows a cell with no value.
const Null = "∅"

// tableWriter aligns columns by the first rows. It never cuts a value: a longer one pushes its row along.
type tableWriter struct {
	w       io.Writer
	schema  *arrow.Schema
	widths  columns
	pending []byte
}

// Cells returns the text of a batch's cells, safe for a terminal, a row at a call. The row is reused.
func Cells(batch arrow.Record) func(row int) []string {
	texts := make([]celltext.Appender, batch.NumCols())
	cells := make([]string, batch.NumCols())
	for c, column := range batch.Columns() {
		texts[c] = celltext.Text(column)
	}
	var scratch []byte
	return func(row int) []string {
		for c, column := range batch.Columns() {
			cells[c] = Null
			if column.IsValid(row) {
				scratch = texts[c](scratch[:0], row)
				cells[c] = Safe(string(scratch))
			}
		}
		return cells
	}
}

func (t *tableWriter) Write(batch arrow.Record) error {
	const measured = 200
	cells := Cells(batch)
	rows := int(batch.NumRows())
	if t.widths == nil {
		t.start(min(rows, measured), cells)
	}
	for row := range rows {
		t.pending = t.widths.appendRow(t.pending, cells(row))
		if len(t.pending) >= flushBytes {
			if err := t.flush(); err != nil {
				return err
			}
		}
	}
	return t.flush()
}

func (t *tableWriter) start(rows int, cells func(int) []string) {
	const widest = 48
	var names, types []string
	for _, field := range t.schema.Fields() {
		names = append(names, Safe(field.Name))
		types = append(types, typeName(field.Type))
	}
	t.widths = measure([][]string{names, types}, math.MaxInt)
	for row := range rows {
		t.widths.widen(cells(row), widest)
	}
	t.pending = t.widths.appendRow(t.pending, names)
	t.pending = t.widths.appendRow(t.pending, types)
}

// typeName prefers the name that settings use.
func typeName(t arrow.DataType) string {
	described, err := schema.FromArrow(arrow.NewSchema([]arrow.Field{{Type: t}}, nil))
	if err != nil {
		return t.Name()
	}
	return described[0].Type.String()
}

func (t *tableWriter) flush() error {
	_, err := t.w.Write(t.pending)
	t.pending = t.pending[:0]
	return err
}

func (t *tableWriter) Close() error {
	if t.widths == nil && t.schema.NumFields() > 1 {
		t.start(0, nil)
	}
	return t.flush()
}
