package main

import (
	"context"
	"errors"
	"os"

	"arrowfeed/feed"
	"arrowfeed/internal/cli/export"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
)

// loadsAtOnce is how many loads' records are held in memory.
const loadsAtOnce = 4096

type readCommand struct {
	configFlag
	Feed         string  `placeholder:"NAME" help:"Read one feed, not all."`
	Follow       bool    `short:"f" help:"Go on with loads as they finish."`
	Format       string  `enum:"table,ndjson,arrow,parquet" default:"table" help:"One of ${enum}."`
	Output       string  `short:"o" placeholder:"FILE" help:"Write rows to this file. Default: -, standard output."`
	WithSource   bool    `help:"Add the columns _source, _generation and _row."`
	Cursor       *string `placeholder:"NAME" help:"Read only the loads that finished since the last successful run with this name. Needs --exec, a new --output file, or --at-most-once."`
	Exec         string  `placeholder:"COMMAND" help:"Give the rows to a shell command, and move the cursor only if it exits with 0."`
	AtMostOnce   bool    `help:"Move the cursor before the rows are written, so that they can go to a pipe. If that fails, they are lost."`
	Loads        string  `placeholder:"FILE" help:"Also write a JSON line for each load, with the loads that it replaces."`
	AllowExpired bool    `help:"Succeed although some loads have expired from the stream. They are still named."`
}

func (c readCommand) Validate() error {
	if c.Cursor != nil && *c.Cursor == "" { // as from a variable that is not set
		return errors.New("--cursor is empty; give it a name, or leave it out")
	}
	return nil
}

func (c readCommand) Run(ctx context.Context) error {
	options := export.Options{
		Format: c.Format, RowsPath: c.Output, LoadsPath: c.Loads, Command: c.Exec, Notices: os.Stderr,
		Follow: c.Follow, WithSource: c.WithSource, AllowExpired: c.AllowExpired, HasCursor: c.Cursor != nil, AtMostOnce: c.AtMostOnce,
	}
	if err := options.Check(); err != nil {
		return err
	}
	return c.connected(ctx, func(cfg config.Config, client jet.Client) error {
		if err := knownFeed(cfg, c.Feed); err != nil {
			return err
		}
		reader, err := feed.NewReader(ctx, client.JS.Conn(), cfg.Output.Stream)
		if err != nil {
			return err
		}
		query := feed.Query{Feed: c.Feed, KeepCursor: true, PageSize: loadsAtOnce}
		if c.Cursor != nil {
			query.Cursor = *c.Cursor
		}
		selection, err := reader.Select(ctx, query)
		if err != nil {
			return err
		}
		defer selection.Close()
		err = export.Write(ctx, selection, options)
		if c.Follow && errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	})
}
