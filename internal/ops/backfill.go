package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/object"
)

// archivedProbes bounds a pass's tries of objects that are listed as archived, for stores whose listings do not show a restore.
const archivedProbes = 100

// BackfillOptions say what a pass takes.
type BackfillOptions struct {
	DryRun bool
	// Since, unless it is nil, gives each pass the time of modification before which objects are left out.
	Since func() time.Time
}

// Backfill finds objects under a prefix that no event has brought in.
type Backfill struct {
	Deployment
	store *object.Store
	under object.Ref
	BackfillOptions
	// probes counts the archived objects that this pass has tried.
	probes atomic.Int64
	// known is nil while there is no ledger.
	known *knownObjects
}

// Tally counts what a pass over a prefix has found.
type Tally struct {
	Listed int64 `json:"listed"`
	// Queued is also counted by a dry run, for what it would queue.
	Queued int64 `json:"queued"`
	// Known objects are in the ledger, and Pending ones were queued by an earlier pass.
	Known   int64 `json:"known"`
	Pending int64 `json:"pending"`
	Ignored int64 `json:"ignored"`
	// Unrouted objects are taken by no feed. Each is queued once, for its dead letter.
	Unrouted int64 `json:"unrouted"`
	// Refused objects have had a dead letter, and still cannot be read. Older ones were left out by their time.
	Refused int64 `json:"refused"`
	Older   int64 `json:"older"`
}

// Backfill prepares passes over s3://bucket/prefix. It creates the streams if no worker has yet.
func (d Deployment) Backfill(ctx context.Context, address string, options BackfillOptions) (*Backfill, error) {
	under, err := object.ParseURL(address)
	if err != nil {
		return nil, err
	}
	if err := d.cfg.S3.Allow(under.Bucket); err != nil {
		return nil, err
	}
	if !options.DryRun {
		if _, err := topology.Ensure(ctx, d.client, d.cfg); err != nil {
			return nil, err
		}
	}
	b := &Backfill{Deployment: d, under: under, BackfillOptions: options}
	if b.store, err = object.NewStore(ctx, d.cfg.S3.Store(), d.client.Waiter, 0); err != nil {
		return nil, err
	}
	_, err = d.ledger.Head(ctx)
	if b.DryRun && errors.Is(err, jetstream.ErrStreamNotFound) { // nothing has been loaded
		return b, nil
	}
	b.known = newKnownObjects(d.ledger)
	return b, err
}

// Pass lists the prefix once and queues what the ledger lacks. It reports after each page.
func (b *Backfill) Pass(ctx context.Context, progress func(Tally)) (tally Tally, err error) {
	if b.known != nil {
		if err := b.known.beginPass(ctx); err != nil {
			return tally, err
		}
	}
	b.probes.Store(0)
	for page, err := range b.store.List(ctx, b.under.Bucket, b.under.Key) {
		if err != nil {
			return tally, fmt.Errorf("cannot list s3://%s/%s: %w", b.under.Bucket, b.under.Key, err)
		}
		if err := b.takePage(ctx, page, &tally); err != nil {
			return tally, err
		}
		progress(tally)
	}
	if at := strings.IndexAny(b.under.Key, "*?[{"); at >= 0 && tally.Listed == 0 {
		return tally, fmt.Errorf("no key starts with %q, and backfill takes a prefix, not a pattern; use s3://%s/%s", b.under.Key, b.under.Bucket, b.under.Key[:at])
	}
	return tally, nil
}

func (b *Backfill) takePage(ctx context.Context, page []object.Listed, tally *Tally) error {
	counts, err := seq.Map(ctx, page, func(ctx context.Context, listed object.Listed) (*int64, error) { return b.take(ctx, listed, tally) })
	if err != nil {
		return err
	}
	for _, count := range counts {
		tally.Listed++
		*count++
	}
	return nil
}

// take queues an object if it must, and returns the count that it belongs to.
func (b *Backfill) take(ctx context.Context, listed object.Listed, tally *Tally) (count *int64, err error) {
	switch {
	case b.Since != nil && listed.Modified.Before(b.Since()):
		return &tally.Older, nil
	case b.cfg.Events.Ignores(listed.Key):
		return &tally.Ignored, nil
	}
	feeds, unrouted := b.cfg.Routes(listed.Bucket, listed.Key)
	if unrouted != nil {
		return &tally.Unrouted, b.reportUnrouted(ctx, listed)
	}
	// One event serves all feeds that take the object, so it is queued for the first that lacks it.
	count = &tally.Known
	for _, feed := range feeds {
		switch found, err := b.standingOf(ctx, feed.Name, listed); {
		case err != nil:
			return nil, err
		case found == refused && !b.isReadable(ctx, listed):
			count = &tally.Refused
		case found != known:
			if queued, err := b.queue(ctx, feed.Name, listed); !queued {
				return &tally.Pending, err
			}
			return &tally.Queued, nil
		}
	}
	return count, nil
}

func (b *Backfill) reportUnrouted(ctx context.Context, listed object.Listed) error {
	found, err := b.standingOf(ctx, deadletter.Unrouted, listed)
	if err == nil && found == lacking {
		_, err = b.queue(ctx, deadletter.Unrouted, listed)
	}
	return err
}

func (b *Backfill) standingOf(ctx context.Context, feed string, listed object.Listed) (standing, error) {
	if b.known == nil {
		return lacking, nil
	}
	return b.known.standingOf(ctx, ledger.Object{Feed: feed, Bucket: listed.Bucket, Key: listed.Key}, listed.ETag)
}

func (b *Backfill) isReadable(ctx context.Context, listed object.Listed) bool {
	if listed.Archived && b.probes.Add(1) > archivedProbes {
		return false
	}
	return b.store.Readable(ctx, listed.Ref)
}

func (b *Backfill) queue(ctx context.Context, feed string, listed object.Listed) (queued bool, err error) {
	if b.DryRun {
		return true, nil
	}
	return b.enqueue(ctx, feed, event.Object{Bucket: listed.Bucket, Key: listed.Key, ETag: listed.ETag})
}
