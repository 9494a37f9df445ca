// Package upkeep has the chores that a worker does beside its loads. Every worker does them; doing one twice does no harm.
package upkeep

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ops"
	"arrowfeed/internal/retry"
)

// indexEvery is about how far behind the index may be. A command reads the rest itself.
const indexEvery = 30 * time.Second

// Run does the chores until ctx ends.
func Run(ctx context.Context, client jet.Client, cfg config.Config, log *slog.Logger) {
	// A patience of their own keeps failing chores from making the worker unready.
	client.Waiter = retry.Brief()
	var chores sync.WaitGroup
	defer chores.Wait()
	chores.Go(func() {
		repeat(ctx, indexEvery, log, "bring the ledger's index up to date", (&indexer{client: client, cfg: cfg}).index)
	})
	if keep := cfg.Output.KeepReplaced; keep > 0 {
		repeat(ctx, min(max(keep/4, time.Second), time.Hour), log, "purge replaced loads", newPurger(client, cfg.Output, log).purge)
	}
}

// repeat varies its pauses, so that one worker has done a chore before the next looks.
func repeat(ctx context.Context, every time.Duration, log *slog.Logger, task string, chore func(context.Context) error) {
	for retry.Sleep(ctx, every/2+rand.N(every/2)) == nil {
		if err := chore(ctx); err != nil && ctx.Err() == nil {
			log.Warn("cannot "+task+"; will try again", "error", err)
		}
	}
}

// indexer does what it is permitted to.
type indexer struct {
	client jet.Client
	cfg    config.Config

	probed, readsLetters bool
}

func (x *indexer) index(ctx context.Context) error {
	if err := x.probe(ctx); err != nil {
		return err
	}
	if _, err := ledger.New(x.client, x.cfg.Output.Stream).Summary(ctx); err != nil || !x.readsLetters {
		return err
	}
	return ops.New(x.cfg, x.client).IndexLetters(ctx)
}

func (x *indexer) probe(ctx context.Context) error {
	if x.probed {
		return nil
	}
	const api = jetstream.DefaultAPIPrefix
	letters, records := x.cfg.DeadLetters.Stream, ledger.Stream(x.cfg.Output.Stream)
	reading := topology.Permitted(ctx, x.cfg.NATS, api+"STREAM.MSG.GET."+letters)
	scanning := topology.Permitted(ctx, x.cfg.NATS, api+"CONSUMER.CREATE."+letters+".>", api+"CONSUMER.CREATE."+records+".>")
	for _, err := range []error{reading, scanning} {
		if err != nil && !errors.Is(err, topology.ErrDenied) {
			return err
		}
	}
	x.probed, x.readsLetters = true, reading == nil
	x.client.NoConsumers = scanning != nil
	return nil
}
