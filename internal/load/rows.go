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
	own      ownColumns
	// carried is as much of the feed's columns as the parser gives.
	feed, carried schema.Schema
	// leavesOut says that this is not all of them, and padded that it is more than the sample has.
	leavesOut, padded bool
	// ancestry, unless nil, takes every row that is handed out.
	ancestry *ancestry

	parsed *arrow.Schema // of the parser's last batch
	end    error         // what the parser gave in place of a batch
	batch  arrow.Record
	used   int64 // of batch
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
	if r.ancestry != nil {
		r.ancestry.rows.Add(run)
	}
	return run, nil
}

// next returns the parser's next batch, with the columns that the contract leaves out moved to _rescued.
func (r *rows) next() (arrow.Record, error) {
	batch, err := r.parse()
	if err != nil || r.contract.takesAll() {
		return batch, err
	}
	admitted, err := r.contract.admit(r.parser.Schema())
	if err != nil {
		return nil, err
	}
	return conform.Record(batch, admitted)
}

func (r *rows) parse() (arrow.Record, error) {
	batch, err := r.parser.Next()
	r.end = err
	if err == nil && batch.Schema() == r.parsed {
		return batch, nil
	}
	// A column that is read without its feed's rules may be what fails the file.
	if r.leavesOut && r.showsLeftOut() {
		return nil, errLateColumns
	}
	if err == nil {
		r.parsed = batch.Schema()
	}
	return batch, err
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
	r.ancestry = nil
	return true
}
