package ops

import (
	"cmp"
	"context"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
)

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
			if d.cfg.Events.Ignores(object.Key) {
				continue
			}
			routes, _ := d.cfg.Routes(object.Bucket, object.Key) // nor does an unrouted key
			for _, feed := range routes {
				if !object.Deleted || feed.Retracts() {
					feeds.of(feed.Name).Backlog++
				}
			}
		}
	}
	return nil
}
