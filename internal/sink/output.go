// Package sink publishes a load as an ordered, fenced chain of messages.
//
// Each message is stored only if the one before it is still the last on the
// load's subject. Data and checkpoint are thus one write: of two workers that
// race, one stores the next rows and the other gets jet.ErrConflict.
package sink

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/apache/arrow/go/v17/arrow/ipc"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet"
)

// usualBytes caps messages however much the server allows, to keep memory flat. One large row may exceed it.
const usualBytes = 1 << 20

// Options say where and how batches are published.
type Options struct {
	Stream string
	// Compression is "lz4" or "zstd". Anything else compresses nothing.
	Compression string
}

// Output is the output stream.
type Output struct {
	client      jet.Client
	stream      string
	compression []ipc.Option
	streamLimit atomic.Int64
}

// Open looks up the stream's size limit.
func Open(ctx context.Context, client jet.Client, options Options) (*Output, error) {
	o := &Output{client: client, stream: options.Stream}
	switch options.Compression {
	case "lz4":
		o.compression = []ipc.Option{ipc.WithLZ4()}
	case "zstd":
		o.compression = []ipc.Option{ipc.WithZstd()}
	}
	return o, o.readLimit(ctx)
}

func (o *Output) readLimit(ctx context.Context) error {
	stream, err := o.client.Stream(ctx, o.stream)
	if err == nil {
		o.streamLimit.Store(int64(stream.CachedInfo().Config.MaxMsgSize))
	}
	return err
}

// limit is the most that a message may take, headers included.
func (o *Output) limit() int {
	limit := o.client.JS.Conn().MaxPayload()
	if own := o.streamLimit.Load(); own > 0 {
		limit = min(limit, own)
	}
	return int(limit)
}

// BatchBytes is the size of batch that most often makes one full message.
func (o *Output) BatchBytes() int { return min(o.limit(), usualBytes) * 7 / 8 }

// Tail is the last message of a load. The zero Tail is that of a load with none.
type Tail struct {
	wire.Envelope
	Sequence uint64
	Time     time.Time
}

// Stored is how many rows of the load are in the stream.
func (t Tail) Stored() int64 { return t.FirstRow + t.Rows }

// HasFirstRows reports whether the first message on a load's subject is still in the stream.
func (o *Output) HasFirstRows(ctx context.Context, subject string) (bool, error) {
	first, err := o.client.Next(ctx, o.stream, subject, 0)
	return first.Header.Get(wire.HeaderFirstRow) == "0", err
}

// Tail reads the last message on a load's subject.
func (o *Output) Tail(ctx context.Context, subject string) (Tail, error) {
	last, err := o.client.Last(ctx, o.stream, subject)
	if err != nil || last.Sequence == 0 {
		return Tail{}, err
	}
	envelope, err := wire.ParseEnvelope(last.Header)
	return Tail{envelope, last.Sequence, last.Time}, err
}
