package main

import (
	"context"
	"time"

	"arrowfeed/internal/cli/program"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/metrics"
	"arrowfeed/internal/ops"
	"arrowfeed/internal/retry"
)

// poll repeats a backfill until ctx ends, and waits out outages.
func (c backfillCommand) poll(ctx context.Context) error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	waiter := &retry.Waiter{Log: program.Logger(cfg.Log)}
	registry := metrics.NewRegistry()
	stopServing, err := metrics.Serve(c.Addr, registry, func(context.Context) error { return waiter.Outage() }, waiter.Log)
	if err != nil {
		return err
	}
	defer stopServing()
	if err := c.repeat(ctx, cfg, waiter, metrics.NewPoll(registry, c.Every)); ctx.Err() == nil {
		return err
	}
	return nil
}

func (c backfillCommand) repeat(ctx context.Context, cfg config.Config, waiter *retry.Waiter, measured metrics.Poll) error {
	client, err := topology.Connect(ctx, cfg.NATS, waiter)
	if err != nil {
		return err
	}
	defer client.JS.Conn().Close()
	backfill, err := c.prepare(ctx, cfg, client)
	for ; err == nil; err = retry.Sleep(ctx, c.Every) {
		began := time.Now()
		tally, err := c.pass(ctx, backfill)
		if err != nil {
			return err
		}
		measure(measured, tally, time.Since(began))
	}
	return err
}

func measure(poll metrics.Poll, t ops.Tally, took time.Duration) {
	for result, count := range map[string]int64{
		"queued": t.Queued, "known": t.Known, "pending": t.Pending, "ignored": t.Ignored, "unrouted": t.Unrouted, "refused": t.Refused, "older": t.Older,
	} {
		poll.Objects.WithLabelValues(result).Set(float64(count))
	}
	poll.Queued.Add(float64(t.Queued))
	poll.Seconds.Set(took.Seconds())
	poll.LastPass.SetToCurrentTime()
}
