package main

import (
	"context"

	"arrowfeed/internal/cli/program"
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
	return service.Run(ctx, cfg, program.Logger(cfg.Log))
}
