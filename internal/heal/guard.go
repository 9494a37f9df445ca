package heal

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
)

// guard keeps a worker from acting on a claim that a new ledger has granted, at no cost in requests:
// revisions only grow, so a low one shows that the ledger is another, or has gone back.
type guard struct {
	jetstream.JetStream
	client jet.Client
	output config.Output
	stream string // the ledger's

	highest atomic.Uint64
	mu      sync.Mutex
	// doubted holds from a low revision until the ledger has been found to belong to the output stream.
	doubted atomic.Bool
}

func (g *guard) PublishMsg(ctx context.Context, msg *nats.Msg, options ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	// No row or further claim is written while there is doubt.
	if g.doubted.Load() {
		if err := g.admit(ctx, 0, false); err != nil {
			return nil, err
		}
	}
	known := g.highest.Load()
	ack, err := g.JetStream.PublishMsg(ctx, msg, options...)
	if err != nil || ack.Stream != g.stream {
		return ack, err
	}
	return ack, g.admit(ctx, ack.Sequence, ack.Sequence <= known)
}

// admit takes note of a revision of the ledger, unless that cannot be trusted.
func (g *guard) admit(ctx context.Context, revision uint64, suspect bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !suspect && !g.doubted.Load() {
		g.highest.Store(max(revision, g.highest.Load()))
		return nil
	}
	g.doubted.Store(true)
	if err := topology.CheckPair(ctx, g.client, g.output); err != nil {
		return err
	}
	g.doubted.Store(false)
	g.highest.Store(revision)
	return nil
}
