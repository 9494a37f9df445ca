package topology

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/retry"
)

// Consumers are the durable consumers that all workers share.
type Consumers struct{ Live, Backfill jetstream.Consumer }

// Ensure creates the streams and consumers that are missing, and checks the
// others without altering them. Workers may call it at the same time.
func Ensure(ctx context.Context, client jet.Client, cfg config.Config) (Consumers, error) {
	s := survey{client: client, create: true}
	return s.run(ctx, cfg)
}

// Inspect checks what exists, and names what Ensure would create.
func Inspect(ctx context.Context, client jet.Client, cfg config.Config) (missing []string, err error) {
	s := survey{client: client}
	_, err = s.run(ctx, cfg)
	return s.missing, err
}

type survey struct {
	client  jet.Client
	create  bool
	missing []string
}

func (s *survey) run(ctx context.Context, cfg config.Config) (consumers Consumers, err error) {
	if err := checkServer(s.client.JS.Conn().ConnectedServerVersion()); err != nil {
		return consumers, err
	}
	for _, wanted := range streams(cfg) {
		err = errors.Join(err, s.stream(ctx, wanted))
	}
	if err != nil {
		return consumers, err
	}
	if consumers.Live, err = s.consumer(ctx, cfg.Events.Stream, consumerConfig(cfg, cfg.Events.Subject)); err != nil {
		return consumers, err
	}
	consumers.Backfill, err = s.consumer(ctx, cfg.Events.BackfillStream(), consumerConfig(cfg, ""))
	return consumers, err
}

func checkServer(version string) error {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	tooOld := major < 2 || major == 2 && minor < 11
	if err == nil && tooOld {
		return fmt.Errorf("the NATS server is version %s, which lets racing writes past the fence; upgrade it to 2.11 or newer", version)
	}
	return nil
}

func (s *survey) stream(ctx context.Context, wanted stream) error {
	what := "the stream " + wanted.create.Name
	return s.client.Do(ctx, "set up "+what, func(ctx context.Context) error {
		found, err := s.client.JS.Stream(ctx, wanted.create.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			if !s.create {
				s.missing = append(s.missing, what)
				return nil
			}
			found, err = s.client.JS.CreateStream(ctx, wanted.create)
		}
		if err != nil {
			return explain(what, err)
		}
		return refuse(what, wanted.faults(found.CachedInfo().Config))
	})
}

func (s *survey) consumer(ctx context.Context, stream string, wanted jetstream.ConsumerConfig) (found jetstream.Consumer, err error) {
	what := fmt.Sprintf("the consumer %s of %s", wanted.Durable, stream)
	err = s.client.Do(ctx, "set up "+what, func(ctx context.Context) error {
		found, err = s.client.JS.Consumer(ctx, stream, wanted.Durable)
		if errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
			if !s.create {
				s.missing = append(s.missing, what)
				return nil
			}
			found, err = s.client.JS.CreateConsumer(ctx, stream, wanted)
		}
		if errors.Is(err, jetstream.ErrNotPullConsumer) {
			return refuse(what, faults{"it is a push consumer; use a pull consumer"})
		}
		if err != nil {
			return explain(what, err)
		}
		return refuse(what, consumerFaults(found.CachedInfo().Config))
	})
	return found, err
}

func refuse(what string, reasons faults) error {
	if len(reasons) == 0 {
		return nil
	}
	return retry.Final(fmt.Errorf("%s cannot be used:\n  %s", what, strings.Join(reasons, "\n  ")))
}

const (
	codeNoPeers     jetstream.ErrorCode = 10005 // the cluster is still forming
	codeUnclustered jetstream.ErrorCode = 10074 // replicas were asked of a single server
)

// explain tells requests that the server will never grant from those that it cannot grant yet.
func explain(what string, err error) error {
	refusal, answered := errors.AsType[*jetstream.APIError](err)
	switch {
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Errorf("%w; enable JetStream on the server and for the account", err)
	case !answered, refusal.ErrorCode == codeNoPeers, errors.Is(err, jetstream.ErrStreamNameAlreadyInUse), errors.Is(err, jetstream.ErrConsumerExists):
		return err
	case refusal.Code == http.StatusBadRequest, refusal.ErrorCode == codeUnclustered:
		return retry.Final(fmt.Errorf("cannot create %s: %w; check replicas, and the names and subjects under events, output and dead_letters", what, err))
	}
	return err
}
