package consumer

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// trustFor is too short for a stream to be deleted, made again, and filled up to the same sequence number.
	trustFor   = 250 * time.Millisecond
	askTimeout = 2 * time.Second
)

// origin notices that a stream was deleted and made again. The server goes by sequence
// numbers alone, so an answer to an event of the old stream would settle one of the new.
type origin struct {
	js      jetstream.JetStream
	stream  string
	created atomic.Int64

	mu    sync.Mutex
	asked time.Time
	err   error
}

// receipt says when an event came, and what was then known of its stream.
type receipt struct {
	origin    *origin
	created   int64
	at        time.Time
	published time.Time
}

func newOrigin(js jetstream.JetStream, stream string) *origin {
	o := &origin{js: js, stream: stream}
	_ = o.refresh() // the first late answer asks again
	return o
}

func (o *origin) receive(published time.Time) receipt {
	return receipt{origin: o, created: o.created.Load(), at: time.Now(), published: published}
}

func (o *origin) refresh() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Since(o.asked) < trustFor {
		return o.err
	}
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	stream, err := o.js.Stream(ctx, o.stream)
	if err == nil {
		o.created.Store(stream.CachedInfo().Created.UnixNano())
	}
	o.asked = time.Now()
	o.err = err
	return err
}

// current reports whether the event's stream is known to be the present one. Quick events cost no request.
func (r receipt) current() bool {
	known := time.Since(r.at) < trustFor || r.origin.refresh() == nil
	return known && !r.outlived()
}

// outlived goes by what is known. Age alone would not tell, because a mirror's events can be older than it is.
func (r receipt) outlived() bool {
	created := r.origin.created.Load()
	return created != r.created && r.published.UnixNano() < created
}
