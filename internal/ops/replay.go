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
	index, letters, err := d.records(ctx)
	if err != nil {
		return nil, err
	}
	results := []Replayed{}
	failed := map[event.Object]bool{} // has every object to replay
	if !request.OnlyFailed {
		for object, loads := range index.Objects {
			for _, past := range loads {
				if request.selects(object.Feed, object.Bucket, object.Key) {
					failed[d.target(object.Bucket, object.Key, past.Version)] = false
				}
			}
		}
	}
	for _, letter := range d.unresolved(request.letters(letters), index) {
		if letter.Source == "" {
			results = append(results, Replayed{Feed: letter.Feed, Skipped: "the event names no object: " + letter.Reason})
		} else {
			failed[d.target(letter.Object.Bucket, letter.Object.Key, letter.Object.Version)] = true
		}
	}
	for _, object := range slices.SortedFunc(maps.Keys(failed), func(a, b event.Object) int {
		return cmp.Or(cmp.Compare(a.Bucket, b.Bucket), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Version, b.Version))
	}) {
		result, err := d.replay(ctx, index, object, request, failed[object])
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

// target names a version only where the feed keeps each one. Elsewhere a replay reads the latest.
func (d Deployment) target(bucket, key, version string) event.Object {
	if feed, _ := d.cfg.Route(bucket, key); !feed.KeepsVersions() {
		version = ""
	}
	return event.Object{Bucket: bucket, Key: key, Version: version}
}

func (d Deployment) replay(ctx context.Context, index *ledger.Index, object event.Object, request ReplayRequest, failed bool) (Replayed, error) {
	result := Replayed{Source: wire.Source(object.Bucket, object.Key), Version: object.Version}
	feed, unrouted := d.cfg.Route(object.Bucket, object.Key)
	if result.Feed = feed.Name; unrouted != nil {
		result.Skipped = unrouted.Error()
		return result, nil
	}
	loads := index.Objects[ledger.Object{Feed: feed.Name, Bucket: object.Bucket, Key: object.Key}]
	object.Replay = &event.Replay{After: loads.Last().Generation}
	last := slices.DeleteFunc(slices.Clone(loads), func(l ledger.Load) bool { return cmp.Or(object.Version, l.Version) != l.Version }).Last()
	done, err := d.replayedAlready(ctx, feed, last, request.Fingerprint(feed))
	switch {
	case err != nil:
	case last.Replayed && last.State == ledger.Running:
		result.Skipped = "it is being replayed"
	case done && !request.Force && !failed:
		result.Skipped = "it has been replayed with these settings; --force does so again"
	case request.DryRun:
		result.Queued = true
	default:
		if result.Queued, err = d.enqueue(ctx, feed.Name, object); !result.Queued {
			result.Skipped = "it is queued already"
		}
	}
	return result, err
}

func (d Deployment) replayedAlready(ctx context.Context, feed config.Feed, last ledger.Load, settings string) (bool, error) {
	if !last.Replayed || last.State != wire.EndOK || last.Settings != settings {
		return false, nil
	}
	current, err := d.ledger.History(feed.Name).Current(ctx, time.Time{})
	return last.SchemaVersion >= current.ResetAt, err
}
