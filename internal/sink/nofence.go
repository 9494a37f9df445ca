//go:build nofence

package sink

import (
	"context"

	"github.com/nats-io/nats.go"
)

// store has no fence in this build, which exists to show that the fault tests notice its absence.
func (o *Output) store(ctx context.Context, msg *nats.Msg, _ uint64) (uint64, error) {
	return o.client.Publish(ctx, o.stream, msg)
}
