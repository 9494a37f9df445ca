// Package dev runs a real worker over a folder, with an embedded JetStream
// server and an S3 endpoint on loopback, and shows what reaches the stream.
package dev

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/embedded"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/service"
)

//go:embed samples samples.yaml
var bundled embed.FS

const lookEvery = 100 * time.Millisecond

// Options say what to load and how to show it.
type Options struct {
	Dir    string // "" for the bundled samples
	Config string // a file to take parsers and feeds from, or ""
	Once   bool
	Port   int // of the NATS server; 0 for a free one
	Format string
	Rows   int64 // to show of each load; 0 for all
	// Out takes the rows, and Notes all else.
	Out, Notes io.Writer
}

// Run loads the folder's files as they arrive until ctx ends or, with Once, until all are done.
func Run(ctx context.Context, o Options) (err error) {
	files, cfg, err := o.inputs()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "arrowfeed-dev-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	jetStream, stopJetStream, err := embedded.Start(dir, &server.Options{Port: o.Port})
	if err != nil {
		return err
	}
	defer stopJetStream()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	folder := newFolder(files)
	s3 := &http.Server{Handler: folder, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = s3.Serve(listener) }() // the worker says so if it stops
	defer func() { err = errors.Join(err, s3.Close()) }()
	cfg.NATS.URL, cfg.S3.Endpoint = jetStream.ClientURL(), "http://"+listener.Addr().String()

	client, err := topology.Connect(ctx, cfg.NATS, retry.Brief())
	if err != nil {
		return err
	}
	defer client.JS.Conn().Close()
	if _, err := topology.Ensure(ctx, client, cfg); err != nil {
		return err
	}
	s := &session{Options: o, cfg: cfg, client: client, folder: folder}
	return s.run(ctx)
}

// inputs takes only what shapes rows from a configuration, so that dev never reaches the services that it names.
func (o Options) inputs() (files fs.FS, cfg config.Config, err error) {
	cfg = config.Default()
	cfg.S3.Buckets, cfg.S3.PathStyle, cfg.S3.Anonymous, cfg.S3.Region = []string{bucket}, true, true, "us-east-1"
	cfg.HTTP.Addr, cfg.ShutdownGrace, cfg.Events.RetryFor = "", 0, 0
	given := cfg
	if o.Dir == "" {
		definitions, _ := bundled.ReadFile("samples.yaml") // both are embedded
		files, _ = fs.Sub(bundled, "samples")
		given, err = config.Parse(cfg, "samples.yaml", definitions)
	} else {
		files = os.DirFS(o.Dir)
		if _, err := os.ReadDir(o.Dir); err != nil {
			return nil, cfg, fmt.Errorf("%w; give a folder, or use `worker parse` for one file", err)
		}
	}
	if o.Config != "" {
		given, err = config.LoadOver(cfg, o.Config)
	}
	cfg.Feeds, cfg.Events.Ignore, cfg.Output.Compression = given.Feeds, given.Events.Ignore, given.Output.Compression
	for i := range cfg.Feeds {
		cfg.Feeds[i].Bucket = ""
	}
	return files, cfg, err
}

type session struct {
	Options
	cfg    config.Config
	client jet.Client
	folder *folder

	lastBatch, lastLetter uint64
	loads, rows, failed   int64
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
	if err := group.Wait(); ctx.Err() == nil || s.Once {
		return err
	}
	return nil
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
	body, err := json.Marshal(event.Object{Bucket: bucket, Key: key})
	if err == nil {
		_, err = s.client.Publish(ctx, s.cfg.Events.Stream, &nats.Msg{Subject: strings.ReplaceAll(s.cfg.Events.Subject, ">", bucket), Data: body})
	}
	return err
}

func (s *session) conclude() error {
	s.note("%s with %s came back from the stream.", count(s.loads, "file"), count(s.rows, "row"))
	if s.failed > 0 {
		return fmt.Errorf("%s failed", count(s.failed, "file"))
	}
	return nil
}
