package main

import (
	"context"
	"os"

	"arrowfeed/internal/cli/dev"
)

type devCommand struct {
	Dir    string `arg:"" optional:"" help:"The folder to watch. The default is a few bundled samples."`
	Once   bool   `help:"Stop when the folder's files are done."`
	Config string `short:"c" placeholder:"FILE" help:"Take parsers, feeds and events.ignore from this configuration."`
	Format string `enum:"table,ndjson" default:"table" help:"One of ${enum}."`
	Rows   uint32 `default:"20" help:"How many rows of each file to show; 0 shows all."`
	Port   uint16 `help:"The port of the NATS server, for subscribers. The default is a free one."`
}

func (c devCommand) Run(ctx context.Context) error {
	notes := os.Stdout
	if c.Format != "table" {
		notes = os.Stderr
	}
	return dev.Run(ctx, dev.Options{
		Dir: c.Dir, Config: c.Config, Once: c.Once, Port: int(c.Port), Format: c.Format, Rows: int64(c.Rows), Out: os.Stdout, Notes: notes,
	})
}
