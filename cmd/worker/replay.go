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
		deployment := ops.New(cfg, client)
		filter, err := newFilter(ctx, cfg, deployment, c.Feed, c.Pattern)
		if err != nil {
			return err
		}
		if c.Dismiss {
			letters, err := deployment.Dismiss(ctx, filter, c.DryRun)
			if err != nil {
				return err
			}
			return show(c.jsonFlag, letters, c.describeDismissed)
		}
		results := deployment.Replay(ctx, ops.ReplayRequest{
			Filter: filter, OnlyFailed: c.Failed, Force: c.Force, DryRun: c.DryRun, Fingerprint: load.Fingerprint,
		})
		tally := replayTally{dryRun: c.DryRun}
		return showEach(c.jsonFlag, results, tally.row, tally.total)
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

// replayTally describes results as they come.
type replayTally struct {
	dryRun      bool
	all, queued int
}

func (t *replayTally) row(p *render.Page, result ops.Replayed) {
	if t.all == 0 {
		p.Row("SOURCE", "FEED", "RESULT")
	}
	t.all++
	outcome := "skipped: " + result.Skipped
	if result.Queued {
		t.queued++
		outcome = tense(t.dryRun, "queued")
	}
	p.Row(cmp.Or(result.Source, "-"), cmp.Or(result.Feed, "-"), outcome)
}

func (t *replayTally) total(p *render.Page) {
	if t.all == 0 {
		p.Line("Nothing matches. Objects that no worker has seen are for `worker backfill`.")
		return
	}
	p.Line("%d of %d %s.", t.queued, t.all, tense(t.dryRun, "queued"))
}
