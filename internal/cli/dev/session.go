package dev

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/service"
)

const lookEvery = 100 * time.Millisecond

type session struct {
	Options
	cfg    config.Config
	client jet.Client
	folder *folder

	lastBatch, lastLetter uint64
	loads, rows, failed   int64
	ignored, unclaimed    int64 // files
}

func (s *session) run(ctx context.Context) error {
	if !s.Once {
		s.note("Watching for files. Batches are on %s, subject %s.>; press Ctrl-C to stop.", s.cfg.NATS.URL, s.cfg.Output.Prefix)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	group, running := errgroup.WithContext(running)
	group.Go(func() error {
		return service.Run(running, s.cfg, slog.New(slog.NewTextHandler(s.Notes, &slog.HandlerOptions{Level: slog.LevelError})))
	})
	group.Go(func() error {
		defer stop()
		return s.watch(running)
	})
	err := group.Wait()
	if ctx.Err() != nil && !s.Once { // an interrupt is the usual end of watching
		return nil
	}
	return err
}

func (s *session) watch(ctx context.Context) error {
	for {
		keys, unsettled, err := s.folder.arrivals()
		if err != nil {
			return err
		}
		for _, key := range keys {
			if err := s.announce(ctx, key); err != nil {
				return err
			}
		}
		backlog, err := topology.Backlog(ctx, s.client.JS, s.cfg.Events.Stream, s.cfg.Events.Consumer)
		if err != nil {
			return err
		}
		if err := s.show(ctx); err != nil {
			return err
		}
		if s.Once && !unsettled && backlog == 0 {
			return s.conclude()
		}
		if err := retry.Sleep(ctx, lookEvery); err != nil {
			return err
		}
	}
}

func (s *session) announce(ctx context.Context, key string) error {
	if why := s.cfg.Events.WhyIgnored(key); why != "" {
		s.ignored++
		s.note("%s: %s", wire.Source(bucket, key), why)
		return nil
	}
	body, err := json.Marshal(event.Object{Bucket: bucket, Key: key})
	if err != nil {
		return err
	}
	subject := strings.ReplaceAll(s.cfg.Events.Subject, ">", bucket)
	_, err = s.client.Publish(ctx, s.cfg.Events.Stream, &nats.Msg{Subject: subject, Data: body})
	return err
}

func (s *session) conclude() error {
	s.note("%s with %s came back from the stream.", count(s.loads, "file"), count(s.rows, "row"))
	if s.ignored > 0 {
		s.note("%s ignored.", count(s.ignored, "file"))
	}
	var faults []string
	if s.failed > 0 {
		faults = append(faults, count(s.failed, "file")+" failed")
	}
	if s.unclaimed > 0 {
		faults = append(faults, count(s.unclaimed, "file")+" had tables that no feed takes")
	}
	if faults == nil {
		return nil
	}
	return errors.New(strings.Join(faults, ", and "))
}
