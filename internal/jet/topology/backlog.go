package topology

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"
)

// Backlog counts a consumer's events that are waiting, running or due for a retry.
func Backlog(ctx context.Context, js jetstream.JetStream, stream, name string) (int, error) {
	consumer, err := js.Consumer(ctx, stream, name)
	if err != nil {
		return 0, err
	}
	return Unsettled(consumer.CachedInfo()), nil
}

// Unsettled is Backlog for a consumer that has been looked up.
func Unsettled(consumer *jetstream.ConsumerInfo) int {
	return int(consumer.NumPending) + consumer.NumAckPending
}
