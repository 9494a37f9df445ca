package ops

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
)

const enqueuesInFlight = 8

// Backfill finds objects under a prefix that no event has brought in.
type Backfill struct {
	Deployment
	store  *object.Store
	under  object.Ref
	dryRun bool
	// known is nil while there is no ledger.
	known *knownObjects
}

// Tally counts what a pass over a prefix has found.
type Tally struct {
	Listed int64 `json:"listed"`
	// Queued is also counted by a dry run, for what it would queue.
	Queued int64 `json:"queued"`
	// Known objects are in the ledger, and Pending ones were queued by an earlier pass.
	Known    int64 `json:"known"`
	Pending  int64 `json:"pending"`
	Ignored  int64 `json:"ignored"`
	Unrouted int64 `json:"unrouted"`
}

// Backfill prepares passes over s3://bucket/prefix. It creates the streams if no worker has yet.
func (d Deployment) Backfill(ctx context.Context, address string, dryRun bool) (*Backfill, error) {
	under, err := object.ParseURL(address)
	if err != nil {
		return nil, err
	}
	if err := d.cfg.S3.Allow(under.Bucket); err != nil {
		return nil, err
	}
	if !dryRun {
		if _, err := topology.Ensure(ctx, d.client, d.cfg); err != nil {
			return nil, err
		}
	}
	b := &Backfill{Deployment: d, under: under, dryRun: dryRun}
	if b.store, err = object.NewStore(ctx, d.cfg.S3.Store(), d.client.Waiter, 0); err != nil {
		return nil, err
	}
	_, err = d.ledger.Head(ctx)
	if dryRun && errors.Is(err, jetstream.ErrStreamNotFound) { // nothing has been loaded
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
	for page, err := range b.store.List(ctx, b.under.Bucket, b.under.Key) {
		if err != nil {
			return tally, fmt.Errorf("cannot list s3://%s/%s: %w", b.under.Bucket, b.under.Key, err)
		}
		if err := b.takePage(ctx, page, &tally); err != nil {
			return tally, err
		}
		progress(tally)
	}
	return tally, nil
}

func (b *Backfill) takePage(ctx context.Context, page []object.Info, tally *Tally) error {
	lacking, err := b.toBackfill(ctx, page, tally)
	if err != nil {
		return err
	}
	if b.dryRun {
		tally.Queued += int64(len(lacking))
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(enqueuesInFlight)
	for _, next := range lacking {
		group.Go(func() error {
			queued, err := b.enqueue(ctx, next.feed, next.object)
			if queued {
				atomic.AddInt64(&tally.Queued, 1)
			} else {
				atomic.AddInt64(&tally.Pending, 1)
			}
			return err
		})
	}
	return group.Wait()
}

// toBackfill returns the listed objects that the ledger lacks, and counts the others.
// Each comes once, with the first feed that lacks it, since its event is for all that take it.
func (b *Backfill) toBackfill(ctx context.Context, page []object.Info, tally *Tally) ([]routed, error) {
	var wanted []object.Info
	for _, listed := range page {
		tally.Listed++
		if b.cfg.Events.Ignores(listed.Key) {
			tally.Ignored++
		} else if _, unrouted := b.cfg.Route(listed.Bucket, listed.Key); unrouted != nil {
			tally.Unrouted++
		} else {
			wanted = append(wanted, listed)
		}
	}
	feeds, err := seq.Map(ctx, wanted, b.feedThatLacks)
	var lacking []routed
	for i, listed := range wanted {
		if feeds[i] == "" {
			tally.Known++
		} else {
			lacking = append(lacking, routed{feeds[i], event.Object{Bucket: listed.Bucket, Key: listed.Key, ETag: listed.ETag}})
		}
	}
	return lacking, err
}

func (b *Backfill) feedThatLacks(ctx context.Context, listed object.Info) (string, error) {
	feeds, err := b.cfg.Routes(listed.Bucket, listed.Key)
	for _, feed := range feeds {
		if b.known == nil {
			return feed.Name, nil
		}
		known, err := b.known.has(ctx, ledger.Object{Feed: feed.Name, Bucket: listed.Bucket, Key: listed.Key}, listed.ETag)
		if err != nil || !known {
			return feed.Name, err
		}
	}
	return "", err
}
