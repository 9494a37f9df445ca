package main

import (
	"context"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/retry"
)

type configFlag struct {
	Config string `short:"c" required:"" placeholder:"FILE" env:"ARROWFEED_CONFIG" help:"The configuration file."`
}

// connected runs a command that needs the configuration and NATS.
func (f configFlag) connected(ctx context.Context, command func(config.Config, jet.Client) error) error {
	return f.connectedWith(ctx, func(config.Config) *retry.Waiter { return retry.Brief() }, command)
}

func (f configFlag) connectedWith(ctx context.Context, waiter func(config.Config) *retry.Waiter, command func(config.Config, jet.Client) error) error {
	cfg, err := config.Load(f.Config)
	if err != nil {
		return err
	}
	client, err := topology.Connect(ctx, cfg.NATS, waiter(cfg))
	if err != nil {
		return err
	}
	defer client.JS.Conn().Close()
	return command(cfg, client)
}

// knownFeed refuses a name that would match nothing. No name stands for all feeds.
func knownFeed(cfg config.Config, name string) (err error) {
	if name != "" {
		_, err = cfg.Feed(name)
	}
	return err
}
