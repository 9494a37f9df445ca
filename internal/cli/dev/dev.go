// Package dev runs a real worker over a folder, with an embedded JetStream
// server and an S3 endpoint on loopback, and shows what reaches the stream.
package dev

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet/embedded"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/retry"
)

//go:embed samples samples.yaml
var bundled embed.FS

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
	cfg.NATS.URL = jetStream.ClientURL()
	cfg.S3.Endpoint = "http://" + listener.Addr().String()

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

func localConfig() config.Config {
	cfg := config.Default()
	cfg.S3.Buckets = []string{bucket}
	cfg.S3.PathStyle = true
	cfg.S3.Anonymous = true
	cfg.S3.Region = "us-east-1"
	cfg.HTTP.Addr = ""
	cfg.ShutdownGrace = 0
	cfg.Events.RetryFor = 0
	return cfg
}

// inputs takes only what shapes rows from a configuration, so that dev never reaches the services that it names.
func (o Options) inputs() (files fs.FS, cfg config.Config, err error) {
	cfg = localConfig()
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
	cfg.Feeds = given.Feeds
	cfg.Events.Ignore = given.Events.Ignore
	cfg.Events.Temporary = given.Events.Temporary
	cfg.Output.Compression = given.Output.Compression
	for i := range cfg.Feeds {
		cfg.Feeds[i].Bucket = ""
	}
	return files, cfg, err
}
