package ops

import (
	"context"
	"maps"
	"slices"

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
	Feed string `json:"feed"`
	ledger.Totals
	Running int `json:"running"`
	// Backlog counts objects of live events that no worker has been given yet, and unfinished backfills and replays.
	Backlog     int `json:"backlog"`
	DeadLetters int `json:"dead_letters"`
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
	feeds, err := d.byFeed(ctx)
	if err != nil {
		return Status{}, err
	}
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
func (d Deployment) byFeed(ctx context.Context) (feedStatuses, error) {
	feeds := feedStatuses{}
	for _, configured := range d.cfg.Feeds {
		feeds.of(configured.Name)
	}
	summary, err := d.ledger.Summary(ctx)
	if err != nil {
		return nil, err
	}
	for name, totals := range summary.Feeds {
		feeds.of(name).Totals = totals
	}
	for name, running := range summary.RunningByFeed() {
		feeds.of(name).Running = running
	}
	letters, err := d.Failed(ctx, Filter{})
	for _, letter := range letters {
		feeds.of(letter.Feed).DeadLetters++
	}
	return feeds, err
}

// IndexLetters brings the index of dead letters up to date, so that the next command has little to read.
func (d Deployment) IndexLetters(ctx context.Context) error {
	_, err := d.outstanding(ctx)
	return err
}
