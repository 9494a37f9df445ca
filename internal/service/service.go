// Package service wires a worker together.
package service

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer"
	"arrowfeed/internal/consumer/sqs"
	"arrowfeed/internal/heal"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/load"
	"arrowfeed/internal/metrics"
	"arrowfeed/internal/object"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/upkeep"
)

// Run runs a worker until ctx ends and its loads are finished or handed back.
// It waits for NATS and S3, and fails only on what waiting cannot cure.
func Run(ctx context.Context, cfg config.Config, log *slog.Logger) error {
	err := run(ctx, cfg, log)
	if ctx.Err() != nil {
		log.Info("stopped")
		return nil
	}
	return err
}

func run(ctx context.Context, cfg config.Config, log *slog.Logger) error {
	waiter := &retry.Waiter{Log: log}
	measured := metrics.New()
	measured.Gauge("outages", "Kinds of request that are being retried because a service is down or full.", nil,
		func() float64 { return float64(len(waiter.Waiting())) })
	store, err := object.NewStore(ctx, cfg.S3.Store(), waiter, cfg.Memory.ForReadAhead())
	if err != nil {
		return err
	}
	watch := heal.New(cfg, measured, log)
	probes := &probes{watch: watch, stopping: ctx.Done(), waiter: waiter, store: store, bucket: cfg.S3.Buckets[0]}
	stopServing, err := metrics.Serve(cfg.HTTP.Addr, measured.Registry, probes.ready, log)
	if err != nil {
		return err
	}
	defer stopServing()

	client, err := topology.Connect(ctx, cfg.NATS, waiter)
	if err != nil {
		return err
	}
	defer client.JS.Conn().Close()
	sources, err := watch.SetUp(ctx, client)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	client = watch.Guard(client)
	loader, err := load.New(ctx, cfg, client, store, measured, log)
	if err != nil {
		return err
	}
	exportBacklog(measured, client.JS, "live", sources.Live)
	exportBacklog(measured, client.JS, "backfill", sources.Backfill)

	var background sync.WaitGroup
	if cfg.Events.SQS.QueueURL != "" {
		queue, err := sqs.Open(ctx, cfg)
		if err != nil {
			return err
		}
		bridge := sqs.Bridge{Queue: queue, Client: client, Events: cfg.Events, Log: log, Messages: measured.SQSMessages}
		background.Go(func() { bridge.Run(ctx) })
	}
	background.Go(func() { upkeep.Run(ctx, client, cfg, log) })
	var fatal error
	background.Go(func() {
		if fatal = watch.Run(ctx); fatal != nil {
			client.JS.Conn().Close() // running loads get no grace
			stop()
		}
	})
	probes.conn.Store(client.JS.Conn())
	log.Info("ready", "events", cfg.Events.Subject, "output", cfg.Output.Prefix+".>", "concurrency", cfg.Concurrency, "memory", int64(cfg.Memory.Size))
	forget := context.AfterFunc(ctx, func() { log.Info("stopping", "grace", cfg.ShutdownGrace.String()) })
	defer forget()
	events := consumer.Consumer{
		Client: client, Config: cfg, Sources: sources, Slots: cfg.Concurrency, Grace: cfg.ShutdownGrace, Handle: loader.Handle, Outcomes: measured.Events,
	}
	events.Run(ctx)
	background.Wait()
	return fatal
}

func exportBacklog(measured *metrics.Metrics, js jetstream.JetStream, queue string, source jetstream.Consumer) {
	stream, name := source.CachedInfo().Stream, source.CachedInfo().Name
	const help = "Events that are waiting, running or due for a retry, over all workers. NaN while NATS is down."
	measured.Gauge("backlog_events", help, prometheus.Labels{"queue": queue}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		backlog, err := topology.Backlog(ctx, js, stream, name)
		if err != nil {
			return math.NaN()
		}
		return float64(backlog)
	})
}
