package load

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/schema"
)

// prepare opens the file under the load's plan, and settles the plan first if it has to change.
//
// A claim pins the feed's schema as it then was. If that already takes the
// file's sample and there is no earlier load to continue, every owner finds
// so, and nothing need be written. Otherwise no owner publishes until one has settled it.
func (a *attempt) prepare(ctx context.Context) (err error) {
	if a.memory, err = a.feed.history.Version(ctx, a.load.Memory); err != nil {
		return err
	}
	if err := a.open(ctx); err != nil {
		return err
	}
	plan := a.load.Plan
	if err := a.chooseSchema(ctx, &plan); err != nil {
		return err
	}
	if a.mayHaveGrown(a.load) {
		if err := a.planGrowth(ctx, &plan); err != nil {
			return err
		}
		plan.Settled = true
	}
	if plan == a.load.Plan {
		return nil
	}
	plan.Settled = true
	settled, err := a.ledger.Amend(ctx, a.load, func(l *ledger.Load) bool {
		open := l.State == ledger.Running && (!l.Settled || l.Plan == plan)
		l.Plan = plan
		return open
	})
	if err == nil {
		a.load = settled
	}
	return err
}

func (a *attempt) open(ctx context.Context) (err error) {
	if a.body == nil {
		if a.body, err = a.store.Open(ctx, a.info.Ref); err != nil {
			return err
		}
	}
	parser, err := parse.Open(counted{a.body, a.feed.metrics.Bytes}, parse.Options{
		Settings: a.feed.Settings, Feed: a.memory.Memory(), Key: a.object.Key, Threads: a.threads, BatchBytes: a.output.BatchBytes(),
	})
	if err == nil {
		a.rows = &rows{parser: parser}
	}
	return err
}

// reopen reads the file from its start again.
func (a *attempt) reopen(ctx context.Context) error {
	a.close()
	if err := a.open(ctx); err != nil {
		return err
	}
	return a.adopt()
}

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
	if sample := a.rows.parser.Schema(); !plan.Settled && !a.knows(sample) {
		err = a.extendFeed(ctx, sample)
		plan.SchemaVersion = a.known.Number
		return err
	}
	return a.adopt()
}

// extendFeed reads the first batch before it changes the feed's schema, so that a file that fails at once leaves no trace there.
func (a *attempt) extendFeed(ctx context.Context, sample schema.Schema) error {
	current, err := a.feed.history.Current(ctx, time.Now())
	if err != nil {
		return err
	}
	trial, _, err := current.Take(sample)
	if err != nil {
		return err
	}
	if err := a.rows.parser.Adopt(trial.Columns); err != nil {
		return err
	}
	if _, err := a.rows.take(1); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if a.known, err = a.feed.history.Merge(ctx, ledger.Shown{Columns: sample, Layout: a.rows.parser.Layout()}, a.object.Source()); err != nil {
		return err
	}
	if a.known.Columns.Equal(trial.Columns) && a.rows.rewind() {
		return nil
	}
	return a.reopen(ctx) // another file has changed the schema meanwhile
}

func (a *attempt) knows(file schema.Schema) bool {
	_, changed, err := a.known.Take(file)
	return err == nil && !changed
}

func (a *attempt) adopt() error {
	if a.feed.SchemaPerFile {
		return nil
	}
	return a.rows.parser.Adopt(a.known.Columns)
}

// shareSchema brings the feed's history up to what the file has shown.
func (a *attempt) shareSchema(ctx context.Context) error {
	if a.feed.SchemaPerFile {
		return nil
	}
	file := ledger.Shown{Columns: a.rows.parser.Schema(), Layout: a.rows.parser.Layout()}
	if _, changed, err := a.known.Learn(file, time.Now()); err == nil && !changed {
		return nil
	}
	merged, err := a.feed.history.Merge(ctx, file, a.object.Source())
	if err == nil {
		a.known = merged
	}
	return err
}

type counted struct {
	io.Reader
	bytes prometheus.Counter
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes.Add(float64(n))
	return n, err
}
