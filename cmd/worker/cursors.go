package main

import (
	"context"

	"arrowfeed/internal/cli/describe"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ops"
)

type cursorsCommand struct {
	configFlag
	jsonFlag
	Feed   string `placeholder:"NAME" help:"Only this feed's cursors."`
	Reset  string `placeholder:"CURSOR" xor:"change" help:"Take a cursor back to the start, so that its next read gives every current row."`
	Delete string `placeholder:"CURSOR" xor:"change" help:"Remove a cursor."`
}

func (c cursorsCommand) Run(ctx context.Context) error {
	return c.connected(ctx, func(cfg config.Config, client jet.Client) error {
		deployment := ops.New(cfg, client)
		var err error
		switch {
		case c.Reset != "":
			err = deployment.ResetCursor(ctx, c.Reset, c.Feed)
		case c.Delete != "":
			err = deployment.DeleteCursor(ctx, c.Delete, c.Feed)
		default: // a cursor can outlive its feed, and must then still be removable
			err = knownFeed(cfg, c.Feed)
		}
		if err != nil {
			return err
		}
		cursors, err := deployment.Cursors(ctx, c.Feed)
		if err != nil {
			return err
		}
		return show(c.jsonFlag, cursors, describe.Cursors)
	})
}
