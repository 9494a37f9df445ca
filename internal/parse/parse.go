// Package parse turns a file's bytes into Arrow batches. It knows nothing of S3 or NATS.
//
// The rows depend only on the bytes, the settings, the feed's memory and the adopted schema: not
// on read sizes, batch sizes, threads or the instruction set. That is what
// lets a load go on from a row count. Where one batch ends and the next
// begins is not promised, nor that the schema stays the same between them.
package parse

import (
	"cmp"
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/added"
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
	// At, unless nil, has the same bytes to be read at random, which spares a large archive or Parquet file a copy. Each read may be slow.
	At *io.SectionReader
	// Memory, unless nil, is asked before memory is taken. A file fails with its error, or as a bad one if that is an *allowance.Exceeded.
	Memory allowance.Source
	// Copies says how much the caller takes for a batch. It must be set with Memory.
	Copies func(BatchSize) int

	place  place
	tuning tuning
}

// batchBytes is the size to aim for with so many columns.
func (o *Options) batchBytes(columns int) int {
	const leastPerColumn = 16 << 10 // each column of a batch has a fixed cost
	return cmp.Or(o.BatchBytes, max(512<<10, min(leastPerColumn*columns, 8<<20)))
}

// tuning lets tests take the paths that only large or odd files take.
type tuning struct {
	cells.Sizes
	careful bool
}

// rows is the rows of a file, or of one of its parts.
type rows interface {
	// Schema describes the columns: at first, as the sample shows them; later, as they have grown since.
	Schema() schema.Schema
	// Outline describes the file's own columns as its sample shows them. It must come before Adopt and Next.
	Outline() Outline
	// Layout is as much of the file's layout as its sample has proved.
	Layout() schema.Layout
	// Adopt makes the reader give the columns of a feed, whose schema has been
	// merged with the file's. It must come before the first Next.
	Adopt(feed schema.Schema) error
	// Next returns the next batch, or io.EOF. The batch's memory is reused by the next call, and is not to be released.
	Next() (arrow.Record, error)
	// Done reports whether the last batch is out and the file has ended well.
	Done() bool
	// Whole reports whether the sample is the whole file.
	Whole() bool
	// Report sums up the batches so far.
	Report() report.Report

	// Origins has an entry for each row of the last batch, if the options ask for them.
	Origins() []table.Origin
	// KeepCells makes the origins of the next rows hold the text of their cells.
	KeepCells(rows int)
	// Describe says what was detected or set.
	Describe() Description
	// Columns describes the output's columns, with how each is written.
	Columns() []table.Described
	// Pinned returns settings that give the rows read so far with nothing left to detection.
	Pinned() settings.Parser
}

// Reader reads one file. A bad file gives a *report.Error; any other error is the underlying reader's.
type Reader struct {
	rows
	closers []func() error
}

// Open recognises the file and reads its sample.
func Open(src io.Reader, o Options) (*Reader, error) {
	if problems := Validate(o.Settings); problems != nil {
		return nil, problems[0]
	}
	o.place = place{opened: new(int), constants: added.FromKey(o.Key, o.Settings)}
	o.place.budget, src = input.NewBudget(src, o.Settings.WithDefaults().MaxExpansion)
	open := func(o Options) (rows, error) { return openFile(src, o) }
	if o.Memory == nil {
		return own(o, open)
	}
	return own(o, func(o Options) (rows, error) { return openMetered(o, open) })
}
