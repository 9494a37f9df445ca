// Package heal notices what NATS has lost, and brings back what it safely can.
//
// Queues and consumers are made anew, and loads that a power cut took are
// queued to be loaded again. The ledger and the output stream are never made
// anew under a running worker: either without the other means lost or doubled rows.
package heal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/metrics"
	"arrowfeed/internal/retry"
)

const (
	lookEvery = 2 * time.Second
	// askAgainAfter keeps refusals from filling the servers' logs.
	askAgainAfter = time.Minute
)

// Watch looks after one worker's streams.
type Watch struct {
	cfg     config.Config
	log     *slog.Logger
	auditor *auditor
	// client gives up soon, and keeps its troubles out of the worker's readiness.
	client jet.Client
	guard  *guard

	fault atomic.Pointer[error]
	// denied is the last refusal to restore the queues, and deniedAt its time.
	denied   error
	deniedAt time.Time
}

// New returns a Watch, which is of no use before SetUp but to tell its Fault.
func New(cfg config.Config, measured *metrics.Metrics, log *slog.Logger) *Watch {
	w := &Watch{cfg: cfg, log: log, auditor: &auditor{cfg: cfg, log: log, repairs: measured.Repairs}}
	measured.Gauge("unrepaired_losses", "Lost loads and streams that this worker cannot bring back.", nil, func() float64 {
		losses := w.auditor.unrepaired.Load()
		if w.Fault() != nil {
			losses++
		}
		return float64(losses)
	})
	return w
}

// Fault says what is missing that the worker cannot load without.
func (w *Watch) Fault() error {
	if fault := w.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

func (w *Watch) setFault(fault error) {
	if fault != nil && fmt.Sprint(w.Fault()) != fault.Error() {
		w.log.Error("cannot load", "error", fault)
	}
	w.fault.Store(&fault)
}

// SetUp is topology.Ensure for a worker. It waits for a missing output stream to come back.
func (w *Watch) SetUp(ctx context.Context, client jet.Client) (topology.Consumers, error) {
	sources, err := topology.Ensure(ctx, client, w.cfg)
	for errors.Is(err, topology.ErrOutputLost) {
		w.setFault(err)
		if err = retry.Sleep(ctx, lookEvery); err == nil {
			sources, err = topology.Ensure(ctx, client, w.cfg)
		}
	}
	if err != nil {
		return sources, err
	}
	w.setFault(nil)
	w.client = jet.Client{JS: client.JS, Waiter: &retry.Waiter{Patience: 1}}
	w.auditor.connect(client.JS)
	w.guard = &guard{JetStream: client.JS, client: w.client, output: w.cfg.Output, stream: ledger.Stream(w.cfg.Output.Stream)}
	records, err := client.Stream(ctx, w.guard.stream)
	if err != nil {
		return sources, err
	}
	w.guard.highest.Store(records.CachedInfo().State.LastSeq)
	return sources, adopt(ctx, ledger.New(client, w.cfg.Output.Stream), records.CachedInfo())
}

// Guard returns a client whose writes to the ledger fail once another ledger has taken its place.
func (w *Watch) Guard(client jet.Client) jet.Client {
	client.JS = w.guard
	return client
}

// view is the ledger and the output stream as they were seen, in that order.
type view struct {
	ledger, output *jetstream.StreamInfo
	reconnects     uint64
	// era changes whenever NATS may have lost something.
	era int
}

func (v view) follows(before view) bool {
	return before.ledger != nil && v.reconnects == before.reconnects && goesOn(before.ledger, v.ledger) && goesOn(before.output, v.output)
}

func goesOn(before, after *jetstream.StreamInfo) bool {
	return after.Created.Equal(before.Created) && after.State.LastSeq >= before.State.LastSeq && leadership(after) == leadership(before)
}

func leadership(stream *jetstream.StreamInfo) string {
	if stream.Cluster == nil {
		return ""
	}
	return fmt.Sprint(stream.Cluster.Leader, stream.Cluster.LeaderSince)
}

// Run watches until ctx ends. It returns an error only if the worker must stop at once.
func (w *Watch) Run(ctx context.Context) error {
	var auditing sync.WaitGroup
	defer auditing.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	views := make(chan view, 1)
	auditing.Go(func() { w.auditor.run(ctx, views) })
	reconnected := w.client.JS.Conn().StatusChanged(nats.CONNECTED)
	defer w.client.JS.Conn().RemoveStatusListener(reconnected)

	var last view
	for {
		var err error
		if last, err = w.look(ctx, last); errors.Is(err, topology.ErrLedgerLost) {
			return err
		}
		if err == nil {
			offer(views, last)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-reconnected:
		case <-time.After(lookEvery):
		}
	}
}

// offer puts a view in place of one that the auditor has had no time for.
func offer(views chan view, latest view) {
	select {
	case <-views:
	default:
	}
	views <- latest
}

// look fails while NATS is down, which the worker's loads and pulls report.
func (w *Watch) look(ctx context.Context, last view) (view, error) {
	broken := view{era: last.era}
	now := view{era: last.era, reconnects: w.client.JS.Conn().Stats().Reconnects}
	known := w.guard.highest.Load()
	var ledgerErr, outputErr error
	now.ledger, ledgerErr = w.describe(ctx, w.guard.stream)
	now.output, outputErr = w.describe(ctx, w.cfg.Output.Stream)
	switch {
	case errors.Is(ledgerErr, jetstream.ErrStreamNotFound):
		w.setFault(topology.LedgerLost(w.cfg.Output))
	case errors.Is(outputErr, jetstream.ErrStreamNotFound):
		w.setFault(topology.OutputLost(w.cfg.Output))
	}
	if err := errors.Join(ledgerErr, outputErr); err != nil {
		return broken, err
	}
	if !now.follows(last) {
		now.era++
	}
	state := now.ledger.State
	sameStart := last.ledger != nil && now.ledger.Created.Equal(last.ledger.Created) && state.FirstSeq == last.ledger.State.FirstSeq
	if err := w.guard.admit(ctx, state.LastSeq, !sameStart || state.LastSeq < known); err != nil {
		return broken, err
	}
	w.setFault(w.restoreQueues(ctx))
	return now, nil
}

func (w *Watch) describe(ctx context.Context, name string) (*jetstream.StreamInfo, error) {
	stream, err := w.client.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	return stream.CachedInfo(), nil
}

func (w *Watch) restoreQueues(ctx context.Context) error {
	missing, _ := topology.MissingQueues(ctx, w.client, w.cfg) // the next look tries again
	if missing == nil {
		w.deniedAt = time.Time{}
		return nil
	}
	names := strings.Join(missing, " and ")
	err := w.denied
	if time.Since(w.deniedAt) > askAgainAfter {
		if err = topology.RestoreQueues(ctx, w.client, w.cfg); errors.Is(err, topology.ErrDenied) {
			w.denied, w.deniedAt = err, time.Now()
		}
	}
	if err != nil {
		return fmt.Errorf("cannot bring back %s: %w", names, err)
	}
	w.log.Warn("brought back what was deleted; `worker backfill` finds the files of any events that went with it", "missing", names)
	return nil
}
