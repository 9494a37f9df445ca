// Package jet holds the few JetStream operations that everything else is
// built from. Each waits out outages, and each reads from the stream's leader:
// a replica's stale answer could make a worker ack a file that is not loaded.
package jet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/retry"
)

var (
	// ErrConflict means that someone else has written to the subject.
	ErrConflict = errors.New("another writer got there first")
	// ErrTooLarge means that the server or the stream refuses a message of this size.
	ErrTooLarge = errors.New("the message is larger than the server's max_payload or the stream's max_msg_size")
)

// Client is a JetStream connection that waits out outages.
type Client struct {
	JS     jetstream.JetStream
	Waiter *retry.Waiter
	// NoConsumers makes Scan ask for every message, which is slower and needs fewer permissions.
	NoConsumers bool
}

// Message is a stored message. The zero Message stands for none.
type Message struct {
	Subject  string
	Sequence uint64
	Time     time.Time
	Header   nats.Header
	Data     []byte
}

// Do retries a request. A request sent to a leader that has just died is never
// answered, so the deadline starts short, and grows for the sake of slow links.
func (c Client) Do(ctx context.Context, task string, request func(context.Context) error) error {
	const firstDeadline, longestDeadline = 2 * time.Second, 15 * time.Second
	deadline := firstDeadline
	return c.Waiter.Retry(ctx, task, func() error {
		bounded, cancel := context.WithTimeout(ctx, deadline)
		defer cancel()
		err := request(bounded)
		switch {
		case errors.Is(err, nats.ErrConnectionClosed):
			return retry.Final(err)
		case errors.Is(err, nats.ErrReconnectBufExceeded):
			return errors.New("not connected to NATS")
		case errors.Is(err, context.DeadlineExceeded):
			deadline = min(deadline+time.Second, longestDeadline)
			// A request that is not permitted also goes unanswered.
			if last := c.JS.Conn().LastError(); errors.Is(last, nats.ErrPermissionViolation) {
				return fmt.Errorf("no answer from NATS, which last said: %w; grant that permission", last)
			}
			return errors.New("no answer from NATS")
		}
		return err
	})
}

// Stream describes a stream. One that does not exist gives jetstream.ErrStreamNotFound at once.
func (c Client) Stream(ctx context.Context, name string) (stream jetstream.Stream, err error) {
	err = c.Do(ctx, "look up the stream "+name, func(ctx context.Context) error {
		stream, err = c.JS.Stream(ctx, name)
		return finalIfMissing(name, err)
	})
	return stream, err
}

func finalIfMissing(stream string, err error) error {
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return retry.Final(fmt.Errorf("%s: %w; check the configuration, or start a worker, which creates it", stream, jetstream.ErrStreamNotFound))
	}
	return err
}
