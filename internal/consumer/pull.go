package consumer

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// longPull is short because a pull that went to a dead leader is only noticed when it expires.
	longPull = 500 * time.Millisecond
	// livePoll is how often live events are looked for while backfill holds all the slots that it may.
	livePoll = 25 * time.Millisecond
)

// pull fills the free slots once. It waits for live events only when backfill has no backlog.
func (c *Consumer) pull(ctx context.Context, backlog bool) (stillBacklog bool, err error) {
	live, _ := c.free()
	if live == 0 {
		c.awaitSlot(ctx, nil)
		return backlog, nil
	}
	got, err := c.fetch(ctx, c.Sources.Live, live, !backlog)
	if err != nil || got == live || ctx.Err() != nil {
		return backlog, err
	}
	_, room := c.free()
	if room == 0 {
		c.awaitSlot(ctx, time.After(livePoll))
		return backlog, nil
	}
	got, err = c.fetch(ctx, c.Sources.Backfill, room, false)
	return got > 0, err
}

func (c *Consumer) awaitSlot(ctx context.Context, timeout <-chan time.Time) {
	select {
	case <-c.freed:
	case <-timeout:
	case <-ctx.Done():
	}
}

// fetch sees its pull through even when ctx ends, so that no event is delivered to nobody.
func (c *Consumer) fetch(ctx context.Context, source jetstream.Consumer, most int, wait bool) (got int, err error) {
	if !c.Client.JS.Conn().IsConnected() {
		return 0, fmt.Errorf("the connection to NATS is %s", c.Client.JS.Conn().Status())
	}
	var batch jetstream.MessageBatch
	if wait {
		batch, err = source.Fetch(most, jetstream.FetchMaxWait(longPull))
	} else {
		batch, err = source.FetchNoWait(most)
	}
	if err != nil {
		return 0, err
	}
	for msg := range batch.Messages() {
		got++
		if ctx.Err() != nil {
			_ = msg.Nak() // if this is lost, ack_wait does the same
		} else {
			c.start(msg, source == c.Sources.Backfill)
		}
	}
	if err := batch.Error(); err != nil {
		return got, fmt.Errorf("%w; if the consumer %s was deleted, restart a worker to create it", err, source.CachedInfo().Name)
	}
	return got, nil
}
