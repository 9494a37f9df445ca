package ops

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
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
	Backlog     int       `json:"backlog"`
	DeadLetters int       `json:"dead_letters"`
	LastLoad    time.Time `json:"last_load,omitzero"`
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
	index, letters, err := d.records(ctx)
	if err != nil {
		return Status{}, err
	}
	feeds := feedStatuses{}
	for _, configured := range d.cfg.Feeds {
		feeds.of(configured.Name)
	}
	for object, loads := range index.Objects {
		feeds.of(object.Feed).add(loads)
	}
	for _, letter := range d.unresolved(letters, index) {
		feeds.of(letter.Feed).DeadLetters++
	}
	var status Status
	if status.Backlog, err = d.countBacklog(ctx, feeds); err != nil {
		return Status{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(feeds)) {
		if feed == "" || feed == name {
			status.Feeds = append(status.Feeds, feeds[name])
		}
	}
	return status, nil
}

// records reads the letters first, so that the index has every load that could have resolved one.
func (d Deployment) records(ctx context.Context) (*ledger.Index, []deadletter.Letter, error) {
	letters, err := d.dead.List(ctx)
	if err != nil {
		return nil, nil, err
	}
	index, err := d.ledger.Index(ctx, "")
	return index, letters, err
}

func (f *FeedStatus) add(loads ledger.Loads) {
	for _, load := range loads {
		switch {
		case load.State == ledger.Running:
			f.Running++
		case load.State == wire.EndOK:
			if f.OK++; load.Finished.After(f.LastLoad) {
				f.LastLoad = load.Finished
			}
		case load.Report.Reason == wire.Superseded:
			f.Superseded++
		default:
			f.Failed++
		}
	}
	for _, load := range loads.Current() {
		f.Rows, f.Rescued = f.Rows+load.Report.Rows, f.Rescued+load.Report.Rescued
	}
}

func (d Deployment) countBacklog(ctx context.Context, feeds feedStatuses) (total int, err error) {
	events := d.cfg.Events
	var live jetstream.Consumer
	var queued *jetstream.StreamInfo
	err = d.client.Do(ctx, "look up the backlog", func(ctx context.Context) error {
		if live, err = d.client.JS.Consumer(ctx, events.Stream, events.Consumer); err != nil {
			return err
		}
		backfill, err := d.client.JS.Stream(ctx, events.BackfillStream())
		if err == nil {
			queued, err = backfill.Info(ctx, jetstream.WithSubjectFilter(">"))
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	for subject := range queued.State.Subjects {
		feed, _, _ := strings.Cut(strings.TrimPrefix(subject, events.BackfillPrefix()+"."), ".")
		feeds.of(feed).Backlog++
	}
	total = topology.Unsettled(live.CachedInfo()) + int(queued.State.Msgs)
	return total, d.countUndelivered(ctx, live.CachedInfo(), feeds)
}

func (d Deployment) countUndelivered(ctx context.Context, live *jetstream.ConsumerInfo, feeds feedStatuses) error {
	stream, err := d.client.Stream(ctx, live.Stream)
	// Only a Limits stream can be read without disturbing the workers' consumer.
	if err != nil || live.NumPending == 0 || stream.CachedInfo().Config.Retention != jetstream.LimitsPolicy {
		return err
	}
	waiting := jet.Range{Stream: live.Stream, Subject: cmp.Or(live.Config.FilterSubject, ">"), After: live.Delivered.Stream, Window: 500}
	for message, err := range d.client.Scan(ctx, waiting) {
		if err != nil {
			return err
		}
		objects, _ := event.Parse(message.Data) // a malformed event belongs to no feed
		for _, object := range objects {
			if feed, err := d.cfg.Route(object.Bucket, object.Key); err == nil && !d.cfg.Events.Ignores(object.Key) {
				feeds.of(feed.Name).Backlog++
			}
		}
	}
	return nil
}

// ObjectStatus is all that happened to one key.
type ObjectStatus struct {
	Source      string              `json:"source"`
	Loads       []LoadStatus        `json:"loads"`
	DeadLetters []deadletter.Letter `json:"dead_letters"`
	// Unrouted says why no feed would take the key today.
	Unrouted string `json:"unrouted,omitempty"`
}

// LoadStatus is a load, and the generation that replaced it, if any.
type LoadStatus struct {
	ledger.Load
	ReplacedBy int `json:"replaced_by,omitempty"`
}

// Object tells the story of one key.
func (d Deployment) Object(ctx context.Context, bucket, key string) (ObjectStatus, error) {
	status := ObjectStatus{Source: wire.Source(bucket, key), Loads: []LoadStatus{}}
	letters, err := d.dead.List(ctx)
	if err != nil {
		return status, err
	}
	status.DeadLetters = append([]deadletter.Letter{}, slices.DeleteFunc(letters, func(l deadletter.Letter) bool { return l.Source != status.Source })...)
	index, err := d.ledger.IndexOf(ctx, bucket, key)
	if err != nil {
		return status, err
	}
	for _, loads := range index.Objects {
		replacements := loads.Replacements()
		for _, load := range loads {
			status.Loads = append(status.Loads, LoadStatus{load, cmp.Or(replacements[load.Generation], &ledger.Load{}).Generation})
		}
	}
	slices.SortStableFunc(status.Loads, func(a, b LoadStatus) int { return cmp.Compare(a.Feed, b.Feed) })
	if _, err := d.cfg.Route(bucket, key); err != nil {
		status.Unrouted = err.Error()
	}
	return status, nil
}
