package ops

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/config"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

// This file finds what a replay is to load.

// target is an object to replay in one feed.
type target struct {
	ledger.Object
	// Version is set only where the feed keeps each one. Elsewhere a replay reads the latest.
	Version string `json:",omitempty"`
	// Failed says that it has an open dead letter.
	Failed bool `json:",omitempty"`
}

func byName(a, b target) int {
	return cmp.Or(cmp.Compare(a.Bucket, b.Bucket), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Feed, b.Feed), cmp.Compare(a.Version, b.Version))
}

// targets yields each of a request's objects once, in order of name.
func (d Deployment) targets(ctx context.Context, request ReplayRequest, letters []deadletter.Letter) iter.Seq2[target, error] {
	unsorted := func(yield func(target, error) bool) {
		for past, err := range d.pastObjects(ctx, request, letters) {
			var all []target
			if err == nil {
				all, err = d.replayable(ctx, past)
			}
			if err != nil {
				yield(target{}, err)
				return
			}
			for _, next := range all {
				if !yield(next, nil) {
					return
				}
			}
		}
	}
	return func(yield func(target, error) bool) {
		for same, err := range seq.Runs(seq.Sorted(ctx, unsorted, byName), func(a, b target) bool { return byName(a, b) == 0 }) {
			var next target
			if err == nil {
				next = same[0]
				next.Failed = slices.ContainsFunc(same, func(t target) bool { return t.Failed })
			}
			if !yield(next, err) {
				return
			}
		}
	}
}

// pastObjects yields what the request's letters and loads are about, in the feeds that they had.
func (d Deployment) pastObjects(ctx context.Context, request ReplayRequest, letters []deadletter.Letter) iter.Seq2[target, error] {
	return func(yield func(target, error) bool) {
		for _, letter := range letters {
			about := ledger.Object{Feed: letter.Feed, Bucket: letter.Object.Bucket, Key: letter.Object.Key}
			if letter.Source != "" && !yield(target{about, letter.Object.Version, true}, nil) {
				return
			}
		}
		if request.OnlyFailed {
			return
		}
		for last, err := range d.ledger.Under(ctx, request.feed, request.prefix()) {
			if err != nil {
				yield(target{}, err)
				return
			}
			if last.Withdrawn != "" || !request.matches(last.Bucket, last.Key) {
				continue
			}
			feeds, _ := d.cfg.Routes(last.Bucket, last.Key) // one that is unrouted is skipped with its reason
			everyVersion := slices.ContainsFunc(feeds, config.Feed.KeepsVersions)
			for load, err := range d.ledger.Backward(ctx, last) {
				if load.Erased || load.Withdraws() {
					continue
				}
				if !yield(target{Object: last.Object, Version: load.Version}, err) || err != nil {
					return
				}
				if !everyVersion {
					break
				}
			}
		}
	}
}

// replayable lists where one feed's object is replayed: in that feed, or the one that has taken
// its place, and in those that share the key and have never loaded it, as one added for an unclaimed table.
func (d Deployment) replayable(ctx context.Context, past target) ([]target, error) {
	own, _ := d.cfg.RouteFor(past.Feed, past.Bucket, past.Key) // one that is unrouted is skipped with its reason
	all := []target{past.in(own)}
	sharing, _ := d.cfg.Routes(past.Bucket, past.Key)
	for _, other := range sharing {
		if other.Name == own.Name {
			continue
		}
		there := past.in(other)
		last, err := d.ledger.Last(ctx, there.Object)
		if err != nil {
			return nil, err
		}
		if last.Generation == 0 {
			all = append(all, there)
		}
	}
	return all, nil
}

func (t target) in(feed config.Feed) target {
	t.Feed = feed.Name
	if !feed.KeepsVersions() {
		t.Version = ""
	}
	return t
}
