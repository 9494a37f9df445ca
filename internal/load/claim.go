package load

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/sink"
)

const (
	// Lower counts condemn good files that were near a bad one, or near an operator's kill -9.
	deathsUntilAlone = 3
	deathsUntilDead  = 6
	attemptsKept     = 10
	roundsPerTurn    = 8
	// youngLoad is how long a load may go on although its object has changed. Most end sooner.
	youngLoad = 2 * time.Second
)

var (
	errAgain    = errors.New("the ledger or the object has changed")
	errRestless = errors.New("the object or its ledger record changes at every look; if no one is writing it, check that the store's ETags are stable")
	errBusy     = errors.New("another event is loading the object")
	errFenced   = errors.New("another worker has taken the event")
)

// job is one object of one delivery.
type job struct {
	*Loader
	feed     *feed
	delivery Delivery
	named    event.Object
	object   ledger.Object
	outcome  Outcome
	// waited, while an attempt is running, tells the ledger that it has met an outage.
	waited atomic.Pointer[func()]
}

func (j *job) run(ctx context.Context) error {
	ctx = retry.Observe(ctx, func() {
		if tell := j.waited.Load(); tell != nil {
			(*tell)()
		}
	})
	j.outcome = Duplicate
	err := errAgain
	if j.delivery.Count == 1 && j.named.Replay == nil {
		err = j.firstSight(ctx)
	}
	for round := 0; errors.Is(err, errAgain) || errors.Is(err, jet.ErrConflict); round++ {
		if round == roundsPerTurn {
			return deferral{errRestless, backOff(j.delivery, time.Second, time.Minute)}
		}
		err = j.round(ctx)
	}
	return err
}

func (j *job) busy() error {
	return deferral{errBusy, backOff(j.delivery, 100*time.Millisecond, min(j.cfg.Events.AckWait/2, 5*time.Second))}
}

// wanted is what the event asks for: the latest content, unless the feed keeps every version.
func (j *job) wanted() object.Ref {
	ref := object.Ref{Bucket: j.object.Bucket, Key: j.object.Key}
	if j.feed.KeepsVersions() {
		ref.Version = j.named.Version
	}
	return ref
}

// holds reports whether a load read the given content.
func (j *job) holds(load ledger.Load, content ledger.Content) bool {
	return load.Generation > 0 && load.ETag == content.ETag && (!j.feed.KeepsVersions() || load.Version == content.Version)
}

func contentOf(info object.Info) ledger.Content {
	return ledger.Content{ETag: info.ETag, Version: info.Version}
}

// firstSight bets that the key is new, which saves small files half their round trips.
func (j *job) firstSight(ctx context.Context) error {
	body, err := j.store.Open(ctx, j.wanted())
	if isRefusal(err) {
		return errAgain
	} else if err != nil {
		return err
	}
	a := j.attempt(body.Info)
	a.body = body
	defer a.close()
	if j.missed(body.Info) {
		return errAgain
	}
	return a.start(ctx, ledger.Load{}, ledger.Load{})
}

// round reads the ledger before it asks S3, so that a claim that succeeds is never for older content than the last.
func (j *job) round(ctx context.Context) error {
	last, err := j.ledger.Last(ctx, j.object)
	if err != nil {
		return err
	}
	var tail sink.Tail
	if last.State == ledger.Running {
		if tail, err = j.output.Tail(ctx, last.Subject); err != nil {
			return err
		}
		if tail.End != "" {
			return again(j.record(ctx, last, tail, false))
		}
	}
	now, err := j.store.Stat(ctx, j.wanted())
	if isRefusal(err) {
		return j.unreadable(ctx, last, tail, err)
	} else if err != nil {
		return err
	}
	a := j.attempt(now)
	defer a.close()
	if last.State == ledger.Running {
		return a.takeOver(ctx, last, tail)
	}
	return a.follow(ctx, last)
}

func again(err error) error {
	if err != nil {
		return err
	}
	return errAgain
}

