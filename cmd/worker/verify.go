package main

import (
	"context"
	"errors"

	"arrowfeed/internal/cli/describe"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ops"
)

type verifyCommand struct {
	configFlag
	jsonFlag
	Feed   string `placeholder:"NAME" help:"Only the loads of one feed."`
	Repair bool   `help:"Queue their objects to be loaded again, and create the output stream if it is missing."`
}

func (c verifyCommand) Run(ctx context.Context) error {
	return c.connected(ctx, func(cfg config.Config, client jet.Client) error {
		if err := knownFeed(cfg, c.Feed); err != nil {
			return err
		}
		name := func(loss ops.Loss) error { return show(c.jsonFlag, loss, describe.Loss) }
		total, err := ops.New(cfg, client).Verify(ctx, c.Feed, c.Repair, name)
		if err == nil && !c.JSON {
			err = show(c.jsonFlag, total, describe.Verified)
		}
		if err == nil && total.Lost > 0 && !c.Repair {
			return errors.New("rows are missing from the stream; `worker verify --repair` loads them again")
		}
		return err
	})
}
