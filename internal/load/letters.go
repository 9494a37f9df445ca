package load

import (
	"cmp"
	"context"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

func (l *Loader) unrouted(ctx context.Context, d Delivery, named event.Object, cause error) Result {
	letter := deadletter.Letter{Feed: deadletter.Unrouted, Object: named, Reason: cause.Error()}
	err := l.send(ctx, d, letter)
	if err == nil && named.Key != "" && l.cfg.S3.Allow(named.Bucket) == nil {
		about := ledger.Object{Feed: deadletter.Unrouted, Bucket: named.Bucket, Key: named.Key}
		err = l.ledger.NoteRefusal(ctx, about, ledger.Refusal{ETag: named.ETag})
	}
	return l.result(ctx, d, "", DeadLettered, err)
}

// send stores a dead letter. Unless it has an ID, it gets one from its event, feed and object.
func (l *Loader) send(ctx context.Context, d Delivery, letter deadletter.Letter) error {
	letter.Object.Replay = nil
	if letter.Object.Key != "" {
		letter.Source = wire.Source(letter.Object.Bucket, letter.Object.Key)
	}
	if letter.ID == "" {
		letter.ID = ledger.Digest(d.Event, d.Published.UTC().String(), letter.Feed, letter.Source, letter.Object.Version)
	}
	if err := l.dead.Send(ctx, letter, d.Body); err != nil {
		return err
	}
	l.metrics.DeadLetters(letter.Feed).Inc()
	l.log.Warn("dead letter", "feed", letter.Feed, "source", letter.Source, "event", d.Event, "reason", letter.Reason)
	return nil
}

func (j *job) reportMissed(ctx context.Context, missed gap) error {
	if missed == (gap{}) || missed == j.reported {
		return nil
	}
	j.outcome = DeadLettered
	j.reported = missed
	return j.send(ctx, j.delivery, deadletter.Letter{
		ID:     ledger.Digest(j.feed.Name, j.object.Source(), cmp.Or(missed.Version, missed.ETag)),
		Feed:   j.feed.Name,
		Object: event.Object{Bucket: j.object.Bucket, Key: j.object.Key, ETag: missed.ETag, Version: missed.Version},
		Reason: missed.reason,
	})
}

func (j *job) reportRefused(ctx context.Context, last ledger.Load, reason string) error {
	j.outcome = DeadLettered
	if err := j.send(ctx, j.delivery, deadletter.Letter{Feed: j.feed.Name, Object: j.named, Reason: reason}); err != nil {
		return err
	}
	return j.ledger.NoteRefusal(ctx, j.object, ledger.Refusal{ETag: j.named.ETag, Generation: last.Generation})
}

// reportEnd sends the dead letter that a load's end message calls for, if any.
func (j *job) reportEnd(ctx context.Context, load ledger.Load, end wire.Envelope) error {
	switch {
	case outcomeOf(end) == DeadLettered:
		return j.send(ctx, j.delivery, letterAbout(load, end.Report.Reason))
	case end.Report.Unclaimed != "":
		return j.reportUnclaimed(ctx, load, end)
	}
	return nil
}

func letterAbout(load ledger.Load, reason string) deadletter.Letter {
	return deadletter.Letter{
		ID: load.ID, Feed: load.Feed, Load: load.ID, Generation: load.Generation, Reason: reason,
		Object: event.Object{Bucket: load.Bucket, Key: load.Key, ETag: load.ETag, Version: load.Version},
	}
}
