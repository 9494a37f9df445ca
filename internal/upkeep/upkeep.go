// Package upkeep has the chores that a worker does beside its loads.
package upkeep

import (
	"context"
	"log/slog"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
)

// Run does the chores until ctx ends.
func Run(ctx context.Context, client jet.Client, cfg config.Config, log *slog.Logger) {
	if cfg.Output.KeepReplaced > 0 {
		Sweep(ctx, client, cfg.Output, log)
	}
}