// inOtherHands reports whether another event's worker seems to be running a load.
// That event is not settled, so it will see the load through whatever happens.
func (j *job) inOtherHands(load ledger.Load, tail sink.Tail) bool {
	owner, quiet := load.Owner(), j.cfg.Events.AckWait
	return load.State == ledger.Running && owner.Event != j.delivery.Event && owner.Left == "" &&
		(time.Since(owner.Started) < quiet || time.Since(tail.Time) < quiet)
}

// takeOver goes on with an unfinished load if its pin can be honoured, and otherwise ends it.
func (a *attempt) takeOver(ctx context.Context, load ledger.Load, tail sink.Tail) error {
	same := a.holds(load, contentOf(a.info))
	if a.inOtherHands(load, tail) && (same || a.feed.KeepsVersions() || time.Since(load.Started) < youngLoad) {
		return a.busy()
	}
	if !same || load.Settings != a.feed.settings {
		if !same && a.feed.KeepsVersions() && load.Version == "" {
			if err := a.reportMissed(ctx, load.ETag); err != nil {
				return err
			}
		}
		return again(a.abort(ctx, load, tail, wire.Superseded, true))
	}
	switch owner := load.Owner(); {
	case tail.Sequence != load.Progress:
		load.Deaths, load.Progress = 0, tail.Sequence
	case !owner.Waited && owner.Left == "":
		load.Deaths++
	}
	if load.Deaths >= deathsUntilDead {
		return a.abort(ctx, load, tail, fmt.Sprintf("workers died %d times while loading this file, the last %d with no other file running; "+
			"look for out-of-memory kills, raise the memory limit or split the file, and replay it", load.Deaths, load.Deaths-deathsUntilAlone), false)
	}
	err := a.claim(ctx, load.Deaths >= deathsUntilAlone, tail, func(own ledger.Attempt) (ledger.Load, error) {
		load.Attempts = append(slices.Clone(load.Attempts[max(len(load.Attempts)-attemptsKept+1, 0):]), own)
		return a.ledger.Update(ctx, load)
	})
	if a.replays(load) {
		return again(err)
	}
	return err
}

func (j *job) replays(load ledger.Load) bool {
	return j.named.Replay != nil && j.named.Replay.After >= load.Generation
}

// follow starts the generation after last, unless the content has been loaded.
func (a *attempt) follow(ctx context.Context, last ledger.Load) (err error) {
	content, earlier := contentOf(a.info), last
	if a.feed.KeepsVersions() {
		if earlier, err = a.versionOf(ctx, last); err != nil {
			return err
		}
	}
	same := a.holds(earlier, content)
	if same && !earlier.Unread && !a.replays(earlier) {
		return nil
	}
	if a.feed.KeepsVersions() && last.Generation > 0 {
		if err := a.ledger.Remember(ctx, last); err != nil {
			return err
		}
	}
	return a.start(ctx, last, ledger.Load{
		Follows:  earlier.LastOK(),
		Replayed: a.replays(earlier) || same && earlier.Replayed,
	})
}

// start claims a new generation.
func (a *attempt) start(ctx context.Context, last, next ledger.Load) error {
	next.Object, next.Content, next.Size = a.object, contentOf(a.info), a.info.Size
	next.ID, next.Settings = newID(), a.feed.settings
	next.Subject = wire.Subject(a.cfg.Output.Prefix, a.feed.Name, next.ID)
	return a.claim(ctx, false, sink.Tail{}, func(own ledger.Attempt) (ledger.Load, error) {
		if !a.feed.SchemaPerFile {
			current, err := a.feed.history.Current(ctx, a.delivery.Published)
			if err != nil {
				return next, err
			}
			next.SchemaVersion = current.Number
		}
		next.Started, next.Attempts = own.Started, []ledger.Attempt{own}
		return a.ledger.Start(ctx, last, next)
	})
}

func newID() string { return strings.ToLower(rand.Text()[:20]) }
