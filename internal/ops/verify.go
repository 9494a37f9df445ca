package ops

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/sink/stored"
)

const objectsInFlight = 8

// Loss is a current load whose rows are missing from the stream, though they have not expired.
type Loss struct {
	Source     string `json:"source"`
	Version    string `json:"version,omitempty"`
	Feed       string `json:"feed"`
	Load       string `json:"load"`
	Generation int    `json:"generation"`
	Rows       int64  `json:"rows"`
	// Queued says that its object waits to be loaded again.
	Queued bool `json:"queued"`

	// Repair is the event that loads it again.
	Repair event.Object `json:"-"`
}

// Verified counts current loads.
type Verified struct{ Loads, Expired, Lost int }

// Verify compares the current loads of a feed, or of all, with the output stream, and calls found with one loss at a time.
func (d Deployment) Verify(ctx context.Context, feed string, repair bool, found func(Loss) error) (total Verified, err error) {
	err = topology.CheckPair(ctx, d.client, d.cfg.Output)
	if repair && errors.Is(err, topology.ErrOutputLost) {
		err = topology.CreateOutput(ctx, d.client, d.cfg)
	}
	if err != nil {
		return total, err
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(objectsInFlight)
	examiner, err := d.Examiner(ctx)
	if err != nil {
		return total, err
	}
	for loads, err := range d.ledger.Walk(ctx, feed) {
		group.Go(func() error {
			if err != nil {
				return err
			}
			current := loads.Current()
			losses, expired, err := examiner.Losses(ctx, current)
			mu.Lock()
			defer mu.Unlock()
			total = Verified{total.Loads + len(current), total.Expired + expired, total.Lost + len(losses)}
			if err != nil {
				return err
			}
			return d.report(ctx, losses, repair, found)
		})
		if ctx.Err() != nil {
			group.Go(ctx.Err)
			break
		}
	}
	err = group.Wait()
	return total, err
}

func (d Deployment) report(ctx context.Context, losses []Loss, repair bool, found func(Loss) error) error {
	for _, loss := range losses {
		if repair {
			if err := d.Queue(ctx, loss.Feed, loss.Repair); err != nil {
				return err
			}
			loss.Queued = true
		}
		if err := found(loss); err != nil {
			return err
		}
	}
	return nil
}

// Queue has the workers handle an event, unless the same is queued already.
func (d Deployment) Queue(ctx context.Context, feed string, object event.Object) error {
	_, err := d.enqueue(ctx, feed, object)
	return err
}

// Examiner finds losses. It is safe for concurrent use.
type Examiner struct {
	deployment Deployment
	examine    func(context.Context, ledger.Load) (stored.Condition, error)
}

// Examiner looks up the output stream.
func (d Deployment) Examiner(ctx context.Context) (Examiner, error) {
	output, err := d.client.Stream(ctx, d.cfg.Output.Stream)
	rows := stored.Stream{Client: d.client, Name: d.cfg.Output.Stream}
	examine := func(ctx context.Context, load ledger.Load) (stored.Condition, error) {
		return rows.Examine(ctx, output, load)
	}
	return Examiner{d, examine}, err
}

// Losses examines loads of one object that ended ok, in order of generation.
func (e Examiner) Losses(ctx context.Context, loads ledger.Loads) (losses []Loss, expired int, err error) {
	var lost ledger.Loads
	for _, load := range loads {
		switch condition, err := e.examine(ctx, load); {
		case err != nil:
			return nil, 0, err
		case condition == stored.Expired:
			expired++
		case condition == stored.Lost:
			lost = append(lost, load)
		}
	}
	if lost == nil {
		return nil, expired, nil
	}
	// The ledger is read after the stream, because a load may have been replaced and purged meanwhile.
	fresh, err := e.deployment.ledger.Onward(ctx, lost[0])
	for _, load := range fresh.Current() {
		if !load.Purged && slices.ContainsFunc(lost, func(l ledger.Load) bool { return l.ID == load.ID }) {
			losses = append(losses, e.deployment.lossOf(load, fresh.Last().Generation))
		}
	}
	return losses, expired, err
}

func (d Deployment) lossOf(load ledger.Load, lastGeneration int) Loss {
	repair := d.EventFor(load)
	repair.Replay = &event.Replay{After: lastGeneration, Feed: load.Feed}
	return Loss{
		Source: load.Source(), Version: repair.Version, Feed: load.Feed, Load: load.ID, Generation: load.Generation, Rows: load.Report.Rows,
		Repair: repair,
	}
}

// EventFor names a load's own content where its feed keeps each version. Elsewhere it stands for the latest.
func (d Deployment) EventFor(load ledger.Load) event.Object {
	named := event.Object{Bucket: load.Bucket, Key: load.Key}
	if feed, err := d.cfg.Feed(load.Feed); err == nil && feed.KeepsVersions() {
		named.ETag, named.Version = load.ETag, load.Version
	}
	return named
}
