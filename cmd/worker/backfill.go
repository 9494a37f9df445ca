package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ops"
)

type backfillCommand struct {
	configFlag
	jsonFlag
	Prefix string        `arg:"" help:"s3://bucket/prefix"`
	Every  time.Duration `placeholder:"5m" help:"Keep doing so at this interval, and wait out outages."`
	Addr   string        `placeholder:"HOST:PORT" help:"With --every: serve metrics and probes here."`
	Since  since         `placeholder:"36h" help:"Leave out objects last modified before this: a time ago, a date in UTC, or an RFC 3339 time."`
	DryRun bool          `help:"Count what would be queued, and queue nothing."`
}

func (c backfillCommand) Validate() error {
	if c.Addr != "" && c.Every <= 0 {
		return errors.New("--addr needs --every")
	}
	return nil
}

func (c backfillCommand) Run(ctx context.Context) error {
	if c.Every > 0 {
		return c.poll(ctx)
	}
	return c.connected(ctx, func(cfg config.Config, client jet.Client) error {
		backfill, err := c.prepare(ctx, cfg, client)
		if err == nil {
			_, err = c.pass(ctx, backfill)
		}
		return err
	})
}

func (c backfillCommand) prepare(ctx context.Context, cfg config.Config, client jet.Client) (*ops.Backfill, error) {
	return ops.New(cfg, client).Backfill(ctx, c.Prefix, ops.BackfillOptions{DryRun: c.DryRun, Since: c.Since.time})
}

func (c backfillCommand) pass(ctx context.Context, backfill *ops.Backfill) (ops.Tally, error) {
	tally, err := backfill.Pass(ctx, showProgress())
	if err != nil {
		return tally, err
	}
	return tally, show(c.jsonFlag, tally, c.describe)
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
	if t.Refused > 0 {
		p.Line("%d have had a dead letter, and still cannot be read.", t.Refused)
	}
	if t.Older > 0 {
		p.Line("%d are older than --since.", t.Older)
	}
}
