package heal

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ops"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/sink/stored"
)

// recordedWithin is how long a worker is given to record a load whose end message it has stored.
const recordedWithin = time.Second

// audit is one comparison of the ledger with the output stream, both ways, from a checkpoint on.
type audit struct {
	*auditor
	view       view
	deployment ops.Deployment
	permitted  func() error
	settled    floors
	// denied counts the losses whose repair may not be queued, and awaited the loads that a redelivery may yet record.
	denied, awaited int
}

// audit returns how many loads are still to be put right by others.
func (a *auditor) audit(ctx context.Context, now view) (open int, err error) {
	if !a.located {
		if err := a.findStart(ctx, now); err != nil {
			return 0, err
		}
	}
	from, err := survivor(ctx, a.client, now, *a.from)
	if err != nil {
		return 0, err
	}
	pass := audit{auditor: a, view: now, deployment: ops.New(a.cfg, a.client)}
	pass.permitted = sync.OnceValue(func() error { return topology.Permitted(ctx, a.cfg.NATS, topology.RepairPermissions(a.cfg)...) })
	if pass.settled, err = a.settledEvents(ctx); err != nil {
		return 0, err
	}
	if err := errors.Join(pass.records(ctx, from.Revision), pass.ends(ctx, from.Sequence)); err != nil {
		return 0, err
	}
	if before := a.unrepaired.Swap(int64(pass.denied)); pass.denied > int(before) {
		a.log.Error("rows were lost, and this worker cannot load them again; run `worker verify --repair` and `worker backfill`",
			"loads", pass.denied, "error", pass.permitted())
	}
	a.log.Debug("looked for lost rows", "revision", from.Revision, "sequence", from.Sequence)
	return pass.denied + pass.awaited, nil
}

func (a *auditor) findStart(ctx context.Context, now view) error {
	if err := adopt(ctx, a.ledger, now.ledger); err != nil {
		return err
	}
	checkpoint, err := a.ledger.Checkpoint(ctx)
	if err != nil {
		return err
	}
	oldest, err := a.ledger.Oldest(ctx)
	if err != nil {
		return err
	}
	output := now.output
	restored := output.State.Msgs > 0 && output.State.FirstTime.Before(output.Created)
	outlivedOutput := oldest.Generation > 0 && oldest.Started.Before(output.Created)
	if outlivedOutput && !restored && checkpoint.Time.Before(output.Created) {
		a.log.Error("the output stream is newer than loads in the ledger, whose rows are not loaded again unasked; "+
			"restore it from a backup, or run `worker verify --repair`", "stream", output.Config.Name)
	}
	if a.from == nil || checkpoint.Revision < a.from.Revision {
		a.from = &checkpoint
	}
	a.located = true
	return nil
}

// records finds what the output stream has lost, and loads whose event is settled although the ledger has lost their end.
func (a *audit) records(ctx context.Context, after uint64) error {
	examiner, err := a.deployment.Examiner(ctx)
	if err != nil {
		return err
	}
	for load, err := range a.ledger.Since(ctx, after) {
		switch {
		case err != nil:
		case load.State == ledger.Running && a.settled.has(load.Owner().Event):
			err = a.finish(ctx, load)
		case load.State == wire.EndOK && !a.view.removedByHand(load):
			err = a.reload(ctx, examiner, load)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removedByHand recognises what no power cut does: the stream was made anew, or has lost its oldest messages.
func (v view) removedByHand(load ledger.Load) bool {
	return load.Finished.Before(v.output.Created) || load.EndSequence < v.output.State.FirstSeq
}

func (a *audit) reload(ctx context.Context, examiner ops.Examiner, load ledger.Load) error {
	losses, _, err := examiner.Losses(ctx, ledger.Loads{load})
	if err != nil || losses == nil {
		return err
	}
	return a.repair(ctx, "rows", load, losses[0].Repair)
}

// finish has a worker look at an object, and so complete or repeat its load.
func (a *audit) finish(ctx context.Context, load ledger.Load) error {
	return a.repair(ctx, "record", load, a.deployment.EventFor(load))
}

// repair queues an event once for each loss. One that fails leaves a dead letter, and the rest to an operator.
func (a *audit) repair(ctx context.Context, lost string, load ledger.Load, object event.Object) error {
	name := lost + " " + load.Subject
	if queued, err := a.ledger.RepairQueued(ctx, name); err != nil || queued {
		return err
	}
	switch err := a.permitted(); {
	case errors.Is(err, topology.ErrDenied):
		a.denied++
		return nil
	case err != nil:
		return err
	}
	if err := a.deployment.Queue(ctx, load.Feed, object); err != nil {
		return err
	}
	a.repairs.Inc()
	a.log.Warn("NATS has lost part of a load; queued its object", "lost", lost, "feed", load.Feed, "source", load.Source(), "generation", load.Generation)
	return a.ledger.NoteRepair(ctx, name)
}

// ends finds the loads that the output stream has, and the ledger has lost.
func (a *audit) ends(ctx context.Context, after uint64) error {
	output := stored.Stream{Client: a.client, Name: a.cfg.Output.Stream}
	for end, err := range output.Ends(ctx, a.cfg.Output.Prefix, after) {
		if err != nil || end.Time.After(a.view.output.State.LastTime) {
			return err
		}
		load, lost, err := a.unrecorded(ctx, end)
		if young := recordedWithin - a.view.output.TimeStamp.Sub(end.Time); lost && retry.Sleep(ctx, young) == nil {
			load, lost, err = a.unrecorded(ctx, end)
		}
		switch {
		case lost && load.State == ledger.Running && !a.settled.has(load.Owner().Event):
			a.awaited++
		case lost:
			err = a.finish(ctx, load)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unrecorded returns as much as is known of a load, if the ledger lacks its end.
func (a *audit) unrecorded(ctx context.Context, end stored.Trace) (_ ledger.Load, lost bool, err error) {
	last, err := a.ledger.Last(ctx, end.Object)
	switch {
	case err != nil:
		return last, false, err
	case last.Generation < end.Generation:
		return ledger.Load{Object: end.Object, Generation: end.Generation, Subject: end.Subject}, true, nil
	}
	return last, last.Subject == end.Subject && last.State == ledger.Running, nil
}

// floors has, for each stream of events, the sequence number up to which all are settled.
type floors map[string]uint64

// has takes the name of an event: stream:sequence, perhaps with @time.
func (f floors) has(event string) bool {
	stream, number, _ := strings.Cut(event, ":")
	number, _, _ = strings.Cut(number, "@")
	sequence, err := strconv.ParseUint(number, 10, 64)
	return err == nil && sequence <= f[stream]
}

func (a *auditor) settledEvents(ctx context.Context) (floors, error) {
	settled := floors{}
	for _, stream := range []string{a.cfg.Events.Stream, a.cfg.Events.BackfillStream()} {
		err := a.client.Do(ctx, "look up the consumer of "+stream, func(ctx context.Context) error {
			consumer, err := a.client.JS.Consumer(ctx, stream, a.cfg.Events.Consumer)
			if errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
				return nil // the Watch reports it
			}
			if err == nil {
				settled[stream] = consumer.CachedInfo().AckFloor.Stream
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return settled, nil
}
