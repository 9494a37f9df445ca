package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/sink"
)

func (j *job) chain(load ledger.Load, attempt string, after sink.Tail) *sink.Chain {
	return j.output.Chain(sink.Link{
		Subject: load.Subject, Load: load.Headers(), Attempt: attempt, After: after,
		Stored: func(rows int64, took time.Duration) {
			j.feed.metrics.Rows.Add(float64(rows))
			j.feed.metrics.PublishSeconds.Observe(took.Seconds())
		},
	})
}

// publish stores the load's remaining rows and its end message. A bad file is not an error: it ends failed.
func (a *attempt) publish(ctx context.Context, tail sink.Tail) (sink.Tail, error) {
	return a.pass(ctx, tail, ownColumns{})
}

// pass reads the file once, and again if that shows that its messages need other columns.
func (a *attempt) pass(ctx context.Context, tail sink.Tail, own ownColumns) (sink.Tail, error) {
	err := a.guarded(func() error { return a.prepare(ctx, own) })
	chain := a.chain(a.load, a.id, tail)
	var end sink.Tail
	if err == nil {
		err = a.guarded(func() (err error) {
			end, err = a.pump(ctx, chain, tail.Stored())
			return err
		})
	}
	again := false
	if err != nil && a.rows != nil {
		err = a.guarded(func() error {
			own, again = a.rows.anotherPass(err)
			return err
		})
	}
	if again {
		if err := chain.Wait(); err != nil {
			return sink.Tail{}, err
		}
		a.close()
		return a.pass(ctx, chain.Tail(), own)
	}
	if reason, bad := faultOfFile(err); bad {
		return chain.End(ctx, nil, wire.EndFailed, a.summary(reason))
	}
	return end, errors.Join(err, chain.Wait())
}

// guarded makes a panic the failure of one file, not of every file that the worker has open.
func (a *attempt) guarded(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			a.log.Error("panic while loading", "source", a.object.Source(), "panic", cause, "stack", string(debug.Stack()))
			err = &report.Error{Cause: fmt.Sprintf("arrowfeed crashed on this file: %v", cause), Cure: "report this as a bug, and replay the file once it is fixed"}
		}
	}()
	return step()
}

func (a *attempt) pump(ctx context.Context, chain *sink.Chain, stored int64) (sink.Tail, error) {
	if err := a.rows.skipTo(a.load.Skipped); err != nil {
		return sink.Tail{}, err
	}
	a.rows.rescued = 0
	if err := a.rows.skipTo(a.load.Skipped + stored); err != nil {
		return sink.Tail{}, err
	}
	var published *arrow.Schema
	for {
		batch, err := a.rows.rest()
		if errors.Is(err, io.EOF) {
			batch = a.emptyBatch()
		} else if err != nil {
			return sink.Tail{}, err
		}
		last := a.rows.parser.Done()
		// Evidence can change without the Arrow schema, so the end is checked too.
		if last || batch.Schema() != published {
			if err := a.shareSchema(ctx, chain, batch); err != nil {
				return sink.Tail{}, err
			}
			published = batch.Schema()
		}
		if last {
			return chain.End(ctx, batch, wire.EndOK, a.summary(""))
		}
		if err := chain.Append(ctx, batch); err != nil {
			return sink.Tail{}, err
		}
	}
}

// emptyBatch has the columns for an end message that carries no rows. A file that had none adds nothing to its feed's.
func (a *attempt) emptyBatch() arrow.Record {
	columns := a.rows.columns()
	if a.rows.taken == 0 && !a.feed.SchemaPerFile {
		columns = a.rows.own.carried(a.known.Columns, columns)
	}
	return array.NewRecord(columns.Arrow(), nil, 0)
}
