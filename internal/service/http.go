package service

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"arrowfeed/internal/heal"
	"arrowfeed/internal/object"
	"arrowfeed/internal/retry"
)

// probes knows whether the worker could load a file now.
type probes struct {
	stopping <-chan struct{}
	waiter   *retry.Waiter
	store    *object.Store
	bucket   string
	watch    *heal.Watch
	conn     atomic.Pointer[nats.Conn] // set once the streams are in order
}

func (p *probes) ready(ctx context.Context) error {
	select {
	case <-p.stopping:
		return errors.New("stopping")
	default:
	}
	conn := p.conn.Load()
	outage := p.waiter.Outage()
	switch lost := p.watch.Fault(); {
	case lost != nil:
		return lost
	case outage != nil:
		return outage
	case conn == nil:
		return errors.New("starting")
	case !conn.IsConnected():
		return errors.New("not connected to NATS")
	}
	ctx, cancel := context.WithTimeout(ctx, 900*time.Millisecond) // within a Kubernetes probe's default timeout
	defer cancel()
	if p.store.Ping(ctx, p.bucket) != nil {
		return errors.New("cannot reach S3")
	}
	return nil
}
