package ledger

import (
	"cmp"
	"context"
	"iter"

	"arrowfeed/internal/base/seq"
)

// This file gathers records by object. Memory holds one object's at a time, and an error is the last thing yielded.

// Walk yields the loads of each object of a feed, or of every feed when it is "", in order of feed and source.
func (l *Ledger) Walk(ctx context.Context, feed string) iter.Seq2[Loads, error] {
	return byObject(ctx, l.Changes(ctx, feed, 0))
}

// Changed is Walk for the loads whose records were written after a revision, together with those that they replaced.
// It has read the ledger before it yields anything.
func (l *Ledger) Changed(ctx context.Context, feed string, after uint64) iter.Seq2[Loads, error] {
	return func(yield func(Loads, error) bool) {
		for loads, err := range byObject(ctx, l.Changes(ctx, feed, after)) {
			if err == nil {
				loads, err = l.withReplaced(ctx, loads, after)
			}
			if !yield(loads, err) || err != nil {
				return
			}
		}
	}
}

func (l *Ledger) withReplaced(ctx context.Context, loads Loads, after uint64) (Loads, error) {
	var replaced Loads
	for _, load := range loads {
		if !load.Corrects() || load.EndRevision <= after {
			continue
		}
		for earlier, err := range l.followed(ctx, load, loads) {
			if err != nil {
				return nil, err
			}
			replaced = append(replaced, earlier)
		}
	}
	return inOrder(append(replaced, loads...)), nil
}

// placed is a load as the sorter stores it.
type placed struct {
	Load     Load
	Order    string
	Key      string
	Revision uint64
}

func byObject(ctx context.Context, records iter.Seq2[Load, error]) iter.Seq2[Loads, error] {
	unsorted := func(yield func(*placed, error) bool) {
		for load, err := range records {
			if !yield(&placed{load, load.Feed + "\x00" + load.Source(), load.key, load.revision}, err) {
				return
			}
		}
	}
	sorted := seq.Sorted(ctx, unsorted, func(a, b *placed) int { return cmp.Compare(a.Order, b.Order) })
	return func(yield func(Loads, error) bool) {
		for run, err := range seq.Runs(sorted, func(a, b *placed) bool { return a.Order == b.Order }) {
			loads := make(Loads, len(run))
			for i, record := range run {
				loads[i] = record.Load.storedAt(record.Key, record.Revision)
			}
			if !yield(inOrder(loads), err) {
				return
			}
		}
	}
}
