package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/term"

	"arrowfeed/internal/cli/offline"
	"arrowfeed/internal/cli/render"
)

type parseCommand struct {
	inputFlags
	Format  string `enum:"table,ndjson,arrow,parquet" default:"table" help:"One of table, ndjson, arrow (one IPC stream) or parquet."`
	Output  string `placeholder:"F" help:"Write to this file or device. Default: -, standard output."`
	Threads uint   `placeholder:"N" help:"Cores to use. Default: all."`
}

func (c parseCommand) Run(ctx context.Context) error {
	in, err := c.resolve(ctx)
	if err != nil {
		return err
	}
	in.Options.Threads = cmp.Or(int(c.Threads), runtime.GOMAXPROCS(0))
	job := offline.Job{Input: in, Format: c.Format, Output: c.Output}
	if c.showsProgress() {
		job.Progress = os.Stderr
	}
	summary, err := job.Run(ctx)
	for _, line := range render.Parts(summary.Parts) {
		fmt.Fprintln(os.Stderr, "part:", line)
	}
	for _, notice := range summary.Notices {
		fmt.Fprintln(os.Stderr, "notice:", render.Notice(notice.Level, notice.Text))
	}
	return c.blame(err)
}

// showsProgress is false when the rows go to the terminal too.
func (c parseCommand) showsProgress() bool {
	rowsOnTerminal := render.IsStandardOutput(c.Output) && term.IsTerminal(int(os.Stdout.Fd()))
	return term.IsTerminal(int(os.Stderr.Fd())) && !rowsOnTerminal
}
