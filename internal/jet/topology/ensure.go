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

// Ensure creates the streams and consumers that are missing, and checks the others without altering them.
// It creates nothing if CheckPair fails, and logs any risks. Workers may call it at the same time.
func Ensure(ctx context.Context, client jet.Client, cfg config.Config) (Consumers, error) {
	s := survey{client: client, replicas: cfg.Replicas, create: true}
	consumers, err := s.run(ctx, cfg)
	if log := client.Waiter.Log; log != nil && err == nil {
		for _, risk := range s.Risks {
			log.Warn("rows are at risk", "reason", risk)
		}
	}
	return consumers, err
}

// Findings is what Inspect has to say of a deployment that workers accept.
type Findings struct {
	// Missing names what Ensure would create.
	Missing []string
	// Risks are ways in which rows could be lost.
	Risks []string
}

// Inspect checks what exists, and changes nothing.
func Inspect(ctx context.Context, client jet.Client, cfg config.Config) (Findings, error) {
	s := survey{client: client, replicas: cfg.Replicas}
	_, err := s.run(ctx, cfg)
	return s.Findings, err
}

// CreateOutput creates the output stream if it is missing, whatever the ledger holds.
func CreateOutput(ctx context.Context, client jet.Client, cfg config.Config) error {
	s := survey{client: client, replicas: cfg.Replicas, create: true}
	return s.stream(ctx, outputStream(cfg))
}

// MissingQueues names those of the consumers and the streams of events and dead letters that do not exist.
func MissingQueues(ctx context.Context, client jet.Client, cfg config.Config) ([]string, error) {
	s := survey{client: client, replicas: cfg.Replicas}
	// A stream of events cannot be missing without its consumer.
	_, err := s.consumers(ctx, cfg)
	err = errors.Join(err, s.stream(ctx, deadStream(cfg)))
	return s.Missing, err
}

// RestoreQueues creates what MissingQueues names. It asks first if it may, because a request that is not permitted goes unanswered.
func RestoreQueues(ctx context.Context, client jet.Client, cfg config.Config) error {
	s := survey{client: client, replicas: cfg.Replicas, create: true}
	s.permit = func(subject string) error { return Permitted(ctx, cfg.NATS, subject) }
	_, err := s.setUp(ctx, cfg, queues(cfg))
	return err
}

type survey struct {
	Findings
	client   jet.Client
	replicas int
	create   bool
	// permit, unless nil, is asked before anything is created.
	permit func(subject string) error
}

func (s *survey) mayCreate(request string) error {
	if s.permit == nil {
		return nil
	}
	return retry.Final(s.permit(jetstream.DefaultAPIPrefix + request))
}

func (s *survey) run(ctx context.Context, cfg config.Config) (Consumers, error) {
	conn := s.client.JS.Conn()
	risk, err := checkServer(conn.ConnectedServerVersion(), conn.ConnectedClusterName() != "", cfg.NATS)
	if err != nil {
		return Consumers{}, err
	}
	if risk != "" {
		s.Risks = append(s.Risks, risk)
	}
	// This comes first, because it explains what is wrong if JetStream is off.
	look := survey{client: s.client}
	if err := look.stream(ctx, outputStream(cfg)); err != nil {
		return Consumers{}, err
	}
	if err := CheckPair(ctx, s.client, cfg.Output); err != nil {
		return Consumers{}, err
	}
	return s.setUp(ctx, cfg, append([]stream{outputStream(cfg), ledgerStream(cfg)}, queues(cfg)...))
}

func (s *survey) setUp(ctx context.Context, cfg config.Config, all []stream) (_ Consumers, err error) {
	for _, wanted := range all {
		err = errors.Join(err, s.stream(ctx, wanted))
	}
	if err != nil {
		return Consumers{}, err
	}
	return s.consumers(ctx, cfg)
}

func (s *survey) consumers(ctx context.Context, cfg config.Config) (consumers Consumers, err error) {
	if consumers.Live, err = s.consumer(ctx, cfg.Events.Stream, consumerConfig(cfg, cfg.Events.Subject)); err != nil {
		return consumers, err
	}
	consumers.Backfill, err = s.consumer(ctx, cfg.Events.BackfillStream(), consumerConfig(cfg, ""))
	return consumers, err
}

func (s *survey) stream(ctx context.Context, wanted stream) error {
	what := "the stream " + wanted.create.Name
	return s.client.Do(ctx, "set up "+what, func(ctx context.Context) error {
		found, err := s.client.JS.Stream(ctx, wanted.create.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			if !s.create {
				s.Missing = append(s.Missing, what)
				return nil
			}
			if err := s.mayCreate("STREAM.CREATE." + wanted.create.Name); err != nil {
				return err
			}
			found, err = s.createWithinLimits(ctx, wanted)
		}
		if err != nil {
			return explain(what, err)
		}
		if found.CachedInfo().Config.Storage == jetstream.MemoryStorage {
			s.Risks = append(s.Risks, what+" is kept in memory, and is lost when its servers stop; use file storage")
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
				s.Missing = append(s.Missing, what)
				return nil
			}
			if err := s.mayCreate(strings.TrimSuffix("CONSUMER.CREATE."+stream+"."+wanted.Durable+"."+wanted.FilterSubject, ".")); err != nil {
				return err
			}
			found, err = s.client.JS.CreateConsumer(ctx, stream, wanted)
		}
		if errors.Is(err, jetstream.ErrNotPullConsumer) {
			return refuse(what, faults{"it is a push consumer; use a pull consumer"})
		}
		if err != nil {
			return explain(what, err)
		}
		if most := found.CachedInfo().Config.MaxAckPending; most > 0 {
			s.Risks = append(s.Risks, fmt.Sprintf("%s delivers nothing while %d events wait for a retry or a slot; set its max_ack_pending to -1", what, most))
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
