package render

import (
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/mattn/go-runewidth"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
)

// Null is how a table shows a cell with no value.
const Null = "∅"

// tableWriter aligns columns by the first rows. It never cuts a value: a longer one pushes its row along.
type tableWriter struct {
	w       io.Writer
	schema  *arrow.Schema
	widths  []int
	pending []byte
}

// Cells returns the text of a batch's cells, safe for a terminal, a row at a call. The row is reused.
func Cells(batch arrow.Record) func(row int) []string {
	texts, cells := make([]celltext.Appender, batch.NumCols()), make([]string, batch.NumCols())
	for c, column := range batch.Columns() {
		texts[c] = celltext.Text(column)
	}
	var scratch []byte
	return func(row int) []string {
		for c, column := range batch.Columns() {
			if cells[c] = Null; column.IsValid(row) {
				scratch = texts[c](scratch[:0], row)
				cells[c] = Safe(string(scratch))
			}
		}
		return cells
	}
}

// Width is how many places text takes on a terminal.
func Width(text string) int {
	for i := range len(text) {
		if text[i] >= 0x80 {
			return runewidth.StringWidth(text)
		}
	}
	return len(text)
}

func (t *tableWriter) Write(batch arrow.Record) error {
	const measured = 200
	cells, rows := Cells(batch), int(batch.NumRows())
	if t.widths == nil {
		t.start(min(rows, measured), cells)
	}
	for row := range rows {
		if t.appendRow(cells(row)); len(t.pending) >= flushBytes {
			if err := t.flush(); err != nil {
				return err
			}
		}
	}
	return t.flush()
}

func (t *tableWriter) start(rows int, cells func(int) []string) {
	const widest = 48
	names, types := make([]string, t.schema.NumFields()), make([]string, t.schema.NumFields())
	t.widths = make([]int, len(names))
	for c, field := range t.schema.Fields() {
		names[c], types[c] = Safe(field.Name), field.Type.Name()
		if described, err := schema.FromArrow(arrow.NewSchema([]arrow.Field{{Type: field.Type}}, nil)); err == nil {
			types[c] = described[0].Type.String()
		}
		t.widths[c] = max(Width(names[c]), len(types[c]))
	}
	for row := range rows {
		for c, cell := range cells(row) {
			t.widths[c] = max(t.widths[c], min(Width(cell), widest))
		}
	}
	t.appendRow(names)
	t.appendRow(types)
}

func (t *tableWriter) appendRow(cells []string) {
	for c, cell := range cells {
		t.pending = append(t.pending, cell...)
		for pad := max(t.widths[c]-Width(cell), 0) + 2; pad > 0 && c < len(cells)-1; pad-- {
			t.pending = append(t.pending, ' ')
		}
	}
	t.pending = append(t.pending, '\n')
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
