package load

import (
	"context"
	"errors"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/object"
	"arrowfeed/internal/sink"
)

// notFoundFor is short because S3 is consistent: a missing object has nearly always been deleted.
const notFoundFor = 3 * time.Second

func isRefusal(err error) bool {
	return errors.Is(err, object.ErrNotFound) || errors.Is(err, object.ErrRefused)
}

// unreadable answers a refusal from S3: delayed retries for a bounded time, then a dead letter.
func (j *job) unreadable(ctx context.Context, last ledger.Load, tail sink.Tail, refusal error) error {
	if loaded, err := j.alreadyRead(ctx, last); loaded || err != nil {
		return err
	}
	if j.inOtherHands(last, tail) {
		return j.busy()
	}
	if delay, patient := j.retryDelay(refusal); patient {
		return deferral{refusal, delay}
	}
	if last.State == ledger.Running && (j.wanted().Version == "" || j.wanted().Version == last.Version) {
		return j.abort(ctx, last, tail, refusal.Error(), true)
	}
	j.outcome = DeadLettered
	return j.send(ctx, j.delivery, deadletter.Letter{Feed: j.feed.Name, Object: j.named, Reason: refusal.Error()})
}

// alreadyRead recognises a late or repeated event for an object that was loaded and then removed.
func (j *job) alreadyRead(ctx context.Context, last ledger.Load) (_ bool, err error) {
	if j.wanted().Version != "" {
		if last, err = j.loadOf(ctx, last, ledger.Content{ETag: j.named.ETag, Version: j.named.Version}); err != nil {
			return false, err
		}
	}
	ended := last.Generation > 0 && last.State != ledger.Running && !last.Unread && !j.replays(last)
	return ended && (j.named.ETag == last.ETag || j.delivery.Published.Before(last.Started)), nil
}

// retryDelay counts deliveries as well as time, so that an event from a long backlog gets its retries too.
func (j *job) retryDelay(refusal error) (delay time.Duration, patient bool) {
	patience := j.cfg.Events.RetryFor
	if errors.Is(refusal, object.ErrNotFound) {
		patience = min(patience, notFoundFor)
	}
	longest := min(patience/3, time.Minute)
	var waited time.Duration
	for earlier := (Delivery{Count: 1}); earlier.Count < j.delivery.Count; earlier.Count++ {
		waited += backOff(earlier, time.Second, longest)
	}
	return backOff(j.delivery, time.Second, longest), waited < patience || time.Since(j.delivery.Published) < patience
}

func (j *job) chain(load ledger.Load, attempt string, after sink.Tail) *sink.Chain {
	return j.output.Chain(sink.Link{
		Subject: load.Subject, Load: load.Headers(), Attempt: attempt, After: after,
		Stored: func(rows int64, took time.Duration) {
			j.feed.metrics.Rows.Add(float64(rows))
			j.feed.metrics.PublishSeconds.Observe(took.Seconds())
		},
	})
}

// abort ends an unfinished load as failed, without reading its file.
func (j *job) abort(ctx context.Context, load ledger.Load, tail sink.Tail, reason string, unread bool) error {
	for {
		end, err := j.chain(load, newID(), tail).End(ctx, nil, wire.EndFailed, wire.Report{Reason: reason})
		if err == nil {
			return j.record(ctx, load, end, unread)
		}
		if !errors.Is(err, jet.ErrConflict) {
			return err
		}
		// Its owner is still publishing.
		if tail, err = j.output.Tail(ctx, load.Subject); err != nil || tail.End != "" {
			return again(err)
		}
	}
}

// record does what follows a load's end message: the dead letter, then the ledger.
func (j *job) record(ctx context.Context, load ledger.Load, end sink.Tail, unread bool) error {
	counter, outcome := j.feed.metrics.OK, Loaded
	switch {
	case end.End == wire.EndOK:
	case end.Report.Reason == wire.Superseded:
		counter, outcome, unread = j.feed.metrics.Superseded, Duplicate, true
	default:
		counter, outcome = j.feed.metrics.Failed, DeadLettered
		if err := j.send(ctx, j.delivery, deadletter.Letter{
			ID: load.ID, Feed: load.Feed, Load: load.ID, Generation: load.Generation, Reason: end.Report.Reason,
			Object: event.Object{Bucket: load.Bucket, Key: load.Key, ETag: load.ETag, Version: load.Version},
		}); err != nil {
			return err
		}
	}
	j.outcome = max(j.outcome, outcome)
	load, err := j.ledger.Amend(ctx, load, func(l *ledger.Load) bool {
		wasRunning := l.State == ledger.Running
		l.State, l.Ending = end.End, ledger.Ending{
			Finished: time.Now().UTC(), Report: end.Report, Unread: unread,
			EndSequence: end.Sequence, OneMessage: end.FirstRow == 0, SchemaID: end.Schema,
		}
		return wasRunning
	})
	if errors.Is(err, jet.ErrConflict) { // another worker has recorded it
		return nil
	} else if err != nil {
		return err
	}
	counter.Inc()
	j.announce(load)
	return nil
}

func (j *job) announce(load ledger.Load) {
	took := load.Finished.Sub(load.Started).Seconds()
	j.feed.metrics.LoadSeconds.Observe(took)
	j.feed.metrics.Rescued.Add(float64(load.Report.Rescued))
	line := []any{"feed", load.Feed, "source", load.Source(), "load", load.ID, "generation", load.Generation, "outcome", load.State,
		"rows", load.Report.Rows, "rescued", load.Report.Rescued, "notices", len(load.Report.Notices), "bytes", load.Size, "seconds", took}
	if load.State == wire.EndOK {
		j.feed.metrics.LastLoad.SetToCurrentTime()
	} else {
		line = append(line, "reason", load.Report.Reason)
	}
	j.log.Info("load ended", line...)
}
