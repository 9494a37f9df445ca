package jet

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/retry"
)

// Range selects messages of a stream.
type Range struct {
	Stream  string
	Subject string // may have wildcards
	After   uint64 // a sequence number
	// Through, when it is known, is the sequence number of the last message. It saves a lookup.
	Through uint64
	// Window is how many messages may be held in memory at once.
	Window int
	// Singly is how many messages are asked for one by one, before a consumer is made for the rest.
	// Making one on a key-value stream costs the server a visit to every key.
	Singly int
	// HeadersOnly has the consumer leave out the bodies.
	HeadersOnly bool
}

// Scan yields the messages of a range in order, until it has caught up with
// the stream. An error is the last thing that it yields.
func (c Client) Scan(ctx context.Context, r Range) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		for done := c.scanSingly(ctx, &r, yield); !done; {
			// Each pass goes on from the last message, so only one that gets nowhere counts as a failure.
			err := c.Waiter.Retry(ctx, "read the stream "+r.Stream, func() (err error) {
				before := r.After
				done, err = c.scanPass(ctx, &r, yield)
				r.Through = 0 // the last message may have been removed
				if r.After > before {
					return nil
				}
				return err
			})
			if err != nil {
				yield(Message{}, err)
				return
			}
		}
	}
}

func (c Client) scanSingly(ctx context.Context, r *Range, yield func(Message, error) bool) (done bool) {
	for asked := 0; asked < r.Singly || c.NoConsumers; asked++ {
		message, err := c.Next(ctx, r.Stream, r.Subject, r.After)
		if err != nil {
			yield(Message{}, err)
			return true
		}
		if message.Sequence == 0 || !yield(message, nil) {
			return true
		}
		r.After = message.Sequence
	}
	return false
}

// scanPass reads through one short-lived consumer, for as long as no delivery goes missing.
func (c Client) scanPass(ctx context.Context, r *Range, yield func(Message, error) bool) (done bool, err error) {
	const silence = 3 * time.Second
	// The consumer may land on a replica that lags, so the leader says how far there is to go.
	if r.Through == 0 {
		last, err := c.Last(ctx, r.Stream, r.Subject)
		r.Through = last.Sequence
		if err != nil || r.Through <= r.After {
			return true, retry.Final(err)
		}
	}
	var consumer jetstream.Consumer
	err = c.Do(ctx, "read the stream "+r.Stream, func(ctx context.Context) error {
		consumer, err = c.JS.CreateConsumer(ctx, r.Stream, jetstream.ConsumerConfig{
			FilterSubject: r.Subject, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: r.After + 1,
			AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute, HeadersOnly: r.HeadersOnly,
		})
		return finalIfMissing(r.Stream, err)
	})
	if err != nil {
		return false, retry.Final(err)
	}
	defer c.discard(consumer.CachedInfo())
	if consumer.CachedInfo().NumPending == 0 {
		return false, errors.New("a replica lags behind")
	}
	messages, err := consumer.Messages(jetstream.PullMaxMessages(WithinBatch(consumer, r.Window)))
	if err != nil {
		return false, err
	}
	defer messages.Stop()
	forget := context.AfterFunc(ctx, messages.Stop)
	defer forget()
	for delivery := uint64(1); ; delivery++ {
		msg, err := messages.Next(jetstream.NextMaxWait(silence))
		if err != nil {
			return false, err
		}
		meta, err := msg.Metadata()
		if err != nil {
			return false, err
		}
		if meta.Sequence.Consumer != delivery {
			return false, errors.New("a message was lost on the way")
		}
		r.After = meta.Sequence.Stream
		message := Message{Subject: msg.Subject(), Sequence: r.After, Time: meta.Timestamp, Header: msg.Headers(), Data: msg.Data()}
		caughtUp := meta.NumPending == 0 && r.After >= r.Through
		if !yield(message, nil) || caughtUp {
			return true, nil
		}
	}
}

func (c Client) discard(consumer *jetstream.ConsumerInfo) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.JS.DeleteConsumer(ctx, consumer.Stream, consumer.Name) // it expires by itself
}

// WithinBatch lowers the size of a pull to the consumer's limit, which a server may have set. A larger one is refused.
func WithinBatch(consumer jetstream.Consumer, size int) int {
	if most := consumer.CachedInfo().Config.MaxRequestBatch; most > 0 {
		return min(size, most)
	}
	return size
}
