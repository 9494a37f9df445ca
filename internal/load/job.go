package load

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
	"arrowfeed/internal/retry"
)

const roundsPerTurn = 10

// job is one object of one delivery, in one feed. It gathers a situation, and carries out what decide makes of it.
type job struct {
	*Loader
	request
	feed    *feed
	object  ledger.Object
	outcome Outcome
	// waited, while an attempt is running, tells the ledger that it has met an outage.
	waited atomic.Pointer[func()]

	hashes   map[ledger.Content]string
	reported gap
	// metWithdrawal says that some worker has withdrawn the key from this feed.
	metWithdrawal bool
	// successor, where the key is unwanted, is a feed that takes it, if any does.
	successor *feed
}

func (l *Loader) job(r request, feed *feed) *job {
	r.policy = feed.policy
	return &job{Loader: l, request: r, feed: feed, object: ledger.Object{Feed: feed.Name, Bucket: r.named.Bucket, Key: r.named.Key}}
}

func (j *job) run(ctx context.Context) error {
	ctx = retry.Observe(ctx, func() {
		if tell := j.waited.Load(); tell != nil {
			(*tell)()
		}
	})
	j.outcome = Duplicate
	err := errAgain
	if j.delivery.Count == 1 && j.named.Replay == nil && !j.named.Deleted && !j.unwanted {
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
// It takes only steps that are harmless if the bet is lost: a claim, which then fails, or a pause.
func (j *job) firstSight(ctx context.Context) error {
	s := situation{request: j.request, asked: time.Now()}
	body, err := j.store.Open(ctx, j.wanted())
	if err != nil && !isRefusal(err) {
		return err
	}
	s.refusal = err
	a := j.attempt(object.Info{})
	defer a.close()
	if err == nil {
		s.held, a.info, a.body = body.Info, body.Info, body
	}
	s.now = time.Now()
	switch decided := decide(s); {
	case decided.step == doStart && decided.missed == gap{}:
		return a.start(ctx, s, decided.load)
	case decided.step == doRetry && isUnavailable(err):
		return j.act(ctx, s, decided)
	}
	return errAgain
}

func (j *job) round(ctx context.Context) error {
	s, err := j.gather(ctx)
	if err != nil {
		return err
	}
	return j.respond(ctx, s)
}

// gather reads the ledger before it asks S3, so that a claim that succeeds is never for older content than the last.
func (j *job) gather(ctx context.Context) (s situation, err error) {
	s = situation{request: j.request, hashes: j.hashes}
	if s.last, err = j.ledger.Last(ctx, j.object); err != nil {
		return s, err
	}
	j.metWithdrawal = j.metWithdrawal || s.last.Withdrawn != ""
	if s.running() {
		if s.tail, err = j.output.Tail(ctx, s.last.Subject); err != nil {
			return s, err
		}
	}
	if j.successor != nil && s.withdrawable() {
		s.successor, err = j.gatherSuccessor(ctx)
		return s, err
	}
	if s.needsStore() {
		s.asked = time.Now()
		s.held, s.refusal = j.stat(ctx)
		if s.refusal != nil && !isRefusal(s.refusal) {
			return s, s.refusal
		}
	}
	if err := j.recall(ctx, &s); err != nil || !s.needsNeighbour() {
		return s, err
	}
	s.neighbour, err = j.findNeighbour(ctx, s)
	return s, err
}

// stat makes sure of a deletion.
func (j *job) stat(ctx context.Context) (object.Info, error) {
	held, err := j.store.Stat(ctx, j.wanted())
	if j.named.Deleted && errors.Is(err, object.ErrNotFound) {
		if err = j.store.Absence(ctx, j.wanted()); err == nil || errors.Is(err, object.ErrChanged) {
			err = errAgain
		}
	}
	return held, err
}

func (j *job) recall(ctx context.Context, s *situation) (err error) {
	s.recalled = map[ledger.Content]ledger.Load{}
	for _, content := range s.toRecall() {
		if s.recalled[content], err = j.ledger.Recall(ctx, j.object, content); err != nil {
			return err
		}
	}
	return nil
}

// respond does what is decided about a situation.
func (j *job) respond(ctx context.Context, s situation) (err error) {
	s.now = time.Now()
	decided := decide(s)
	if decided.missed.reason == reasonUnmatched {
		if s.skippedNone, err = j.hasEveryVersion(ctx, s); err != nil {
			return err
		}
		decided = decide(s)
	}
	if err := j.reportMissed(ctx, decided.missed); err != nil {
		return err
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
		return j.reportRefused(ctx, s.last, decided.reason)
	case doRecord:
		return j.record(ctx, s.last, s.tail, findings{})
	case doAbort:
		return j.abort(ctx, decided.load, s.tail, decided.reason, decided.unread)
	case doResume:
		return j.attempt(s.pinOf(decided.load)).resume(ctx, decided.load, s.tail, decided.alone)
	case doStart:
		return j.attempt(s.held).start(ctx, s, decided.load)
	case doHash:
		return j.findHash(ctx, s, decided.content)
	case doAlias:
		return j.ledger.Alias(ctx, s.twin(), contentOf(s.held))
	case doWithdraw:
		return j.withdraw(ctx, s, decided.reason)
	case doFinishWithdrawal:
		return j.finishWithdrawal(ctx, s.last)
	}
	return nil
}

// pinOf describes what a load reads. That is an earlier version than the held one only where the feed keeps each.
func (s situation) pinOf(load ledger.Load) object.Info {
	if s.isLoadOf(load, contentOf(s.held)) {
		return s.held
	}
	return object.Info{Ref: s.refTo(load.Content), Size: load.Size}
}

func (r request) refTo(content ledger.Content) object.Ref {
	return object.Ref{Bucket: r.named.Bucket, Key: r.named.Key, ETag: content.ETag, Version: content.Version, Null: r.wanted().Null && content.Version == ""}
}
