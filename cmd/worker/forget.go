package main

import (
	"context"
	"errors"
	"strings"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/load"
	"arrowfeed/internal/ops"
)

type forgetCommand struct {
	configFlag
	jsonFlag
	Pattern string `arg:"" help:"An s3://bucket/key, or keys or addresses with * and ** as wildcards."`
	Yes     bool   `help:"Erase them. Without this they are only listed."`
}

func (c forgetCommand) Validate() error {
	if c.Pattern == "" { // as from a variable that is not set
		return errors.New("say what to forget: an s3://bucket/key, or a pattern")
	}
	return nil
}

func (c forgetCommand) Run(ctx context.Context) error {
	return c.connected(ctx, func(cfg config.Config, client jet.Client) error {
		deployment := ops.New(cfg, client)
		filter, err := deployment.NewFilter(ctx, "", c.Pattern)
		if err != nil {
			return err
		}
		var erase ops.Erase
		if c.Yes {
			eraser, err := load.NewEraser(ctx, cfg, client)
			if err != nil {
				return err
			}
			erase = eraser.Erase
		}
		tally := forgetTally{erased: c.Yes}
		return showEach(c.jsonFlag, deployment.Forget(ctx, filter, erase), tally.row, tally.total)
	})
}

// forgetTally describes objects as they come.
type forgetTally struct {
	erased  bool
	objects int
}

func (t *forgetTally) row(p *render.Page, object ops.Forgotten) {
	if t.objects == 0 {
		p.Row("SOURCE", "FEEDS", "LOADS", "ROWS", "DEAD LETTERS")
	}
	t.objects++
	p.Row(object.Source, strings.Join(object.Feeds, ","), object.Loads, object.Rows, object.DeadLetters)
}

func (t *forgetTally) total(p *render.Page) {
	switch {
	case t.objects == 0:
		p.Line("Nothing matches, so nothing is erased.")
	case t.erased:
		p.Line("%d erased. Tables lose their rows at their next sync, and the objects themselves are still in S3.", t.objects)
	default:
		p.Line("%d would be erased. Pass --yes to do so, which cannot be undone.", t.objects)
	}
}
