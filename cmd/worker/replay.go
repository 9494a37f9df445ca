package main

import (
	"cmp"
	"context"
	"errors"

	"arrowfeed/internal/cli/describe"
	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/load"
	"arrowfeed/internal/ops"
)

type replayCommand struct {
	configFlag
	jsonFlag
	Pattern string `arg:"" optional:"" help:"Keys or s3:// addresses, with * and ** as wildcards."`
	Feed    string `placeholder:"NAME" help:"Only the objects of one feed."`
	Failed  bool   `help:"Only the objects with a dead letter that has not been put right."`
	Force   bool   `help:"Also the objects that have been replayed with today's settings. With one key in full: load it even if it was refused as an overwrite."`
	Dismiss bool   `help:"With --failed: delete the dead letters, and load nothing."`
	DryRun  bool   `help:"Say what would be done, and do nothing."`
}

func (c replayCommand) Validate() error {
	switch {
	case c.Dismiss && !c.Failed:
		return errors.New("--dismiss needs --failed")
	case c.Pattern == "" && c.Feed == "" && !c.Failed:
		return errors.New("say what to replay: --failed, --feed NAME, or a pattern such as 'weirs/2026/**'")
	}
	return nil
}

func (c replayCommand) Run(ctx context.Context) error {
	return c.connected(ctx, func(cfg config.Config, client jet.Client) error {
		filter, err := newFilter(cfg, c.Feed, c.Pattern)
		if err != nil {
			return err
		}
		if c.Dismiss {
			letters, err := ops.New(cfg, client).Dismiss(ctx, filter, c.DryRun)
			if err != nil {
				return err
			}
			return show(c.jsonFlag, letters, c.describeDismissed)
		}
		results, err := ops.New(cfg, client).Replay(ctx, ops.ReplayRequest{
			Filter: filter, OnlyFailed: c.Failed, Force: c.Force, DryRun: c.DryRun, Fingerprint: load.Fingerprint,
		})
		if err != nil {
			return err
		}
		return show(c.jsonFlag, results, c.describe)
	})
}

// tense words what was done, or what a dry run would have done.
func tense(dryRun bool, done string) string {
	if dryRun {
		return "would be " + done
	}
	return done
}

func (c replayCommand) describeDismissed(p *render.Page, letters []deadletter.Letter) {
	describe.Letters(p, letters)
	p.Line("%d %s.", len(letters), tense(c.DryRun, "deleted"))
}

func (c replayCommand) describe(p *render.Page, results []ops.Replayed) {
	if len(results) == 0 {
		p.Line("Nothing matches. Objects that no worker has seen are for `worker backfill`.")
		return
	}
	p.Row("SOURCE", "FEED", "RESULT")
	queued := 0
	for _, result := range results {
		outcome := "skipped: " + result.Skipped
		if result.Queued {
			queued++
			outcome = tense(c.DryRun, "queued")
		}
		p.Row(cmp.Or(result.Source, "-"), cmp.Or(result.Feed, "-"), outcome)
	}
	p.Line("%d of %d %s.", queued, len(results), tense(c.DryRun, "queued"))
}
