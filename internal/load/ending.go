package load

import (
	"context"
	"errors"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/sink"
)

// abort ends an unfinished load as failed, without reading its file.
func (j *job) abort(ctx context.Context, load ledger.Load, tail sink.Tail, reason string, unread bool) error {
	for {
		end, err := j.chain(load, newID(), tail).End(ctx, nil, wire.EndFailed, wire.Report{Reason: reason})
		if err == nil {
			return j.record(ctx, load, end, findings{unread: unread})
		}
		if !errors.Is(err, jet.ErrConflict) {
			return err
		}
		// Its owner is still publishing.
		if tail, err = j.output.Tail(ctx, load.Subject); err != nil {
			return err
		}
		if tail.End != "" {
			return errAgain
		}
	}
}

// outcomeOf is what a load's end message makes of the event. A superseded load leaves it to the next one.
func outcomeOf(end wire.Envelope) Outcome {
	switch {
	case end.End == wire.EndOK:
		return Loaded
	case end.Report.Reason == wire.Superseded:
		return Duplicate
	}
	return DeadLettered
}

// findings is what the worker that ends a load knows beyond its end message.
type findings struct {
	unread  bool
	hash    string
	outline *ledger.Outline
	lineage *ledger.Lineage
}

func endingOf(end sink.Tail, found findings, now time.Time) ledger.Ending {
	superseded := outcomeOf(end.Envelope) == Duplicate
	return ledger.Ending{
		Finished: now.UTC(), Report: end.Report, Unread: found.unread || superseded, Outline: found.outline, Lineage: found.lineage,
		EndSequence: end.Sequence, OneMessage: end.FirstRow == 0, SchemaID: end.Schema, Hash: found.hash,
	}
}

// record does what follows a load's end message: the dead letter, then the ledger.
func (j *job) record(ctx context.Context, load ledger.Load, end sink.Tail, found findings) error {
	if err := j.reportEnd(ctx, load, end.Envelope); err != nil {
		return err
	}
	if load.Withdrawn != "" {
		found.outline = &ledger.Outline{} // no file that comes next is junk for being unlike the withdrawn one
	}
	outcome := outcomeOf(end.Envelope)
	j.outcome = max(j.outcome, outcome)
	load, err := j.ledger.Amend(ctx, load, func(l *ledger.Load) bool {
		if l.State != ledger.Running {
			return false
		}
		l.State = end.End
		l.Ending = endingOf(end, found, time.Now())
		return true
	})
	if errors.Is(err, jet.ErrConflict) { // another worker has recorded it
		return nil
	}
	if err != nil {
		return err
	}
	if load.Withdraws() {
		j.log.Info("withdrew a key", "feed", load.Feed, "source", load.Source(), "load", load.ID, "generation", load.Generation, "reason", load.Withdrawn)
		return nil
	}
	j.count(outcome)
	j.announce(load)
	return nil
}

func (j *job) count(ended Outcome) {
	switch ended {
	case Loaded:
		j.feed.metrics.OK.Inc()
	case DeadLettered:
		j.feed.metrics.Failed.Inc()
	default:
		j.feed.metrics.Superseded.Inc()
	}
}

func (j *job) announce(load ledger.Load) {
	took := load.Finished.Sub(load.Started).Seconds()
	j.feed.metrics.LoadSeconds.Observe(took)
	j.feed.metrics.Rescued.Add(float64(load.Report.Rescued))
	line := []any{"feed", load.Feed, "source", load.Source(), "load", load.ID, "generation", load.Generation, "outcome", load.State,
		"rows", load.Report.Rows, "rescued", load.Report.Rescued, "bytes", load.Size, "seconds", took}
	line = append(line, j.announceNotices(load.Report)...)
	if load.State == wire.EndOK {
		j.feed.metrics.LastLoad.SetToCurrentTime()
	} else {
		line = append(line, "reason", load.Report.Reason)
	}
	j.log.Info("load ended", line...)
}
