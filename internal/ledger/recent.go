package ledger

import (
	"context"
	"errors"
	"iter"
	"time"

	"arrowfeed/internal/jet"
)

// This file has what workers need to find and repair a loss. It creates no consumer, since a worker need not be allowed to.

// Since is Changes for every feed, one request at a time.
func (l *Ledger) Since(ctx context.Context, revision uint64) iter.Seq2[Load, error] {
	return l.withoutConsumers().Changes(ctx, "", revision)
}

func (l *Ledger) withoutConsumers() *Ledger {
	asking := &Ledger{client: l.client, stream: l.stream, prefix: l.prefix}
	asking.client.NoConsumers = true
	return asking
}

// Oldest returns the load whose record has stood longest, or the zero Load if there are none.
func (l *Ledger) Oldest(ctx context.Context) (Load, error) {
	for load, err := range l.Since(ctx, 0) {
		return load, err
	}
	return Load{}, nil
}

// Began returns the time of the oldest record of any kind, or the zero time if there is none.
func (l *Ledger) Began(ctx context.Context) (time.Time, error) {
	first, err := l.client.Next(ctx, l.stream, l.prefix+">", 0)
	return first.Time, err
}

// Onward reads a load afresh, with the later ones of its object. That is enough to tell which of them are current.
func (l *Ledger) Onward(ctx context.Context, from Load) (loads Loads, err error) {
	last, err := l.Last(ctx, from.Object)
	if err != nil {
		return nil, err
	}
	for generation := from.Generation; generation < last.Generation; generation++ {
		earlier, err := l.Earlier(ctx, from.Object, generation)
		if err != nil {
			return nil, err
		}
		if earlier.Generation > 0 {
			loads = append(loads, earlier)
		}
	}
	return append(loads, last), nil
}

// Checkpoint is a moment at which the ledger and the output stream agreed.
type Checkpoint struct {
	Revision uint64 `json:"revision,omitempty"`
	// Sequence and Time are those of the output's last message. If it is still there, no power cut has reached back past it.
	Sequence uint64    `json:"sequence,omitempty"`
	Time     time.Time `json:"time,omitzero"`
}

const checkpointKey = "checkpoint"

// Checkpoint returns the latest checkpoint.
func (l *Ledger) Checkpoint(ctx context.Context) (Checkpoint, error) {
	checkpoint, _, err := get[Checkpoint](ctx, l, checkpointKey)
	return checkpoint, err
}

// StartCheckpoints stores a checkpoint if there is none.
func (l *Ledger) StartCheckpoints(ctx context.Context, first Checkpoint) error {
	return archive(ctx, l, checkpointKey, first)
}

// MoveCheckpoint moves the checkpoint forward, unless another worker is doing so.
func (l *Ledger) MoveCheckpoint(ctx context.Context, to Checkpoint) error {
	stored, revision, err := get[Checkpoint](ctx, l, checkpointKey)
	// A checkpoint's own record is no reason for the next.
	if err != nil || to.Revision <= stored.Revision || to.Revision == revision {
		return err
	}
	if _, err = put(ctx, l, checkpointKey, to, revision); !errors.Is(err, jet.ErrConflict) {
		return err
	}
	return nil
}

func repairKey(name string) string { return "repairs." + Digest(name) }

// RepairQueued reports whether NoteRepair has been called with a name.
func (l *Ledger) RepairQueued(ctx context.Context, name string) (bool, error) {
	queued, _, err := get[bool](ctx, l, repairKey(name))
	return queued, err
}

// NoteRepair records that a worker has queued a repair.
func (l *Ledger) NoteRepair(ctx context.Context, name string) error {
	return archive(ctx, l, repairKey(name), true)
}
