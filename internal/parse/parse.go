// Package parse turns a file's bytes into Arrow batches. It knows nothing of S3 or NATS.
//
// The rows depend only on the bytes, the settings, the feed's memory and the adopted schema: not
// on read sizes, batch sizes, threads or the instruction set. That is what
// lets a load go on from a row count. Where one batch ends and the next
// begins is not promised, nor that the schema stays the same between them.
package parse

import (
	"cmp"
	"errors"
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

// Version changes whenever the same bytes and settings would give other rows.
const Version = 2

// Options say how to read one file.
type Options struct {
	Settings settings.Parser
	// Feed is what the file's feed remembered when the load was claimed.
	Feed schema.Memory
	// Key is the object's key, which may name its instrument.
	Key string
	// Threads above 1 let decompression and indexing run ahead of conversion.
	Threads int
	// BatchBytes is the size to aim for. The first batch, and one with a long record, can be larger.
	BatchBytes int
	// Origins makes the reader keep where each row came from.
	Origins bool
	// SampleOnly ends the file after its sample.
	SampleOnly bool

	tuning tuning
}

// tuning lets tests take the paths that only large or odd files take.
type tuning struct {
	cells.Sizes
	careful bool
}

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

// Reader reads one file. A bad file gives a *report.Error; any other error is the underlying reader's.
type Reader struct {
	*format
	options Options
	blocks  *cells.Blocks
	shaper  shaper
	batch   *table.Batch
	report  report.Report
	whole   bool
	end     error // what Next returns once the rows before it are out
}

// Open recognises the file and reads its sample.
func Open(src io.Reader, o Options) (opened *Reader, err error) {
	if problems := Validate(o.Settings); problems != nil {
		return nil, problems[0]
	}
	r := &Reader{options: o, format: &format{}}
	defer func() {
		if opened == nil { // after a panic too
			err = errors.Join(err, r.Close())
		}
	}()
	rules, err := infer.NewRules(o.Settings)
	if err != nil {
		return nil, err
	}
	if err := r.open(src, o); err != nil {
		return nil, err
	}
	if r.blocks, err = cells.NewBlocks(r.requiring(o.Settings.Columns), o.Threads > 1); err != nil {
		return nil, err
	}
	sample := r.blocks.Sample()
	r.whole, sample.Last = sample.Last, sample.Last || o.SampleOnly
	rules.Whole, rules.CommaLikely = r.whole, r.commaLikely()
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
	return r, nil
}

// Schema describes the columns: after Open, as the sample shows them; later, as they have grown since.
func (r *Reader) Schema() schema.Schema { return r.batch.Schema() }

// Layout is as much of the file's layout as its sample has proved.
func (r *Reader) Layout() schema.Layout { return r.proved }

// Adopt makes the reader give the columns of a feed, whose schema has been
// merged with the file's. It must come before the first Next.
func (r *Reader) Adopt(feed schema.Schema) error { return r.shaper.Adopt(feed) }

// Next returns the next batch, or io.EOF. The batch's memory is reused by the next call, and is not to be released.
func (r *Reader) Next() (arrow.Record, error) {
	const leastPerColumn = 16 << 10 // each column of a batch has a fixed cost
	target := cmp.Or(r.options.BatchBytes, max(512<<10, min(leastPerColumn*len(r.Schema()), 8<<20)))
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

// Origins has an entry for each row of the last batch, if the options ask for them.
func (r *Reader) Origins() []table.Origin { return r.batch.Origins }

// Whole reports whether the sample is the whole file.
func (r *Reader) Whole() bool { return r.whole }

// Done reports whether the last batch is out and the file has ended well.
func (r *Reader) Done() bool { return r.end == io.EOF }

// Report sums up the batches so far.
func (r *Reader) Report() report.Report {
	summary := r.report
	summary.Notices = slices.Concat([]report.Notice{}, r.notices, r.blocks.Notices(), r.shaper.Notices())
	return summary
}

// Close frees what the reader holds. It does not close the underlying reader.
func (r *Reader) Close() (err error) {
	if r.blocks != nil {
		r.blocks.Close()
	}
	for _, release := range slices.Backward(r.closers) {
		err = errors.Join(err, release())
	}
	r.closers = nil
	return err
}
