package ops

import (
	"context"
	"maps"
	"slices"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
)

// Status sums up a deployment.
type Status struct {
	Feeds []*FeedStatus `json:"feeds"`
	// Backlog counts all events that are waiting, running or due for a retry.
	Backlog int `json:"backlog"`
}

// FeedStatus sums up a feed.
type FeedStatus struct {
	Feed       string `json:"feed"`
	OK         int    `json:"ok"`
	Failed     int    `json:"failed"`
	Superseded int    `json:"superseded"`
	Running    int    `json:"running"`
	// Rows and Rescued leave out loads that have been replaced.
	Rows    int64 `json:"rows"`
	Rescued int64 `json:"rescued"`
	// Backlog counts objects of live events that no worker has been given yet, and unfinished backfills and replays.
	Backlog     int `json:"backlog"`
	DeadLetters int `json:"dead_letters"`
	// Warned counts the objects that have a warning in a load that has not been replaced.
	Warned   int       `json:"warned"`
	LastLoad time.Time `json:"last_load,omitzero"`
}

type feedStatuses map[string]*FeedStatus

func (f feedStatuses) of(feed string) *FeedStatus {
	if f[feed] == nil {
		f[feed] = &FeedStatus{Feed: feed}
	}
	return f[feed]
}

// Status sums up one feed, or all when it is "".
func (d Deployment) Status(ctx context.Context, feed string) (Status, error) {
	stored, err := d.records(ctx)
	if err != nil {
		return Status{}, err
	}
	feeds := stored.byFeed()
	var status Status
	if status.Backlog, err = d.countBacklog(ctx, feeds); err != nil {
		return Status{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(feeds)) {
		if agrees(feed, name) {
			status.Feeds = append(status.Feeds, feeds[name])
		}
	}
	return status, nil
}

// byFeed sums up all but the backlog.
func (r records) byFeed() feedStatuses {
	feeds := feedStatuses{}
	for _, configured := range r.cfg.Feeds {
		feeds.of(configured.Name)
	}
	for object, loads := range r.loads {
		feeds.of(object.Feed).add(loads)
	}
	for _, letter := range r.unresolved(Filter{}) {
		feeds.of(letter.Feed).DeadLetters++
	}
	return feeds
}

func (f *FeedStatus) add(loads ledger.Loads) {
	for _, load := range loads {
		switch {
		case load.State == ledger.Running:
			f.Running++
		case load.State == wire.EndOK:
			f.OK++
			if load.Finished.After(f.LastLoad) {
				f.LastLoad = load.Finished
			}
		case load.Report.Reason == wire.Superseded:
			f.Superseded++
		default:
			f.Failed++
		}
	}
	warnings := 0
	for _, load := range loads.Current() {
		f.Rows += load.Report.Rows
		f.Rescued += load.Report.Rescued
		warnings += load.Report.Warnings()
	}
	if warnings > 0 {
		f.Warned++
	}
}
