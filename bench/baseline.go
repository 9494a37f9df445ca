package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
)

// A pipeline publishes one object.
type pipeline func(body io.Reader, to *publisher) error

var baselines = map[contender]pipeline{stock: publishBatches, relay: publishBytes}

// baselineCommand stands in for `worker run`: the same events, concurrency and streams, with no ledger and no fence.
type baselineCommand struct {
	Name   contender `arg:"" enum:"stock,relay"`
	Config string    `required:""`
}

func (c baselineCommand) Run(ctx context.Context) error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	conn, js, err := connect(cfg.NATS.URL)
	if err != nil {
		return err
	}
	defer conn.Close()
	consumer, err := js.Consumer(ctx, cfg.Events.Stream, cfg.Events.Consumer)
	if err != nil {
		return err
	}
	events, err := consumer.Messages()
	if err != nil {
		return err
	}
	store := s3.New(s3.Options{
		BaseEndpoint: &cfg.S3.Endpoint, UsePathStyle: true, Region: cfg.S3.Region,
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, accessKey, ""),
		HTTPClient:  &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: cfg.Concurrency}},
	})
	load := func(ctx context.Context, message jetstream.Msg) error {
		var named event.Object
		if err := json.Unmarshal(message.Data(), &named); err != nil {
			return err
		}
		got, err := store.GetObject(ctx, &s3.GetObjectInput{Bucket: &named.Bucket, Key: &named.Key})
		if err != nil {
			return err
		}
		to := &publisher{js: js, subject: wire.Subject(cfg.Output.Prefix, feedName, named.Key)}
		if err := errors.Join(baselines[c.Name](got.Body, to), to.await(0), got.Body.Close()); err != nil {
			return err
		}
		return message.Ack()
	}

	loads, ctx := errgroup.WithContext(ctx)
	loads.SetLimit(cfg.Concurrency)
	for {
		message, err := events.Next(jetstream.NextContext(ctx))
		if ctx.Err() != nil {
			return loads.Wait()
		}
		if err != nil {
			return err
		}
		loads.Go(func() error { return load(ctx, message) })
	}
}

func connect(url string) (*nats.Conn, jetstream.JetStream, error) {
	conn, err := nats.Connect(url)
	if err != nil {
		return nil, nil, err
	}
	js, err := jetstream.New(conn)
	return conn, js, err
}
