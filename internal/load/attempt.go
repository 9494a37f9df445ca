package load

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/sink"
)

const attemptsKept = 10

// attempt is one worker's turn at a load.
type attempt struct {
	*job
	id   string
	info object.Info
	room *room
	load ledger.Load

	// followed is the load that this one would replace, unless the feed keeps versions.
	followed ledger.Load

	body    *object.Reader
	rows    *rows
	outline parse.Outline
	// memory is the feed's schema as the claim pinned it.
	memory ledger.SchemaVersion
	// known is a schema of the feed that has taken all that the file has shown so far.
	known ledger.SchemaVersion
}

func (j *job) attempt(info object.Info) *attempt { return &attempt{job: j, id: newID(), info: info} }

func newID() string { return strings.ToLower(rand.Text()[:20]) }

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

// start claims the generation after last.
func (a *attempt) start(ctx context.Context, last, next ledger.Load) error {
	if a.keepsVersions && last.Generation > 0 {
		if err := a.ledger.Remember(ctx, last); err != nil {
			return err
		}
	}
	next.ID = newID()
	next.Object = a.object
	next.Content = contentOf(a.info)
	next.Size = a.info.Size
	next.Settings = a.settings
	next.Subject = wire.Subject(a.cfg.Output.Prefix, a.feed.Name, next.ID)
	return a.claim(ctx, false, sink.Tail{}, func(own ledger.Attempt) (ledger.Load, error) {
		if !a.feed.SchemaPerFile {
			current, err := a.schemaToClaim(ctx)
			if err != nil {
				return next, err
			}
			next.Memory = current.Number
			next.SchemaVersion = current.Number
		}
		next.Started = own.Started
		next.Attempts = []ledger.Attempt{own}
		return a.ledger.Start(ctx, last, next)
	})
}

// resume claims an unfinished load, and goes on after its tail.
func (a *attempt) resume(ctx context.Context, load ledger.Load, tail sink.Tail, alone bool) error {
	return a.claim(ctx, alone, tail, func(own ledger.Attempt) (ledger.Load, error) {
		attempts := append(slices.Clone(load.Attempts), own)
		load.Attempts = attempts[max(len(attempts)-attemptsKept, 0):]
		return a.ledger.Update(ctx, load)
	})
}

// claim waits for memory, writes the claim and runs the load. The order
// matters: a file that is only waiting must not be blamed if the worker dies.
func (a *attempt) claim(ctx context.Context, alone bool, tail sink.Tail, write func(ledger.Attempt) (ledger.Load, error)) error {
	release, err := a.takeRoom(ctx, alone)
	if err != nil {
		return err
	}
	defer release()
	defer a.close()
	own := ledger.Attempt{ID: a.id, Worker: a.worker, Event: a.delivery.Event, Started: time.Now().UTC()}
	if a.load, err = write(own); err != nil {
		return err
	}
	a.feed.metrics.InFlight.Inc()
	defer a.feed.metrics.InFlight.Dec()
	if alone {
		a.log.Warn("running a file alone, because workers have died with it", "source", a.object.Source(), "deaths", a.load.Deaths)
	}

	claimed := a.load
	noteOutage := sync.OnceFunc(func() {
		go a.note(ctx, claimed, func(own *ledger.Attempt) { own.Waited = true })
	})
	a.waited.Store(&noteOutage)
	defer a.waited.Store(nil)
	end, err := a.publishInRoom(ctx, tail)
	if err != nil {
		return a.leave(ctx, err)
	}
	return a.record(ctx, a.load, end, findings{outline: a.outlineToRecord(), lineage: a.lineageToRecord()})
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
	case isStale(cause):
		return errAgain
	case isRefusal(cause):
		tail, err := a.output.Tail(ctx, a.load.Subject)
		if err != nil {
			return err
		}
		return a.respond(ctx, situation{request: a.request, last: a.load, tail: tail, refusal: cause})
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
	if eventTaken(last.Attempts, a.id, a.delivery.Event) {
		return errFenced
	}
	return deferral{errBusy, a.busyDelay()}
}

// eventTaken reports whether an attempt after the given one serves an event. All are after one that is not listed.
func eventTaken(attempts []ledger.Attempt, id, event string) bool {
	own := slices.IndexFunc(attempts, func(a ledger.Attempt) bool { return a.ID == id })
	return slices.ContainsFunc(attempts[own+1:], func(a ledger.Attempt) bool { return a.Event == event })
}
