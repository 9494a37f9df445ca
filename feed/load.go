package feed

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/conform"
)

// Load is the rows that one version of one object gave.
type Load struct {
	Feed       string    `json:"feed"`
	Source     string    `json:"source"` // s3://bucket/key, percent-encoded
	ID         string    `json:"load"`
	Generation int       `json:"generation"`
	Finished   time.Time `json:"finished"`
	Report
	// FirstRow is how many of the file's rows come before this load's. It is not 0 when the file has grown.
	FirstRow int64 `json:"first_row"`
	// Replaces lists the loads that an earlier Selection returned, committed or not, and this one corrects. Delete their rows.
	Replaces []Replaced `json:"replaces"`

	selection     *Selection
	record        ledger.Load
	before, after *Load // in the selection, when the file has grown
	columns       schema.Schema
	position      int  // in the selection
	whole         bool // Batches has yielded every row
}

// Replaced names an earlier load of the same object.
type Replaced struct {
	ID         string `json:"load"`
	Generation int    `json:"generation"`
}

func (s *Selection) newLoad(record ledger.Load) *Load {
	return &Load{
		Feed:       record.Feed,
		Source:     record.Source(),
		ID:         record.ID,
		Generation: record.Generation,
		Finished:   record.Finished,
		Report:     record.Report,
		FirstRow:   record.Skipped,
		Replaces:   []Replaced{},
		selection:  s,
		record:     record,
	}
}

// Batches yields the load's rows in order, all under one schema. Each batch is
// valid until the next; Retain one to keep it. An error is the last thing yielded.
func (l *Load) Batches(ctx context.Context) iter.Seq2[arrow.Record, error] {
	return func(yield func(arrow.Record, error) bool) {
		if err := cmp.Or(l.checkEarlier(ctx), l.findColumns(ctx)); err != nil {
			yield(nil, err)
			return
		}
		l.prefetch(ctx)
		for batch, err := range l.selection.stream.Batches(ctx, l.record) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !l.yieldConformed(batch, yield) {
				return
			}
		}
		l.whole = true
	}
}

// yieldConformed cuts up a batch that gains many columns, since their nulls take room wherever it is written.
func (l *Load) yieldConformed(batch arrow.Record, yield func(arrow.Record, error) bool) (more bool) {
	if l.columns == nil {
		return yield(batch, nil)
	}
	conformed, err := conform.Record(batch, l.columns)
	if err != nil {
		yield(nil, err)
		return false
	}
	const mostNulls = 1 << 20
	rows, gained := conformed.NumRows(), conformed.NumCols()-batch.NumCols()
	if rows*gained <= mostNulls {
		return yield(conformed, nil)
	}
	step := max(mostNulls/gained, 1)
	for from := int64(0); from < rows; from += step {
		if !yield(conformed.NewSlice(from, min(from+step, rows)), nil) {
			return false
		}
	}
	return true
}

// prefetch starts fetching this load and those that follow it in the selection.
func (l *Load) prefetch(ctx context.Context) {
	records := l.selection.records
	if l.position >= len(records) { // the selection has moved on
		return
	}
	end := min(l.position+readAhead, len(records))
	l.selection.stream.Prefetch(ctx, records[l.position:end])
}

// checkEarlier keeps the end of a grown file from being returned without its start.
func (l *Load) checkEarlier(ctx context.Context) error {
	for earlier := l.before; earlier != nil && !earlier.whole; earlier = earlier.before {
		for _, err := range l.selection.stream.Batches(ctx, earlier.record) {
			if err != nil {
				return fmt.Errorf("generation %d continues %w", l.Generation, err)
			}
			break
		}
	}
	return nil
}
