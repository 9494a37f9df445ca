package main

import (
	"context"
	"strings"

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
		return answer(c.jsonFlag, found, describeSchema)
	})
}

func describeSchema(p *page, found ops.FeedSchema) {
	if len(found.Columns) == 0 {
		p.line("The feed %s has no columns; the next file sets them.", found.Feed)
	} else {
		p.row("COLUMN", "TYPE", "UNIT")
	}
	for _, column := range found.Columns {
		kind := column.TypeName()
		if column.Open {
			kind += " (until a file proves a type)"
		}
		p.row(column.Name, kind, column.Unit)
	}
	if len(found.History) > 0 {
		p.row()
		p.row("VERSION", "TIME", "FILE", "CHANGES")
	}
	for _, change := range found.History {
		p.row(change.Version, stamp(change.Time), change.Source, strings.Join(change.Changes, "; "))
	}
}
