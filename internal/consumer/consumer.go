// Package consumer pulls events, keeps them alive while they are handled, and settles them.
//
// Slots are shared evenly among feeds and buckets, and between fresh events and
// redeliveries. All come in one line, so a worker whose slots are full pulls
// further events to find those with a better claim, and hands them back when
// another worker is idle. With one feed, one bucket and no redeliveries, it
// pulls only as many as it has free slots for. Backfill events get only the
// slots that live events leave, and never all of them.
package consumer

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/load"
)

// Consumer runs the events of one worker.
type Consumer struct {
	Client  jet.Client
	Sources topology.Consumers
	Slots   int
	// Config tells which feeds an event is for.
	Config config.Config
	// Grace is how long running events may go on once Run's context has ended.
	Grace  time.Duration
	Handle func(context.Context, load.Delivery) load.Result
	// Outcomes counts deliveries by outcome.
	Outcomes *prometheus.CounterVec

	live, backfill source
	tasks          chan *task
	freed          chan struct{}
	// offered is when other workers were last looked for, and quietUntil leaves them time to take what they were handed.
	offered, quietUntil time.Time

	mu    sync.Mutex
	queue *queue
}

// heldShare is the part of `memory` that waiting events may take: one in so many bytes.
const heldShare = 8

// Run handles events until ctx ends. Then it finishes what it can within Grace, and hands the rest back.
func (c *Consumer) Run(ctx context.Context) {
	for outcome := load.Ignored; outcome <= load.Fenced; outcome++ {
		c.Outcomes.WithLabelValues(outcome.String())
	}
	ackWait := min(c.Sources.Live.CachedInfo().Config.AckWait, c.Sources.Backfill.CachedInfo().Config.AckWait)
	c.queue = newQueue(c.Slots, hasSeveralLanes(c.Config), int(c.Config.Memory.Size/heldShare), ackWait)
	c.live = c.source(c.Sources.Live, false)
	c.backfill = c.source(c.Sources.Backfill, true)
	c.tasks = make(chan *task, c.Slots)
	c.freed = make(chan struct{}, 1)
	work, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(c.Grace, stopWork) })
	defer forget()
	go c.keepAlive(work, ackWait)
	var slots sync.WaitGroup
	for range c.Slots {
		slots.Go(func() { c.serve(work, ctx) })
	}

	backlog := true
	for ctx.Err() == nil {
		// It fails only when ctx ends.
		_ = c.Client.Waiter.Retry(ctx, "pull events", func() (err error) {
			backlog, err = c.pull(ctx, backlog)
			return err
		})
	}
	c.handBack(1)
	close(c.tasks)
	slots.Wait()
	_ = c.Client.JS.Conn().FlushTimeout(time.Second) // what is lost is delivered again after ack_wait
}

func hasSeveralLanes(cfg config.Config) bool { return len(cfg.Feeds) > 1 || len(cfg.S3.Buckets) > 1 }

// laneOf goes by an event's first object and that object's first feed.
func (c *Consumer) laneOf(d load.Delivery) laneKey {
	if d.Backfill {
		return laneKey{backfill: true}
	}
	key := laneKey{again: d.Count > 1}
	if !hasSeveralLanes(c.Config) {
		return key
	}
	objects, _ := event.Parse(d.Body) // Handle reports what is malformed
	if len(objects) == 0 {
		return key
	}
	if feed, err := c.Config.Route(objects[0].Bucket, objects[0].Key); err == nil {
		key.feed = feed.Name
		key.bucket = objects[0].Bucket
	}
	return key
}

func (c *Consumer) take(ctx context.Context, msg jetstream.Msg, from source) {
	meta, err := msg.Metadata()
	if err != nil {
		return // not from JetStream, so there is nothing to settle
	}
	// A stream that is made again uses its sequence numbers again, but not its times.
	name := fmt.Sprintf("%s:%d@%d", meta.Stream, meta.Sequence.Stream, meta.Timestamp.UnixMicro())
	delivery := load.Delivery{Event: name, Body: msg.Data(), Published: meta.Timestamp, Count: int(meta.NumDelivered), Backfill: from.backfill}
	t := &task{delivery: delivery, lane: c.laneOf(delivery), msg: msg, receipt: from.origin.receive(meta.Timestamp)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue.add(t)
	c.fillSlots(ctx)
}

// fillSlots needs the lock.
func (c *Consumer) fillSlots(pulling context.Context) {
	for pulling.Err() == nil {
		next := c.queue.next()
		if next == nil {
			return
		}
		c.tasks <- next
	}
}

// serve outlives its tasks, because growing a new stack costs a small file a tenth of its time.
func (c *Consumer) serve(work, pulling context.Context) {
	for t := range c.tasks {
		result := c.Handle(work, t.delivery)
		current := t.receipt.current()
		c.vacate(pulling, t)
		c.Outcomes.WithLabelValues(result.Outcome.String()).Inc()
		if current {
			settle(t.msg, result)
		}
	}
}

func (c *Consumer) vacate(pulling context.Context, t *task) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue.finish(t)
	c.fillSlots(pulling)
	select {
	case c.freed <- struct{}{}:
	default:
	}
}

// settle does not wait for the server. If an answer is lost, the event comes
// back after ack_wait, and the ledger says that it is done.
func settle(msg jetstream.Msg, result load.Result) {
	switch result.Outcome {
	case load.Fenced:
	case load.Deferred, load.HandedBack:
		_ = msg.NakWithDelay(result.Delay)
	default:
		_ = msg.Ack()
	}
}

// handBack returns one in so many of the waiting events to the server.
func (c *Consumer) handBack(oneIn int) {
	c.mu.Lock()
	shed := c.queue.shed(oneIn)
	c.mu.Unlock()
	for _, t := range shed {
		if t.receipt.current() {
			_ = t.msg.Nak() // if this is lost, ack_wait does the same
		}
	}
}

// keepAlive leaves out the waiting events every other time, since they can be many.
func (c *Consumer) keepAlive(ctx context.Context, ackWait time.Duration) {
	ticker := time.NewTicker(ackWait / 4)
	defer ticker.Stop()
	for all := true; ; all = !all {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, msg := range c.toKeepAlive(all) {
			_ = msg.InProgress() // the next tick tries again
		}
	}
}

// toKeepAlive lists the running events first.
func (c *Consumer) toKeepAlive(all bool) []jetstream.Msg {
	c.mu.Lock()
	defer c.mu.Unlock()
	var running, waiting []jetstream.Msg
	for _, t := range c.queue.held {
		switch {
		case t.receipt.outlived():
		case t.running:
			running = append(running, t.msg)
		case all:
			waiting = append(waiting, t.msg)
		}
	}
	return append(running, waiting...)
}
