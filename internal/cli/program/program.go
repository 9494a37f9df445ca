// Package program has what the programs' main functions share.
package program

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/config"
)

// Main runs the command that the arguments choose, of those that are the fields of a struct.
func Main[Commands any](name, description string, commands *Commands) {
	command := kong.Parse(commands,
		kong.Name(name),
		kong.Description(description),
		kong.BindTo(untilSignal(), (*context.Context)(nil)),
		kong.ShortUsageOnError(),
		kong.Exit(func(code int) { os.Exit(min(code, 1)) }),
	)
	if err := command.Run(); err != nil {
		for line := range strings.SplitSeq(name+": "+err.Error(), "\n") {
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

// Logger writes to standard error.
func Logger(cfg config.Log) *slog.Logger {
	options := &slog.HandlerOptions{Level: cfg.Level}
	if cfg.Format == "text" {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}
