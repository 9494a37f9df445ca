package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"arrowfeed/internal/jet"
)

func (l *Ledger) getLoad(ctx context.Context, key string) (Load, error) {
	load, revision, err := get[Load](ctx, l, key)
	return load.storedAt(key, revision), err
}

// Last returns the latest load of an object.
func (l *Ledger) Last(ctx context.Context, object Object) (Load, error) {
	return l.getLoad(ctx, object.key("loads", latest))
}

// Earlier returns a load that is no longer the latest.
func (l *Ledger) Earlier(ctx context.Context, object Object, generation int) (Load, error) {
	return l.getLoad(ctx, object.key("loads", strconv.Itoa(generation)))
}

// Start records the load that comes after last, which must have ended. It
// returns jet.ErrConflict if last is out of date. The zero Load as last
// claims an object that has never been seen.
func (l *Ledger) Start(ctx context.Context, last, next Load) (Load, error) {
	if last.Generation > 0 {
		if err := archive(ctx, l, last.Object.key("loads", strconv.Itoa(last.Generation)), last); err != nil {
			return Load{}, err
		}
	}
	next.Generation = last.Generation + 1
	next.State = Running
	return l.Update(ctx, next.storedAt(next.Object.key("loads", latest), last.revision))
}

// Update stores a changed load, or returns jet.ErrConflict if its record has changed since it was read.
func (l *Ledger) Update(ctx context.Context, load Load) (Load, error) {
	revision, err := put(ctx, l, load.key, load, load.revision)
	return load.storedAt(load.key, revision), err
}

// Amend applies a change to the current record of a load. It returns
// jet.ErrConflict if change declines, or another load has taken its place.
func (l *Ledger) Amend(ctx context.Context, load Load, change func(*Load) bool) (Load, error) {
	id := load.ID
	for load.ID == id {
		load.Attempts = slices.Clone(load.Attempts)
		if !change(&load) {
			break
		}
		amended, err := l.Update(ctx, load)
		if !errors.Is(err, jet.ErrConflict) {
			return amended, err
		}
		if load, err = l.getLoad(ctx, load.key); err != nil {
			return Load{}, err
		}
	}
	return Load{}, jet.ErrConflict
}

func (o Object) contentKey(c Content) string {
	return o.key("contents", Digest(cmp.Or(c.Version, c.ETag)))
}

// Remember lets Recall find a load, by its version or by its ETag alone, once it is no longer the latest.
func (l *Ledger) Remember(ctx context.Context, load Load) error {
	return l.remember(ctx, load, load.Content)
}

func (l *Ledger) remember(ctx context.Context, load Load, content Content) error {
	for _, name := range slices.Compact([]Content{content, {ETag: content.ETag}}) {
		if err := raise(ctx, l, load.contentKey(name), uint64(load.Generation)); err != nil {
			return err
		}
	}
	return nil
}

// Alias records that a load stands for other content too. It returns jet.ErrConflict if the load is out of date.
func (l *Ledger) Alias(ctx context.Context, load Load, content Content) error {
	if err := l.remember(ctx, load, content); err != nil {
		return err
	}
	load.Alias = content
	_, err := l.Update(ctx, load)
	return err
}

// Recall returns the latest remembered load of some content.
func (l *Ledger) Recall(ctx context.Context, object Object, content Content) (Load, error) {
	generation, _, err := get[uint64](ctx, l, object.contentKey(content))
	if err != nil || generation == 0 {
		return Load{}, err
	}
	last, err := l.Last(ctx, object)
	if err != nil || last.Generation == int(generation) {
		return last, err
	}
	return l.Earlier(ctx, object, int(generation))
}
