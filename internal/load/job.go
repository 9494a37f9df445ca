package load

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
)

const roundsPerTurn = 8

// job is one object of one delivery. It gathers a situation, and carries out what decide makes of it.
type job struct {
	*Loader
	request
	feed    *feed
	object  ledger.Object
	outcome Outcome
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
			return deferral{errRestless, backOff(j.delivery.Count, time.Second, time.Minute)}
		}
		err = j.round(ctx)
	}
	return err
}

// firstSight bets that the key is new, which saves small files half their round trips.
func (j *job) firstSight(ctx context.Context) error {
	body, err := j.store.Open(ctx, j.wanted())
	if isRefusal(err) {
		s := situation{request: j.request, now: time.Now(), refusal: err}
		// Asking again would hold the slot for as long once more.
		if decided := decide(s); decided.step == doRetry && isUnavailable(err) {
			return j.act(ctx, s, decided)
		}
		return errAgain
	}
	if err != nil {
		return err
	}
	a := j.attempt(body.Info)
	a.body = body
	defer a.close()
	if j.overwrittenBy(body.Info) {
		return errAgain
	}
	return a.start(ctx, ledger.Load{}, ledger.Load{})
}

// round reads the ledger before it asks S3, so that a claim that succeeds is never for older content than the last.
func (j *job) round(ctx context.Context) (err error) {
	s := situation{request: j.request}
	if s.last, err = j.ledger.Last(ctx, j.object); err != nil {
		return err
	}
	if s.last.State == ledger.Running {
		if s.tail, err = j.output.Tail(ctx, s.last.Subject); err != nil {
			return err
		}
	}
	if !s.unrecorded() {
		s.held, err = j.store.Stat(ctx, j.wanted())
		if isRefusal(err) {
			s.refusal = err
		} else if err != nil {
			return err
		}
	}
	return j.respond(ctx, s)
}

// respond completes a situation, and does what is decided about it.
func (j *job) respond(ctx context.Context, s situation) (err error) {
	if content, needed := s.toRecall(); needed {
		if s.recalled, err = j.ledger.Recall(ctx, j.object, content); err != nil {
			return err
		}
	}
	s.now = time.Now()
	decided := decide(s)
	if decided.missed != nil {
		if err := j.reportMissed(ctx, decided.missed.ETag); err != nil {
			return err
		}
	}
	if err := j.act(ctx, s, decided); err != nil {
		return err
	}
	if decided.again {
		return errAgain
	}
	return nil
}

func (j *job) act(ctx context.Context, s situation, decided action) error {
	switch decided.step {
	case doWait:
		return deferral{errBusy, decided.delay}
	case doRetry:
		return deferral{s.refusal, decided.delay}
	case doGiveUp:
		return j.reportRefused(ctx, decided.reason)
	case doRecord:
		return j.record(ctx, s.last, s.tail, findings{})
	case doAbort:
		return j.abort(ctx, decided.load, s.tail, decided.reason, decided.unread)
	case doResume:
		return j.attempt(s.held).resume(ctx, decided.load, s.tail, decided.alone)
	case doStart:
		return j.attempt(s.held).start(ctx, s.last, decided.load)
	}
	return nil
}
