package main

import (
	"context"

	"arrowfeed/internal/cli/describe"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ops"
)

type schemaCommand struct {
	configFlag
	jsonFlag
	Feed  string `required:"" placeholder:"NAME" help:"The feed."`
	Reset bool   `help:"Empty the schema, so that the next file sets it. Replay the feed afterwards."`
}

func (c schemaCommand) Run(ctx context.Context) error {
	return c.connected(ctx, func(cfg config.Config, client jet.Client) error {
		deployment := ops.New(cfg, client)
		if c.Reset {
			if err := deployment.ResetSchema(ctx, c.Feed); err != nil {
				return err
			}
		}
		found, err := deployment.Schema(ctx, c.Feed)
		if err != nil {
			return err
		}
		return show(c.jsonFlag, found, describe.Schema)
	})
}
