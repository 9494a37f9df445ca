package upkeep

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
)

// Sweep purges loads that failed or were replaced more than output.keep_replaced ago.
// Every worker does so; purging twice does no harm.
func Sweep(ctx context.Context, client jet.Client, cfg config.Output, log *slog.Logger) {
	// A patience of its own keeps a failing sweep from making the worker unready.
	client.Waiter = retry.Brief()
	every := min(max(cfg.KeepReplaced/4, time.Second), time.Hour)
	for retry.Sleep(ctx, every) == nil {
		if err := sweepOnce(ctx, client, cfg, log); err != nil && ctx.Err() == nil {
			log.Warn("cannot purge replaced loads; will try again", "error", err)
		}
	}
}

func sweepOnce(ctx context.Context, client jet.Client, cfg config.Output, log *slog.Logger) error {
	stream, err := client.Stream(ctx, cfg.Stream)
	if err != nil {
		return err
	}
	records := ledger.New(client, cfg.Stream)
	index, err := records.Index(ctx, "")
	if err != nil {
		return err
	}
	for _, loads := range index.Objects {
		for _, load := range loads.Outdated(time.Now().Add(-cfg.KeepReplaced)) {
			err := client.Do(ctx, "purge a load", func(ctx context.Context) error {
				return stream.Purge(ctx, jetstream.WithPurgeSubject(load.Subject))
			})
			if err == nil {
				_, err = records.Amend(ctx, load, func(l *ledger.Load) bool {
					l.Purged = true
					return true
				})
			}
			if err != nil && !errors.Is(err, jet.ErrConflict) {
				return err
			}
			log.Info("purged a load", "feed", load.Feed, "source", load.Source(), "load", load.ID, "generation", load.Generation)
		}
	}
	return nil
}
