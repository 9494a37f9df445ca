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
	hashed  *hasher // nil unless the feed keeps versions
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

// identify gives a new load its id and its place.
func (j *job) identify(load ledger.Load) ledger.Load {
	load.ID = newID()
	load.Object = j.object
	load.Subject = wire.Subject(j.cfg.Output.Prefix, j.feed.Name, load.ID)
	return load
}

func (j *job) turn(id string) ledger.Attempt {
	return ledger.Attempt{ID: id, Worker: j.worker, Event: j.delivery.Event, Started: time.Now().UTC()}
}

// start claims the generation after the situation's last.
func (a *attempt) start(ctx context.Context, s situation, next ledger.Load) error {
	if a.keepsVersions && s.last.ETag != "" {
		if err := a.ledger.Remember(ctx, s.last); err != nil {
			return err
		}
	}
	next = a.identify(next)
	next.Seen = s.asked.UTC()
	next.Forgotten = s.last.Forgotten
	next.Content = contentOf(a.info)
	next.Size = a.info.Size
	next.Settings = a.settings
	return a.claim(ctx, false, sink.Tail{}, func(own ledger.Attempt) (ledger.Load, error) {
		if !a.feed.SchemaPerFile {
			current, err := a.schemaToClaim(ctx)
			if err != nil {
				return next, err
			}
			next.Memory = current.Number
			next.SchemaVersion = current.Number
		}
		return a.ledger.Start(ctx, s.last, next.ClaimedBy(own))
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
	if a.load, err = write(a.turn(a.id)); err != nil {
		return err
	}
	a.feed.metrics.InFlight.Inc()
	defer a.feed.metrics.InFlight.Dec()
	if alone {
		a.log.Warn("running a file alone, because workers have died with it", "source", a.object.Source(), "deaths", a.load.Deaths)
	}

	claimed := a.load
	noteOutage := sync.OnceFunc(func() {
		// Notes are only a courtesy to the next owner, so a failure is not reported.
		go func() { _, _ = a.note(ctx, claimed, func(own *ledger.Attempt) { own.Waited = true }) }()
	})
	a.waited.Store(&noteOutage)
	defer a.waited.Store(nil)
	stopShowing := a.showLife(ctx, claimed)
	end, err := a.publishInRoom(ctx, tail)
	stopShowing()
	if err != nil {
		return a.leave(ctx, err)
	}
	found := findings{outline: a.outlineToRecord(), lineage: a.lineageToRecord(), hash: a.hashed.sum()}
	if err := a.record(ctx, a.load, end, found); err != nil {
		return err
	}
	if a.keepsVersions && end.End == wire.EndOK && found.hash == "" {
		return errAgain // the parser did not read every byte in order, so the next look hashes the object
	}
	return nil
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
	_, _ = a.note(noting, a.load, func(own *ledger.Attempt) { own.Left = fmt.Sprintf("%.200s", left) })

	// Another look would only find the load of a kept version running, and try it again.
	versionGone := a.keepsVersions && a.load.Version != "" && errors.Is(cause, object.ErrNotFound)
	switch {
	case errors.Is(cause, jet.ErrConflict):
		return a.yield(ctx)
	case isStale(cause) && !versionGone:
		return errAgain
	case isRefusal(cause):
		tail, err := a.output.Tail(ctx, a.load.Subject)
		if err != nil {
			return err
		}
		return a.respond(ctx, situation{request: a.request, last: a.load, tail: tail, refusal: cause, midLoad: true})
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
