package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed/wire"
)

// verify decodes the output stream, and expects a subject per object with its rows or, from the relay, its bytes.
func (r *rig) verify(ctx context.Context, who contender, w workload) error {
	var want []int
	for _, o := range w.objects {
		if who == relay {
			want = append(want, len(o.content))
		} else {
			want = append(want, o.rows)
		}
	}
	stored := map[string]int{}
	err := r.eachMessage(ctx, func(message jetstream.Msg) (err error) {
		if message.Headers().Get(wire.HeaderEnd) == wire.EndFailed {
			return fmt.Errorf("a load failed: %s", message.Headers().Get(wire.HeaderReport))
		}
		count := len(message.Data())
		if who != relay {
			count, err = countArrowRows(bytes.NewReader(message.Data()))
		}
		stored[message.Subject()] += count
		return err
	})
	if err != nil {
		return err
	}
	slices.Sort(want)
	if got := slices.Sorted(maps.Values(stored)); !slices.Equal(got, want) {
		return fmt.Errorf("stored %d objects with counts from %v, want %d with counts from %v", len(got), got[:min(len(got), 5)], len(want), want[:min(len(want), 5)])
	}
	return nil
}

// eachMessage is the least that a subscriber can do.
func (r *rig) eachMessage(ctx context.Context, take func(jetstream.Msg) error) error {
	consumer, err := r.JS.OrderedConsumer(ctx, r.cfg.Output.Stream, jetstream.OrderedConsumerConfig{})
	if err != nil {
		return err
	}
	left := consumer.CachedInfo().NumPending
	messages, err := consumer.Messages(jetstream.PullMaxBytes(16 << 20))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for range left {
		message, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return err
		}
		if err := take(message); err != nil {
			return err
		}
	}
	return nil
}

func countArrowRows(stream io.Reader) (rows int, err error) {
	batches, err := ipc.NewReader(stream)
	if err != nil {
		return 0, err
	}
	defer batches.Release()
	for batches.Next() {
		rows += int(batches.Record().NumRows())
	}
	return rows, batches.Err()
}

func expectRows(got, want int) error {
	if got != want {
		return fmt.Errorf("read %d rows, want %d", got, want)
	}
	return nil
}
