//go:build !nofence

package sink

import (
	"context"

	"github.com/nats-io/nats.go"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet"
)

// store has one message in flight per attempt, so a later one from the same attempt can only be this one.
func (o *Output) store(ctx context.Context, msg *nats.Msg, after uint64) (uint64, error) {
	return o.client.Append(ctx, o.stream, msg, after, func(last jet.Message) bool {
		return last.Header.Get(wire.HeaderAttempt) == msg.Header.Get(wire.HeaderAttempt)
	})
}
