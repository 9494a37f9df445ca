package ops

import (
	"context"
	"iter"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/base/seq"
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
// It yields what it does about each, in order of name. An error is the last thing that it yields.
func (d Deployment) Replay(ctx context.Context, request ReplayRequest) iter.Seq2[Replayed, error] {
	return func(yield func(Replayed, error) bool) {
		if err := d.replayAll(ctx, request, func(result Replayed) bool { return yield(result, nil) }); err != nil {
			yield(Replayed{}, err)
		}
	}
}

func (d Deployment) replayAll(ctx context.Context, request ReplayRequest, report func(Replayed) bool) error {
	letters, err := d.Failed(ctx, request.Filter)
	if err != nil {
		return err
	}
	for _, letter := range letters {
		if letter.Source == "" && !report(Replayed{Feed: letter.Feed, Skipped: "the event names no object: " + letter.Reason}) {
			return nil
		}
	}
	found := false
	for page, err := range seq.Pages(d.targets(ctx, request, letters), pageSize) {
		if err != nil {
			return err
		}
		found = true
		plans, err := seq.Map(ctx, page, func(ctx context.Context, t target) (replayPlan, error) { return d.planReplay(ctx, t, request) })
		if err != nil {
			return err
		}
		for _, plan := range plans {
			result, err := d.replay(ctx, plan, request.DryRun)
			if err != nil || !report(result) {
				return err
			}
		}
	}
	if why := d.cfg.Events.WhyIgnored(request.key()); why != "" && !found {
		report(Replayed{Source: request.pattern, Skipped: why})
	}
	return nil
}

// replayPlan is a result, and the event to queue for it.
type replayPlan struct {
	Replayed
	event event.Object
}

func (d Deployment) planReplay(ctx context.Context, t target, request ReplayRequest) (replayPlan, error) {
	feed, unrouted := d.cfg.RouteFor(t.Feed, t.Bucket, t.Key)
	plan := replayPlan{Source: wire.Source(t.Bucket, t.Key), Version: t.Version, Feed: feed.Name}
	plan.Skipped = d.cfg.Events.WhyIgnored(t.Key)
	if plan.Skipped == "" && unrouted != nil {
		plan.Skipped = unrouted.Error()
	}
	if plan.Skipped != "" {
		return plan, nil
	}
	last, err := d.ledger.Last(ctx, t.Object)
	ofVersion := last
	if err == nil && !agrees(t.Version, last.Version) {
		ofVersion, err = d.ledger.Recall(ctx, t.Object, ledger.Content{Version: t.Version})
	}
	if err != nil {
		return plan, err
	}
	today := basis{settings: request.Fingerprint(feed)}
	// The schema's history can only turn a yes into a no, so it is read only then.
	if today.replayed(ofVersion) {
		current, err := d.ledger.History(feed.Name).Current(ctx, time.Time{})
		if err != nil {
			return plan, err
		}
		today.resetAt = current.ResetAt
	}
	plan.Skipped = today.reasonToSkip(ofVersion, request.Force || t.Failed)
	plan.Queued = plan.Skipped == ""
	plan.event = event.Object{Bucket: t.Bucket, Key: t.Key, Version: t.Version}
	plan.event.Replay = &event.Replay{After: last.Generation, Force: request.Force && request.names(t.Bucket, t.Key), Feed: feed.Name}
	return plan, nil
}

func (d Deployment) replay(ctx context.Context, plan replayPlan, dryRun bool) (result Replayed, err error) {
	result = plan.Replayed
	if !result.Queued || dryRun {
		return result, nil
	}
	if result.Queued, err = d.enqueue(ctx, result.Feed, plan.event); !result.Queued {
		result.Skipped = "it is queued already"
	}
	return result, err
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
