package load

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/conform"
	"arrowfeed/internal/sink/stored"
)

var errDiffers = errors.New("the file does not start with the rows that were published")

// mayHaveGrown reports whether it is still to be found out if a load only adds rows to the one before.
func (p policy) mayHaveGrown(load ledger.Load) bool {
	overwrites := load.Follows.Generation > 0 && !p.keepsVersions
	return overwrites && !load.Replayed && !load.Settled
}

// planGrowth finds whether the file has only grown, by comparing its first
// rows with those that were published. That works for every format and costs a first
// load nothing. It leaves the file at the first row to publish.
func (a *attempt) planGrowth(ctx context.Context, plan *ledger.Plan) error {
	err := a.matchLineage(ctx)
	if errors.Is(err, errUntold) {
		err = a.matchPublished(ctx)
	}
	switch {
	case err == nil:
		plan.Continues = true
		plan.Skipped = a.rows.taken
		return nil
	case !errors.Is(err, errDiffers):
		return err
	}
	return a.rewind(ctx)
}

// continued returns the loads that hold the file's published rows, latest first.
func (a *attempt) continued(ctx context.Context) (loads []ledger.Load, err error) {
	for load := a.followed; load.Generation > 0; {
		loads = append(loads, load)
		if !load.Continues {
			return loads, nil
		}
		if load, err = a.ledger.Earlier(ctx, a.object, load.Follows.Generation); err != nil {
			return nil, err
		}
	}
	return nil, errDiffers
}

// matchPublished reads the published rows back, at about two requests for each load.
func (a *attempt) matchPublished(ctx context.Context) error {
	earlier, err := a.continued(ctx)
	if err != nil {
		return err
	}
	if err := a.rewind(ctx); err != nil {
		return err
	}
	a.traceAncestry()
	for _, load := range slices.Backward(earlier) {
		if load.Skipped == 0 {
			a.rows.ancestry.firstSubject = load.Subject
		}
		for published, err := range a.stored.Batches(ctx, load) {
			// Readers cannot get the lost rows either, so the whole file is published again.
			if errors.Is(err, stored.ErrExpired) || errors.Is(err, stored.ErrCut) {
				return errDiffers
			}
			if err == nil {
				err = a.matchBatch(published)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *attempt) matchBatch(published arrow.Record) error {
	for from := int64(0); from < published.NumRows(); {
		fresh, err := a.rows.take(published.NumRows() - from)
		if errors.Is(err, io.EOF) {
			return errDiffers
		}
		if err != nil {
			return err
		}
		common, err := a.commonSchema(published, fresh)
		if err != nil || !sameRows(published.NewSlice(from, from+fresh.NumRows()), fresh, common) {
			return errDiffers
		}
		from += fresh.NumRows()
	}
	return nil
}

// commonSchema is the one that a reader would bring both runs to. Without a
// schema history, it knows only what the batches themselves say.
func (a *attempt) commonSchema(published, fresh arrow.Record) (schema.Schema, error) {
	if a.feed.SchemaPerFile {
		return stored.Union(fresh.Schema(), published.Schema())
	}
	before, err := schema.FromArrow(published.Schema())
	if err != nil {
		return nil, err
	}
	common, _, err := schema.Merge(a.rows.columns(), before)
	return common, err
}

// sameRows compares two runs as a reader would see them under one schema, _rescued included.
func sameRows(a, b arrow.Record, common schema.Schema) bool {
	a, errA := conform.Record(a, common)
	b, errB := conform.Record(b, common)
	return errA == nil && errB == nil && slices.EqualFunc(a.Columns(), b.Columns(), sameValues)
}

func sameValues(x, y arrow.Array) bool {
	if array.Equal(x, y) {
		return true
	}
	// NaN does not equal itself. ApproxEqual alone overlooks trailing NULs in text.
	return array.ApproxEqual(x, y, array.WithNaNsEqual(true), array.WithAbsTolerance(0)) && x.String() == y.String()
}
