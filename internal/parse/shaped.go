package parse

import (
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/readings"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/schema"
)

// shaper makes rows of a file's records: as they are, or as readings.
type shaper interface {
	Output() *table.Batch
	Adopt(feed schema.Schema) error
	// Step adds rows to the output. After the last it returns io.EOF, or why the file fails.
	Step() error
	Notices() []report.Notice
	Spellings() []schema.Spelling
	Describe() []table.Described
	// Pin writes what it has inferred into settings.
	Pin(*settings.Parser)
}

// shaped is the rows of a format that gives cells, which are typed here.
type shaped struct {
	*format
	options Options
	blocks  *cells.Blocks
	shaper  shaper
	batch   *table.Batch
	report  report.Report
	whole   bool
	end     error // what Next returns once the rows before it are out
}

// shape reads a format's sample, and infers its columns.
func shape(f *format, o Options) (rows, error) {
	r := &shaped{options: o, format: f}
	rules, err := infer.NewRules(o.Settings, o.place.memory)
	if err != nil {
		return nil, err
	}
	rules.Feed = o.Feed.Columns
	rules.Added = o.place.addedNames()
	if r.blocks, err = cells.NewBlocks(r.watchingForCuts(r.requiring(o.Settings.Columns)), o.place.memory, o.Threads > 1); err != nil {
		return nil, err
	}
	o.place.atClose(func() error { r.blocks.Close(); return nil })
	sample := r.blocks.Sample()
	r.whole = sample.Last
	sample.Last = sample.Last || o.SampleOnly
	rules.Whole = r.whole
	rules.CommaLikely = r.commaLikely()
	rules.OtherWriter = r.differsFrom(o.Feed.Layout.Table)
	if o.Settings.Readings != nil && sample.Rows == 0 && r.whole {
		sample.Columns = nil // with no rows, nothing shows what the timestamps are
	}
	if o.Settings.Readings == nil || len(sample.Columns) == 0 {
		r.shaper = table.New(r.blocks, o.Settings, rules)
	} else if r.shaper, err = readings.New(r.blocks, o.Settings, o.Key, rules, o.Origins); err != nil {
		return nil, err
	}
	r.batch = r.shaper.Output()
	if o.Origins {
		r.batch.Origins = []table.Origin{}
	}
	return finish(r, o)
}

func (r *shaped) Schema() schema.Schema { return r.batch.Schema() }

func (r *shaped) Layout() schema.Layout { return r.proved }

func (r *shaped) Adopt(feed schema.Schema) error { return r.shaper.Adopt(feed) }

func (r *shaped) Next() (arrow.Record, error) {
	target := r.options.batchBytes(len(r.Schema()))
	r.batch.Reset()
	for size, step := 0, 0; r.end == nil && (size+step+step/8 <= target || r.batch.Columns.Len() == 0); {
		r.end = r.shaper.Step()
		now := r.batch.Bytes()
		size, step = now, now-size
	}
	// The rows beside a failure may be half converted, and nobody reads those of a failed load.
	if r.end != nil && (r.end != io.EOF || r.batch.Columns.Len() == 0) {
		return nil, r.end
	}
	r.report.Rows += int64(r.batch.Columns.Len())
	r.report.Rescued += int64(r.batch.Rescued.Count())
	return r.batch.Record(), nil
}

func (r *shaped) Origins() []table.Origin { return r.batch.Origins }

func (r *shaped) Whole() bool { return r.whole }

func (r *shaped) Done() bool { return r.end == io.EOF }

func (r *shaped) Report() report.Report {
	summary := r.report
	summary.Notices = slices.Concat([]report.Notice{}, r.notices, r.blocks.Notices(), r.shaper.Notices())
	return summary
}

func (r *shaped) KeepCells(rows int) { r.batch.CellsWanted = rows }
