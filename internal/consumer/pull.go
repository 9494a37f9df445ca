package consumer

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/retry"
)

const (
	// longPull is short because a pull that went to a dead leader is only noticed when it expires.
	longPull = 500 * time.Millisecond
	// livePoll is how often live events are looked for by a worker that is too busy to wait for them.
	livePoll = 25 * time.Millisecond
	// offerEvery is how often a worker with waiting events looks for an idle one.
	offerEvery = 500 * time.Millisecond
	quietFor   = 200 * time.Millisecond
)

// source is a consumer that is pulled from by name, so one that is deleted and made again serves as before.
type source struct {
	jetstream.Consumer
	origin   *origin
	backfill bool
}

func (c *Consumer) source(consumer jetstream.Consumer, backfill bool) source {
	return source{consumer, newOrigin(c.Client.JS, consumer.CachedInfo().Stream), backfill}
}

// room is what may be pulled now.
type room struct{ spare, ahead, backfill, waiting int }

func (c *Consumer) room() room {
	c.mu.Lock()
	defer c.mu.Unlock()
	return room{c.queue.spare(), c.queue.ahead(), c.queue.backfillRoom(), c.queue.waiting()}
}

// pull fills the free slots once. It waits for live events only when backfill has no backlog.
func (c *Consumer) pull(ctx context.Context, backlog bool) (stillBacklog bool, err error) {
	free := c.room()
	if free.spare == 0 {
		return backlog, c.lookAhead(ctx, free)
	}
	got, err := c.fetch(ctx, c.live, free.spare, !backlog)
	if err != nil || got == free.spare || ctx.Err() != nil {
		return backlog, err
	}
	free = c.room()
	if free.backfill <= 0 {
		c.awaitSlot(ctx, time.After(livePoll))
		return backlog, nil
	}
	got, err = c.fetch(ctx, c.backfill, free.backfill, false)
	return got > 0, err
}

// lookAhead never leaves a pull waiting at the server, because that is how an idle worker is recognised.
func (c *Consumer) lookAhead(ctx context.Context, free room) error {
	if free.waiting == 0 && free.ahead == 0 {
		c.awaitSlot(ctx, nil)
		return nil
	}
	if free.waiting > 0 && time.Since(c.offered) >= offerEvery {
		c.offer(ctx)
	}
	if free.ahead > 0 && time.Now().After(c.quietUntil) {
		if got, err := c.fetch(ctx, c.live, free.ahead, false); err != nil || got == free.ahead {
			return err
		}
	}
	if free.waiting >= c.Slots { // freed slots are filled without a pull
		return retry.Sleep(ctx, livePoll)
	}
	c.awaitSlot(ctx, time.After(livePoll))
	return nil
}

// offer hands back half of the waiting events, if another worker has nothing to do.
func (c *Consumer) offer(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	live := c.live.CachedInfo()
	now, err := c.Client.JS.Consumer(ctx, live.Stream, live.Name)
	if err == nil && now.CachedInfo().NumWaiting > 0 {
		c.handBack(2)
		c.quietUntil = time.Now().Add(quietFor)
	}
	c.offered = time.Now()
}

func (c *Consumer) awaitSlot(ctx context.Context, timeout <-chan time.Time) {
	select {
	case <-c.freed:
	case <-timeout:
	case <-ctx.Done():
	}
}

// fetch sees its pull through even when ctx ends, so that no event is delivered to nobody.
func (c *Consumer) fetch(ctx context.Context, from source, most int, wait bool) (got int, err error) {
	if !c.Client.JS.Conn().IsConnected() {
		return 0, fmt.Errorf("the connection to NATS is %s", c.Client.JS.Conn().Status())
	}
	most = jet.WithinBatch(from, most)
	var batch jetstream.MessageBatch
	if wait {
		batch, err = from.Fetch(most, jetstream.FetchMaxWait(longPull))
	} else {
		batch, err = from.FetchNoWait(most)
	}
	if err != nil {
		return 0, err
	}
	for msg := range batch.Messages() {
		got++
		c.take(ctx, msg, from)
	}
	if err := batch.Error(); err != nil {
		const cure = "if the consumer %s of %s was deleted, pulling goes on once a worker that may create streams has made it again"
		return got, fmt.Errorf("%w; "+cure, err, from.CachedInfo().Name, from.CachedInfo().Stream)
	}
	return got, nil
}
