package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/sink"
)

// attempt is one worker's turn at a load.
type attempt struct {
	*job
	id      string
	info    object.Info
	threads int
	load    ledger.Load

	body *object.Reader
	rows *rows
	// known is a schema of the feed that has taken all that the file has shown so far.
	known ledger.SchemaVersion
}

func (j *job) attempt(info object.Info) *attempt { return &attempt{job: j, id: newID(), info: info} }

func (a *attempt) close() {
	// The body goes first, because the parser may be waiting on it. Neither has anything left to report.
	if a.body != nil {
		_ = a.body.Close()
	}
	if a.rows != nil {
		_ = a.rows.parser.Close()
	}
	a.body, a.rows = nil, nil
}

// claim waits for memory, writes the claim and runs the load. The order
// matters: a file that is only waiting must not be blamed if the worker dies.
func (a *attempt) claim(ctx context.Context, alone bool, tail sink.Tail, write func(ledger.Attempt) (ledger.Load, error)) error {
	threads, release, err := a.budget.admit(ctx, a.info.Size, alone, a.delivery.Backfill)
	if err != nil {
		return err
	}
	defer release()
	defer a.close()
	a.threads = threads
	if a.load, err = write(ledger.Attempt{ID: a.id, Worker: a.worker, Event: a.delivery.Event, Started: time.Now().UTC()}); err != nil {
		return err
	}
	a.feed.metrics.InFlight.Inc()
	defer a.feed.metrics.InFlight.Dec()
	if alone {
		a.log.Warn("running a file alone, because workers have died with it", "source", a.object.Source(), "deaths", a.load.Deaths)
	}

	claimed := a.load
	a.waited.Store(new(sync.OnceFunc(func() { go a.note(ctx, claimed, func(own *ledger.Attempt) { own.Waited = true }) })))
	defer a.waited.Store(nil)
	end, err := a.publish(ctx, tail)
	if err != nil {
		return a.leave(ctx, err)
	}
	return a.record(ctx, a.load, end, false)
}

// note changes this attempt's record, while it is the latest. It is only a
// courtesy to the next owner, so a failure is not reported.
func (a *attempt) note(ctx context.Context, load ledger.Load, change func(*ledger.Attempt)) {
	_, _ = a.ledger.Amend(ctx, load, func(l *ledger.Load) bool {
		if l.State != ledger.Running || l.Owner().ID != a.id {
			return false
		}
		change(&l.Attempts[len(l.Attempts)-1])
		return true
	})
}

// leave gives up an unfinished load, and says what the job should do next.
func (a *attempt) leave(ctx context.Context, cause error) error {
	const farewell = time.Second
	left := "handed back"
	if ctx.Err() == nil {
		left = cause.Error()
	}
	noting, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	a.note(noting, a.load, func(own *ledger.Attempt) { own.Left = fmt.Sprintf("%.200s", left) })

	switch {
	case errors.Is(cause, jet.ErrConflict):
		return a.yield(ctx)
	case errors.Is(cause, object.ErrChanged), errors.Is(cause, object.ErrNotFound), errors.Is(cause, jet.ErrTooLarge):
		return errAgain
	case isRefusal(cause):
		tail, err := a.output.Tail(ctx, a.load.Subject)
		if err != nil {
			return err
		}
		return a.unreadable(ctx, a.load, tail, cause)
	}
	return cause
}

// yield follows the loss of a race. If the winner may hold a delivery of this
// same event, any ack or nak from here would act on that delivery.
func (a *attempt) yield(ctx context.Context) error {
	last, err := a.ledger.Last(ctx, a.object)
	if err != nil {
		return err
	}
	later := last.Attempts[slices.IndexFunc(last.Attempts, func(own ledger.Attempt) bool { return own.ID == a.id })+1:]
	if slices.ContainsFunc(later, func(other ledger.Attempt) bool { return other.Event == a.delivery.Event }) {
		return errFenced
	}
	return a.busy()
}

// publish stores the load's remaining rows and its end message. A bad file is not an error: it ends failed.
func (a *attempt) publish(ctx context.Context, tail sink.Tail) (sink.Tail, error) {
	err := a.guarded(func() error { return a.prepare(ctx) })
	chain := a.chain(a.load, a.id, tail)
	var end sink.Tail
	if err == nil {
		err = a.guarded(func() (err error) {
			end, err = a.pump(ctx, chain, tail.Stored())
			return err
		})
	}
	if reason, bad := faultOfFile(err); bad {
		summary := a.summary()
		summary.Reason = reason
		return chain.End(ctx, nil, wire.EndFailed, summary)
	}
	return end, errors.Join(err, chain.Wait())
}

// faultOfFile words an error that the same file would cause again.
func faultOfFile(err error) (reason string, bad bool) {
	if unparsed, ok := errors.AsType[*report.Error](err); ok {
		return unparsed.Error(), true
	}
	if unmerged, ok := errors.AsType[*ledger.SchemaError](err); ok {
		return unmerged.Error(), true
	}
	if oversize, ok := errors.AsType[*sink.OversizeError](err); ok {
		return oversize.Error(), true
	}
	return "", false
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
	for published := (*arrow.Schema)(nil); ; {
		batch, err := a.rows.rest()
		last := errors.Is(err, io.EOF) || err == nil && a.rows.parser.Done()
		if err != nil && !last {
			return sink.Tail{}, err
		}
		// Evidence can change without the Arrow schema, so the end is checked too.
		if last || batch.Schema() != published {
			if err := a.shareSchema(ctx); err != nil {
				return sink.Tail{}, err
			}
			published = batch.Schema()
		}
		if last {
			return chain.End(ctx, batch, wire.EndOK, a.summary())
		}
		if err := chain.Append(ctx, batch); err != nil {
			return sink.Tail{}, err
		}
	}
}

func (a *attempt) summary() wire.Report {
	if a.rows == nil {
		return wire.Report{}
	}
	return wire.Report{Rescued: a.rows.rescued, Notices: a.rows.parser.Report().Notices}
}
