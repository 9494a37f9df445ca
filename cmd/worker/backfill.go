package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"arrowfeed/internal/cli/program"
	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ops"
	"arrowfeed/internal/retry"
)

type backfillCommand struct {
	configFlag
	jsonFlag
	Prefix string        `arg:"" help:"s3://bucket/prefix"`
	Every  time.Duration `placeholder:"5m" help:"Keep doing so at this interval, and wait out outages."`
	DryRun bool          `help:"Count what would be queued, and queue nothing."`
}

func (c backfillCommand) Run(ctx context.Context) error {
	passes := func(cfg config.Config, client jet.Client) error { return c.passes(ctx, cfg, client) }
	if c.Every <= 0 {
		return c.connected(ctx, passes)
	}
	lasting := func(cfg config.Config) *retry.Waiter { return &retry.Waiter{Log: program.Logger(cfg.Log)} }
	err := c.connectedWith(ctx, lasting, passes)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (c backfillCommand) passes(ctx context.Context, cfg config.Config, client jet.Client) error {
	backfill, err := ops.New(cfg, client).Backfill(ctx, c.Prefix, c.DryRun)
	if err != nil {
		return err
	}
	for {
		tally, err := backfill.Pass(ctx, showProgress())
		if err != nil {
			return err
		}
		if err := show(c.jsonFlag, tally, c.describe); err != nil {
			return err
		}
		if c.Every <= 0 {
			return nil
		}
		if err := retry.Sleep(ctx, c.Every); err != nil {
			return err
		}
	}
}

func showProgress() func(ops.Tally) {
	shown := time.Now()
	return func(tally ops.Tally) {
		if time.Since(shown) >= 2*time.Second {
			shown = time.Now()
			fmt.Fprintf(os.Stderr, "listed %d, queued %d so far\n", tally.Listed, tally.Queued)
		}
	}
}

func (c backfillCommand) describe(p *render.Page, t ops.Tally) {
	p.Line("%d listed: %d %s, %d already in the ledger, %d already in the queue, %d ignored, %d that no feed takes.",
		t.Listed, t.Queued, tense(c.DryRun, "queued"), t.Known, t.Pending, t.Ignored, t.Unrouted)
}
