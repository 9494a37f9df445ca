package ops

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
)

// ReplayRequest says what to load again.
type ReplayRequest struct {
	Filter
	// OnlyFailed leaves out objects that have no open dead letter.
	OnlyFailed bool
	// Force takes in objects that have already been replayed with today's settings.
	// An object that the filter names outright is also loaded if it was refused as junk.
	Force  bool
	DryRun bool
	// Fingerprint gives the digest of its settings that a worker would record for a load of a feed.
	Fingerprint func(config.Feed) string
}

// Replayed is what was done about one object.
type Replayed struct {
	Source  string `json:"source"`
	Version string `json:"version,omitempty"`
	Feed    string `json:"feed,omitempty"`
	// Queued is also set by a dry run, for what it would queue.
	Queued  bool   `json:"queued"`
	Skipped string `json:"skipped,omitempty"`
}

// Replay queues objects to be loaded as a new generation, with the settings that the workers have now.
func (d Deployment) Replay(ctx context.Context, request ReplayRequest) ([]Replayed, error) {
	stored, err := d.records(ctx)
	if err != nil {
		return nil, err
	}
	targets, results := stored.toReplay(request)
	if why := d.cfg.Events.WhyIgnored(request.key()); why != "" && len(targets) == 0 {
		return append(results, Replayed{Source: request.pattern, Skipped: why}), nil
	}
	for _, target := range targets {
		result, err := d.replay(ctx, stored, target, request)
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

func (d Deployment) replay(ctx context.Context, stored records, t target, request ReplayRequest) (Replayed, error) {
	feed, unrouted := d.cfg.RouteFor(t.feed, t.Bucket, t.Key)
	result := Replayed{Source: wire.Source(t.Bucket, t.Key), Version: t.Version, Feed: feed.Name}
	result.Skipped = d.cfg.Events.WhyIgnored(t.Key)
	if result.Skipped == "" && unrouted != nil {
		result.Skipped = unrouted.Error()
	}
	if result.Skipped != "" {
		return result, nil
	}
	loads := stored.loadsOf(feed.Name, t.Bucket, t.Key)
	last := lastOf(loads, t.Version)
	today := basis{settings: request.Fingerprint(feed)}
	// The schema's history can only turn a yes into a no, so it is read only then.
	if today.replayed(last) {
		current, err := d.ledger.History(feed.Name).Current(ctx, time.Time{})
		if err != nil {
			return result, err
		}
		today.resetAt = current.ResetAt
	}
	result.Skipped = today.reasonToSkip(last, request.Force || t.failed)
	result.Queued = result.Skipped == ""
	if !result.Queued || request.DryRun {
		return result, nil
	}
	t.Replay = &event.Replay{After: loads.Last().Generation, Force: request.Force && request.names(t.Bucket, t.Key), Feed: feed.Name}
	var err error
	if result.Queued, err = d.enqueue(ctx, feed.Name, t.Object); !result.Queued {
		result.Skipped = "it is queued already"
	}
	return result, err
}

// target is an object to replay in one feed.
type target struct {
	event.Object
	feed   string
	failed bool // it has an open dead letter
}

// toReplay lists a request's objects in order of name, and reports the open dead letters that name none.
func (r records) toReplay(request ReplayRequest) (targets []target, nameless []Replayed) {
	failed := map[routed]bool{} // has every object to replay
	take := func(feed string, object event.Object, hasLetter bool) {
		for _, next := range r.replayable(feed, object) {
			failed[next] = failed[next] || hasLetter
		}
	}
	for object, loads := range r.loads {
		if request.OnlyFailed || !request.selects(object.Feed, object.Bucket, object.Key) {
			continue
		}
		for _, past := range loads {
			take(object.Feed, event.Object{Bucket: object.Bucket, Key: object.Key, Version: past.Version}, false)
		}
	}
	nameless = []Replayed{}
	for _, letter := range r.unresolved(request.Filter) {
		if letter.Source == "" {
			nameless = append(nameless, Replayed{Feed: letter.Feed, Skipped: "the event names no object: " + letter.Reason})
		} else {
			take(letter.Feed, letter.Object, true)
		}
	}
	for _, next := range slices.SortedFunc(maps.Keys(failed), byName) {
		targets = append(targets, target{next.object, next.feed, failed[next]})
	}
	return targets, nameless
}

func byName(a, b routed) int {
	return cmp.Or(cmp.Compare(a.object.Bucket, b.object.Bucket), cmp.Compare(a.object.Key, b.object.Key),
		cmp.Compare(a.feed, b.feed), cmp.Compare(a.object.Version, b.object.Version))
}

// replayable lists where one feed's object is replayed: in that feed, or the one that has taken
// its place, and in those that share the key and have never loaded it, as one added for an unclaimed table.
func (r records) replayable(feed string, object event.Object) []routed {
	own, _ := r.cfg.RouteFor(feed, object.Bucket, object.Key) // one that is unrouted is skipped with its reason
	all := []routed{replayIn(own, object)}
	sharing, _ := r.cfg.Routes(object.Bucket, object.Key)
	for _, other := range sharing {
		if other.Name != own.Name && r.loadsOf(other.Name, object.Bucket, object.Key) == nil {
			all = append(all, replayIn(other, object))
		}
	}
	return all
}

// replayIn names a version only where the feed keeps each one. Elsewhere a replay reads the latest.
func replayIn(feed config.Feed, object event.Object) routed {
	named := event.Object{Bucket: object.Bucket, Key: object.Key}
	if feed.KeepsVersions() {
		named.Version = object.Version
	}
	return routed{feed.Name, named}
}

// lastOf is the latest load of a version, or of any when that is "".
func lastOf(loads ledger.Loads, version string) ledger.Load {
	for _, load := range slices.Backward(loads) {
		if agrees(version, load.Version) {
			return load
		}
	}
	return ledger.Load{}
}

// basis is what a replay would read a file with.
type basis struct {
	settings string
	resetAt  int // the number of the schema's latest reset
}

// replayed reports whether a load is a finished replay on this basis.
func (b basis) replayed(load ledger.Load) bool {
	sameBasis := load.Settings == b.settings && load.SchemaVersion >= b.resetAt
	return sameBasis && load.Replayed && load.State == wire.EndOK
}

// reasonToSkip says why an object with this last load is not to be replayed, or is "".
func (b basis) reasonToSkip(last ledger.Load, force bool) string {
	switch {
	case last.Replayed && last.State == ledger.Running:
		return "it is being replayed"
	case b.replayed(last) && !force:
		return "it has been replayed with these settings; --force does so again"
	}
	return ""
}
