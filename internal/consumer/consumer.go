// Package consumer pulls events, keeps them alive while they are handled, and settles them.
//
// It pulls only as many as it has free slots for, because an event's ack timer
// runs from the moment of delivery. Backfill events get only the slots that
// live events leave, and never all of them.
package consumer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"arrowfeed/internal/config"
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

	tasks    chan task
	freed    chan struct{}
	mu       sync.Mutex
	running  map[string]jetstream.Msg // by event
	backfill int                      // how many of running
}

// Run handles events until ctx ends. Then it finishes what it can within Grace, and hands the rest back.
func (c *Consumer) Run(ctx context.Context) {
	c.running = map[string]jetstream.Msg{}
	c.tasks = make(chan task, c.Slots)
	c.freed = make(chan struct{}, 1)
	for outcome := load.Ignored; outcome <= load.Fenced; outcome++ {
		c.Outcomes.WithLabelValues(outcome.String())
	}
	work, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(c.Grace, stopWork) })
	defer forget()
	go c.keepAlive(work)
	var slots sync.WaitGroup
	for range c.Slots {
		slots.Go(func() { c.serve(work) })
	}

	backlog := true
	for ctx.Err() == nil {
		// It fails only when ctx ends.
		_ = c.Client.Waiter.Retry(ctx, "pull events", func() (err error) {
			backlog, err = c.pull(ctx, backlog)
			return err
		})
	}
	close(c.tasks)
	slots.Wait()
	_ = c.Client.JS.Conn().FlushTimeout(time.Second) // what is lost is delivered again after ack_wait
}

func (c *Consumer) free() (live, backfill int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	live = c.Slots - len(c.running)
	backfillSlots := max(c.Slots*3/4, 1)
	return live, min(live, backfillSlots-c.backfill)
}

func (c *Consumer) start(msg jetstream.Msg, backfill bool) {
	meta, err := msg.Metadata()
	if err != nil {
		return // not from JetStream, so there is nothing to settle
	}
	delivery := load.Delivery{
		Event: fmt.Sprintf("%s:%d", meta.Stream, meta.Sequence.Stream), Body: msg.Data(),
		Published: meta.Timestamp, Count: int(meta.NumDelivered), Backfill: backfill,
	}
	if !c.occupy(delivery, msg) {
		return
	}
	c.tasks <- task{delivery, msg}
}

type task struct {
	delivery load.Delivery
	msg      jetstream.Msg
}

// serve outlives its tasks, because growing a new stack costs a small file a tenth of its time.
func (c *Consumer) serve(ctx context.Context) {
	for next := range c.tasks {
		result := c.Handle(ctx, next.delivery)
		c.vacate(next.delivery)
		c.settle(next.msg, result)
	}
}

// occupy refuses an event that is running here already. One comes back when heartbeats were lost for a while.
func (c *Consumer) occupy(d load.Delivery, msg jetstream.Msg) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running[d.Event] != nil {
		return false
	}
	c.running[d.Event] = msg
	if d.Backfill {
		c.backfill++
	}
	return true
}

func (c *Consumer) vacate(d load.Delivery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.running, d.Event)
	if d.Backfill {
		c.backfill--
	}
	select {
	case c.freed <- struct{}{}:
	default:
	}
}

// settle does not wait for the server. If an answer is lost, the event comes
// back after ack_wait, and the ledger says that it is done.
func (c *Consumer) settle(msg jetstream.Msg, result load.Result) {
	c.Outcomes.WithLabelValues(result.Outcome.String()).Inc()
	switch result.Outcome {
	case load.Fenced:
	case load.Deferred, load.HandedBack:
		_ = msg.NakWithDelay(result.Delay)
	default:
		_ = msg.Ack()
	}
}

func (c *Consumer) keepAlive(ctx context.Context) {
	ackWait := min(c.Sources.Live.CachedInfo().Config.AckWait, c.Sources.Backfill.CachedInfo().Config.AckWait)
	ticker := time.NewTicker(ackWait / 4)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		c.mu.Lock()
		running := slices.Collect(maps.Values(c.running))
		c.mu.Unlock()
		for _, msg := range running {
			_ = msg.InProgress() // the next tick tries again
		}
	}
}
