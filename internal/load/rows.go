package load

import (
	"errors"
	"io"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/conform"
)

// rows hands out a file's rows in runs of any length, whatever the parser's batches are.
type rows struct {
	parser   *parse.Reader
	contract contract
	batch    arrow.Record
	used     int64 // of batch
	// taken counts all rows handed out, and rescued those with something in _rescued.
	taken, rescued int64
}

// take returns from one to most rows, valid until the next call, or io.EOF.
func (r *rows) take(most int64) (arrow.Record, error) {
	for r.batch == nil || r.used == r.batch.NumRows() {
		batch, err := r.next()
		r.used = 0
		if err != nil {
			r.batch = nil
			return nil, err
		}
		r.batch = batch
	}
	run := r.batch
	count := min(most, run.NumRows()-r.used)
	if count < run.NumRows() {
		run = run.NewSlice(r.used, r.used+count)
	}
	r.used += count
	r.taken += count
	rescued := run.Column(int(run.NumCols()) - 1)
	r.rescued += count - int64(rescued.NullN())
	return run, nil
}

// next returns the parser's next batch, with the columns that the contract leaves out moved to _rescued.
func (r *rows) next() (arrow.Record, error) {
	batch, err := r.parser.Next()
	if err != nil || r.contract.takesAll() {
		return batch, err
	}
	admitted, err := r.contract.admit(r.parser.Schema())
	if err != nil {
		return nil, err
	}
	return conform.Record(batch, admitted)
}

// rest returns what is left of the parser's batch.
func (r *rows) rest() (arrow.Record, error) { return r.take(math.MaxInt64) }

// columns describes the rows, with text for every type that nothing has proved.
func (r *rows) columns() schema.Schema {
	kept, _ := r.contract.split(r.parser.Schema())
	columns, _, _ := schema.Merge(nil, kept) // nothing conflicts with an empty schema
	return columns
}

func (r *rows) skipTo(row int64) error {
	for r.taken < row {
		_, err := r.take(row - r.taken)
		if errors.Is(err, io.EOF) {
			return &report.Error{Cause: "the file has fewer rows than were published from the same ETag", Cure: "check the store, and replay the file"}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rewind goes back to the first row, if that is still in memory.
func (r *rows) rewind() bool {
	if r.taken != r.used {
		return false
	}
	r.used, r.taken, r.rescued = 0, 0, 0
	return true
}
