package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/term"

	"arrowfeed/internal/cli/offline"
)

type parseCommand struct {
	inputFlags
	Format  string `enum:"table,ndjson,arrow" default:"table" help:"One of table, ndjson or arrow (one IPC stream)."`
	Output  string `placeholder:"F" help:"Write to this file or device. Default: standard output."`
	Threads uint   `placeholder:"N" help:"Cores to use. Default: all."`
}

func (c parseCommand) Run(ctx context.Context) error {
	in, err := c.resolve(ctx)
	if err != nil {
		return err
	}
	in.options.Threads = cmp.Or(int(c.Threads), runtime.GOMAXPROCS(0))
	job := offline.Job{Source: in.Source, Options: in.options, Format: c.Format, Output: c.Output}
	if term.IsTerminal(int(os.Stderr.Fd())) && (c.Output != "" || !term.IsTerminal(int(os.Stdout.Fd()))) {
		job.Progress = os.Stderr
	}
	summary, err := job.Run(ctx)
	for _, notice := range summary.Notices {
		fmt.Fprintln(os.Stderr, "notice:", notice)
	}
	return c.blame(err)
}
