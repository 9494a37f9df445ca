package heal

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
)

// This file finds how far back a power cut can have reached. One takes the newest
// messages of a stream, so all is well up to any message that is still there.

// unsyncedFor is well above the servers' default sync_interval of two minutes.
const unsyncedFor = 10 * time.Minute

// adopt gives a ledger its identity and its first checkpoint, unless it has them.
func adopt(ctx context.Context, records *ledger.Ledger, stream *jetstream.StreamInfo) error {
	var first ledger.Checkpoint
	if stream.State.Msgs > 0 {
		first.Time = stream.State.LastTime.Add(-unsyncedFor)
	}
	return errors.Join(records.StartCheckpoints(ctx, first), records.Identify(ctx))
}

func (v view) checkpoint() ledger.Checkpoint {
	return ledger.Checkpoint{Revision: v.ledger.State.LastSeq, Sequence: v.output.State.LastSeq, Time: v.output.State.LastTime}
}

// survivor returns a checkpoint that no loss has reached: the given one, or else that of the last message before it.
func survivor(ctx context.Context, client jet.Client, v view, checkpoint ledger.Checkpoint) (ledger.Checkpoint, error) {
	if checkpoint.Sequence > 0 {
		message, err := client.At(ctx, v.output.Config.Name, checkpoint.Sequence)
		removedAsOld := checkpoint.Sequence < v.output.State.FirstSeq
		if err != nil || removedAsOld || message.Time.Equal(checkpoint.Time) {
			return checkpoint, err
		}
	}
	message, err := lastBefore(ctx, client, v.output, checkpoint.Time)
	if err != nil {
		return checkpoint, err
	}
	since := message.Time
	if message.Sequence == 0 {
		since = oldestPossible(v.output)
	}
	record, err := lastBefore(ctx, client, v.ledger, since)
	return ledger.Checkpoint{Revision: record.Sequence, Sequence: message.Sequence, Time: since}, err
}

// oldestPossible is the time before which a stream can have no messages.
func oldestPossible(stream *jetstream.StreamInfo) time.Time {
	horizon := stream.TimeStamp.Add(-stream.Config.MaxAge)
	if stream.Config.MaxAge > 0 && horizon.After(stream.Created) {
		return horizon
	}
	return stream.Created
}

// lastBefore bisects a stream for the last message that was stored before a moment.
func lastBefore(ctx context.Context, client jet.Client, stream *jetstream.StreamInfo, moment time.Time) (last jet.Message, err error) {
	if !stream.State.FirstTime.Before(moment) {
		return last, nil
	}
	for low, high := max(stream.State.FirstSeq, 1), stream.State.LastSeq; low <= high; {
		middle := low + (high-low)/2
		message, err := client.Next(ctx, stream.Config.Name, ">", middle-1)
		if err != nil {
			return last, err
		}
		if message.Sequence > 0 && message.Time.Before(moment) {
			last, low = message, message.Sequence+1
		} else {
			high = middle - 1
		}
	}
	return last, nil
}
