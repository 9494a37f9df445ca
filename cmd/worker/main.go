// Command worker turns files that land in S3 into Arrow batches on JetStream.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"arrowfeed/internal/cli/render"
)

type cli struct {
	Run      runCommand      `cmd:"" help:"Run the service."`
	Dev      devCommand      `cmd:"" help:"Run the service over a folder, with nothing else installed."`
	Parse    parseCommand    `cmd:"" help:"Parse one file offline."`
	Preview  previewCommand  `cmd:"" help:"Show how the start of a file is read, and why."`
	Read     readCommand     `cmd:"" help:"Print the rows of finished loads."`
	Status   statusCommand   `cmd:"" help:"Show what has happened to each feed, or to one object."`
	Replay   replayCommand   `cmd:"" help:"Load dead letters or other objects again."`
	Verify   verifyCommand   `cmd:"" help:"Name the loads whose rows are missing from the stream, and load them again."`
	Backfill backfillCommand `cmd:"" help:"Queue the objects under a prefix that have not been loaded."`
	Schema   schemaCommand   `cmd:"" help:"Show or reset a feed's schema."`
	Check    checkCommand    `cmd:"" help:"Check a configuration."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
}

func main() {
	command := kong.Parse(&cli{},
		kong.Name("worker"),
		kong.Description("Turns files that land in S3 into typed Arrow batches on NATS JetStream."),
		kong.BindTo(untilSignal(), (*context.Context)(nil)),
		kong.ShortUsageOnError(),
		kong.Exit(func(code int) { os.Exit(min(code, 1)) }),
	)
	if err := command.Run(); err != nil {
		for line := range strings.SplitSeq("worker: "+err.Error(), "\n") {
			fmt.Fprintln(os.Stderr, render.Safe(line))
		}
		os.Exit(1)
	}
}

// untilSignal returns a context that the first SIGINT or SIGTERM cancels. The second ends the process.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(1)
	}()
	return ctx
}
