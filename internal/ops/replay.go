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
	feed, unrouted := d.cfg.Route(t.Bucket, t.Key)
	result := Replayed{Source: wire.Source(t.Bucket, t.Key), Version: t.Version, Feed: feed.Name}
	if unrouted != nil {
		result.Skipped = unrouted.Error()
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
	t.Replay = &event.Replay{After: loads.Last().Generation, Force: request.Force && request.names(t.Bucket, t.Key)}
	var err error
	if result.Queued, err = d.enqueue(ctx, feed.Name, t.Object); !result.Queued {
		result.Skipped = "it is queued already"
	}
	return result, err
}

// target is an object to replay.
type target struct {
	event.Object
	failed bool // it has an open dead letter
}

// toReplay lists a request's objects in order of name, and reports the open dead letters that name none.
func (r records) toReplay(request ReplayRequest) (targets []target, nameless []Replayed) {
	failed := map[event.Object]bool{} // has every object to replay
	for object, loads := range r.loads {
		if request.OnlyFailed || !request.selects(object.Feed, object.Bucket, object.Key) {
			continue
		}
		for _, past := range loads {
			failed[r.replayable(object.Bucket, object.Key, past.Version)] = false
		}
	}
	nameless = []Replayed{}
	for _, letter := range r.unresolved(request.Filter) {
		if letter.Source == "" {
			nameless = append(nameless, Replayed{Feed: letter.Feed, Skipped: "the event names no object: " + letter.Reason})
		} else {
			failed[r.replayable(letter.Object.Bucket, letter.Object.Key, letter.Object.Version)] = true
		}
	}
	for _, object := range slices.SortedFunc(maps.Keys(failed), byName) {
		targets = append(targets, target{object, failed[object]})
	}
	return targets, nameless
}

func byName(a, b event.Object) int {
	return cmp.Or(cmp.Compare(a.Bucket, b.Bucket), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Version, b.Version))
}

// replayable names a version only where the feed keeps each one. Elsewhere a replay reads the latest.
func (r records) replayable(bucket, key, version string) event.Object {
	if feed, _ := r.cfg.Route(bucket, key); !feed.KeepsVersions() {
		version = ""
	}
	return event.Object{Bucket: bucket, Key: key, Version: version}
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
