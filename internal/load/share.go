package load

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/sink"
)

// This file brings a file's columns and layout into its feed's schema. A file with no rows brings nothing.

// chooseSchema has the file read under a version of the feed's schema that has taken its sample.
func (a *attempt) chooseSchema(ctx context.Context, plan *ledger.Plan) (err error) {
	if a.feed.SchemaPerFile {
		return nil
	}
	a.known = a.memory
	if plan.SchemaVersion != a.memory.Number {
		if a.known, err = a.feed.history.Version(ctx, plan.SchemaVersion); err != nil {
			return err
		}
	}
	if plan.Settled || a.outline.NoRows || a.knowsSample() {
		return a.adopt(a.known)
	}
	err = a.extendFeed(ctx)
	plan.SchemaVersion = a.known.Number
	return err
}

func (a *attempt) knowsSample() bool {
	columns, err := a.contractOf(a.known).admit(a.rows.parser.Schema())
	if err != nil {
		return false
	}
	_, changed, err := a.known.Take(columns)
	return err == nil && !changed
}

// extendFeed reads the first batch and tries its size before it changes the
// feed's schema, so that a file that fails at once leaves no trace there.
func (a *attempt) extendFeed(ctx context.Context) error {
	sample := a.shown()
	// Which columns the feed takes depends on whether another file has come first.
	learn := func(current ledger.SchemaVersion) (ledger.SchemaVersion, bool, error) {
		return a.contractOf(current).learn(current, sample)
	}
	current, err := a.feed.history.Current(ctx, time.Now())
	if err != nil {
		return err
	}
	trial, _, err := learn(current)
	if err != nil {
		return err
	}
	if err := a.adopt(trial); err != nil {
		return err
	}
	first, err := a.rows.rest()
	if errors.Is(err, io.EOF) { // the settings have left out every record
		return nil
	}
	if err != nil {
		return err
	}
	if err := a.chain(a.load, a.id, sink.Tail{}).Try(first); err != nil {
		return err
	}
	if a.known, err = a.feed.history.Merge(ctx, a.object.Source(), learn); err != nil {
		return err
	}
	asTried := a.known.Columns.Equal(trial.Columns) && a.known.FirstFile == trial.FirstFile
	if asTried && a.rows.rewind() {
		return nil
	}
	return a.reopen(ctx) // another file has changed the schema meanwhile
}

// adopt fixes the columns that the rows come out with, for the whole of the load.
func (a *attempt) adopt(feed ledger.SchemaVersion) error {
	if a.feed.SchemaPerFile || a.outline.NoRows {
		return nil
	}
	a.rows.contract = a.contractOf(feed)
	return a.rows.adopt(feed.Columns)
}

// shareSchema brings the feed's history up to what the file has shown, unless the batch that showed it cannot be published.
func (a *attempt) shareSchema(ctx context.Context, chain *sink.Chain, batch arrow.Record) error {
	if a.feed.SchemaPerFile || a.rows.taken == 0 {
		return nil
	}
	file := a.shown()
	learn := func(current ledger.SchemaVersion) (ledger.SchemaVersion, bool, error) {
		return a.rows.contract.learn(current, file)
	}
	if _, changed, err := learn(a.known); err == nil && !changed {
		return nil
	}
	if err := chain.Try(batch); err != nil {
		return err
	}
	merged, err := a.feed.history.Merge(ctx, a.object.Source(), learn)
	if err == nil {
		a.known = merged
	}
	return err
}

func (a *attempt) shown() ledger.Shown {
	return ledger.Shown{File: a.load.File(), Columns: a.rows.parser.Schema(), Layout: a.rows.parser.Layout()}
}

func (a *attempt) contractOf(feed ledger.SchemaVersion) contract {
	return newContract(a.feed.NewColumns(), feed, a.load.File())
}
