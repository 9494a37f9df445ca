// Package typed applies the settings and a feed's schema to columns that a file has typed itself.
package typed

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/tally"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/conform"
	"arrowfeed/internal/schema/rescue"
)

// Rows are some of a file's rows, as it has typed them.
type Rows struct {
	Len     int
	Columns []arrow.ArrayData
	Misfits []rescue.Misfit
}

// BytesPerRow is about what each takes in a batch.
func (r Rows) BytesPerRow() int {
	const rescuedBytes = 4
	return bytesOf(r.Columns)/max(r.Len, 1) + rescuedBytes + 1
}

func bytesOf(columns []arrow.ArrayData) (size int) {
	for _, data := range columns {
		size += bytesOf(data.Children())
		for _, buffer := range data.Buffers() {
			if buffer != nil {
				size += buffer.Len()
			}
		}
	}
	return size
}

// Table makes batches of a file's rows.
type Table struct {
	// own is the file's columns under the settings, and output is those or a feed's.
	own, output schema.Schema
	arrow       *arrow.Schema // of own
	conforms    bool
	renamed     map[string]string
	retyped     retyped

	rescued rescue.Column
	tally   tally.Tally
	report  report.Report
}

// New declares a file's columns as the settings say.
func New(columns schema.Schema, sample Rows, s settings.Parser, rules *infer.Rules) (*Table, error) {
	t := &Table{own: slices.Clone(columns), renamed: map[string]string{}, tally: tally.Tally{Settings: s}}
	if err := t.retyped.start(t.own, t.declare(s, rules), sample, rules); err != nil {
		return nil, err
	}
	t.output = slices.Clone(t.own)
	t.arrow = t.own.Arrow()
	return t, nil
}

// Schema describes the batches so far.
func (t *Table) Schema() schema.Schema { return t.output }

// Adopt makes the batches have a feed's columns, and after them any that it lacks.
func (t *Table) Adopt(feed schema.Schema) {
	t.output = slices.Clone(feed)
	for i, place := range feed.Match(t.own.Names()) {
		if place < 0 {
			t.output = append(t.output, t.own[i])
		}
	}
	t.conforms = !t.output.Arrow().Equal(t.arrow)
}

// Batch converts the next rows. It shares their memory.
func (t *Table) Batch(rows Rows) (batch arrow.Record, err error) {
	for i, misfit := range rows.Misfits {
		if name, ok := t.renamed[misfit.Column]; ok {
			rows.Misfits[i].Column = name
		}
	}
	if rows, err = t.retyped.convert(rows); err != nil {
		return nil, err
	}
	if t.retyped.update(t.own) {
		t.followOwn()
	}
	batch = t.record(rows)
	if t.conforms {
		if batch, err = conform.Record(batch, t.output); err != nil {
			return nil, err
		}
	}
	t.output, _ = withNarrow(t.output, func(i int) arrow.Array { return batch.Column(i) })
	return batch, t.count(batch)
}

// followOwn widens the output for a column that has outgrown its type.
func (t *Table) followOwn() {
	t.arrow = t.own.Arrow()
	if merged, err := schema.Union(t.output, t.own); err == nil {
		t.output = merged
	}
	t.Adopt(t.output)
}

// firstLine numbers a block's rows from that of its first.
type firstLine int64

func (f firstLine) Line(row int) int64 { return int64(f) + int64(row) }

func (firstLine) Release() {}

func (t *Table) record(rows Rows) arrow.Record {
	t.rescued.Reset()
	for row := range tally.Rows(&cells.Block{Rows: rows.Len, Memory: firstLine(t.report.Rows + 1)}, rows.Misfits) {
		t.rescued.Set(row.Position, &row.Entry)
	}
	arrays := make([]arrow.Array, 0, len(rows.Columns)+1)
	for _, data := range rows.Columns {
		arrays = append(arrays, array.MakeFromData(data))
	}
	return array.NewRecord(t.arrow, append(arrays, array.MakeFromData(t.rescued.Data(rows.Len))), int64(rows.Len))
}

// count fails for a rescued row under `on_error: fail`.
func (t *Table) count(batch arrow.Record) error {
	rescued := batch.Column(int(batch.NumCols()) - 1).(*array.String)
	for i, left := 0, rescued.Len()-rescued.NullN(); left > 0; i++ {
		if rescued.IsNull(i) {
			continue
		}
		var row tally.Row
		if t.report.Rescued == 0 { // only the first is explained
			row.Entry = rescue.Parse(rescued.Value(i))
		}
		row.Line = t.report.Rows + int64(i) + 1
		if err := t.tally.Add(&row); err != nil {
			return err
		}
		t.report.Rescued++
		left--
	}
	t.report.Rows += batch.NumRows()
	return nil
}

// Report sums up the batches so far. Its lines are rows.
func (t *Table) Report() report.Report {
	summary := t.report
	summary.Notices = slices.Concat([]report.Notice{}, t.retyped.notices(), t.tally.Notices())
	return summary
}
