package main

import (
	"context"
	"log/slog"
	"os"

	"arrowfeed/internal/config"
	"arrowfeed/internal/service"
)

type runCommand struct {
	configFlag
}

func (c runCommand) Run(ctx context.Context) error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	cfg.Memory = service.FitMemory(cfg.Memory)
	return service.Run(ctx, cfg, newLogger(cfg.Log))
}

func newLogger(cfg config.Log) *slog.Logger {
	options := &slog.HandlerOptions{Level: cfg.Level}
	if cfg.Format == "text" {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}
