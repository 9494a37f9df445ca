// Package ops answers an operator's questions from the ledger and the streams, and queues work for the workers.
package ops

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go"

	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

// Deployment is a set of workers, as its configuration and NATS show it.
type Deployment struct {
	cfg    config.Config
	client jet.Client
	ledger *ledger.Ledger
	dead   deadletter.Box
}

// New returns the deployment of a configuration. It sends nothing.
func New(cfg config.Config, client jet.Client) Deployment {
	return Deployment{
		cfg:    cfg,
		client: client,
		ledger: ledger.New(client, cfg.Output.Stream),
		dead:   deadletter.Box{Client: client, Stream: cfg.DeadLetters.Stream, Prefix: cfg.DeadLetters.Prefix},
	}
}

// enqueue puts an event behind the live ones, unless the same is still queued or running.
func (d Deployment) enqueue(ctx context.Context, feed string, object event.Object) (queued bool, err error) {
	body, err := json.Marshal(object)
	if err != nil {
		return false, err
	}
	msg := nats.NewMsg(d.cfg.Events.BackfillPrefix() + "." + feed + "." + ledger.Digest(string(body)))
	msg.Data = body
	_, err = d.client.Append(ctx, d.cfg.Events.BackfillStream(), msg, 0, func(jet.Message) bool { return false })
	if errors.Is(err, jet.ErrConflict) {
		return false, nil
	}
	return err == nil, err
}
