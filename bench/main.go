// Command bench times the worker beside two baselines, and prints the pipeline table. See README.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
)

type cli struct {
	Table    tableCommand    `cmd:"" default:"withargs" help:"Print the pipeline table. This is the default."`
	Baseline baselineCommand `cmd:"" hidden:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := kong.Parse(&cli{}, kong.Name("bench"), kong.BindTo(ctx, (*context.Context)(nil)))
	command.FatalIfErrorf(command.Run())
}

type tableCommand struct {
	Only     []string `enum:"large,many,small,slow,read,history,sync" default:"large,many,small,slow,read" help:"The scenarios to run, of ${enum}."`
	File     string   `type:"existingfile" help:"A comma-separated file with a header, in place of generated orders."`
	MB       int      `name:"mb" default:"200" help:"The size of the generated orders."`
	Rounds   int      `default:"5" help:"How often each is timed. The table has medians."`
	Loads    int      `default:"1000000" help:"The length of the history."`
	Postgres string   `placeholder:"URL" help:"A scratch database, for sync."`
	Worker   string   `type:"existingfile" help:"A worker binary, in place of one built from this checkout."`
}

func (c tableCommand) Validate() error {
	if c.Rounds < 1 || c.MB < 1 {
		return errors.New("--rounds and --mb must be at least 1")
	}
	return nil
}

func (c tableCommand) Run(ctx context.Context) (err error) {
	in, err := readInput(c.File, c.MB*1e6)
	if err != nil {
		return err
	}
	r, err := startRig(ctx, c.Worker)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	r.rounds = c.Rounds
	r.historyLoads = c.Loads
	r.postgres = c.Postgres

	printHeading(in, c.Rounds)
	for _, s := range scenarios {
		if !slices.Contains(c.Only, s.name) {
			continue
		}
		lines, err := s.run(ctx, r, in)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		for _, line := range lines {
			fmt.Println(line)
		}
	}
	return nil
}
