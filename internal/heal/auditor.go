package heal

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
)

const (
	// The checkpoint moves after this many writes to the ledger, or this long, which bounds the work of an audit.
	checkpointWrites = 1000
	checkpointAge    = 5 * time.Minute

	againAfterFailure = 10 * time.Second
	// againWhileOpen is how long it takes to notice an operator's repair, or a new permission.
	againWhileOpen = time.Minute
)

// stragglers are the pauses between further audits once NATS is back. A load
// whose end message was acknowledged just before a cut is recorded only after it.
var stragglers = []time.Duration{3 * time.Second, 30 * time.Second}

// auditor decides when to audit, and moves the checkpoint while nothing disturbs NATS.
type auditor struct {
	cfg        config.Config
	log        *slog.Logger
	repairs    prometheus.Counter
	unrepaired atomic.Int64
	client     jet.Client
	ledger     *ledger.Ledger

	// from is where audits start until they have all passed, wherever other workers move the checkpoint meanwhile.
	from *ledger.Checkpoint
	// located says that from has been compared with the ledger in this era.
	located bool
	// due is the time of the next audit, if there is to be one, and pauses lead to those after it.
	due    time.Time
	pauses []time.Duration
	// movedTo is the checkpoint's revision, and movedAt when it last moved or was audited.
	movedTo uint64
	movedAt time.Time
}

func (a *auditor) connect(js jetstream.JetStream) {
	a.client = jet.Client{JS: js, Waiter: retry.Brief()}
	a.ledger = ledger.New(a.client, a.cfg.Output.Stream)
}

func (a *auditor) run(ctx context.Context, views <-chan view) {
	var previous view
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-views:
			if now.era != previous.era {
				a.beginEra(previous.era == 0)
			}
			if a.due.IsZero() {
				// The loads that had ended by the previous view have been recorded by now.
				a.advance(ctx, previous.checkpoint())
			} else if !time.Now().Before(a.due) {
				a.auditAndPlan(ctx, now)
			}
			previous = now
		}
	}
}

func (a *auditor) beginEra(first bool) {
	a.located, a.due = false, time.Now()
	if !first {
		a.pauses = stragglers
	}
}

func (a *auditor) auditAndPlan(ctx context.Context, now view) {
	open, err := a.audit(ctx, now)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		a.log.Warn("cannot look for lost rows; will try again", "error", err)
		a.due = time.Now().Add(againAfterFailure)
	case len(a.pauses) > 0:
		a.due = time.Now().Add(a.pauses[0])
		a.pauses = a.pauses[1:]
	case open > 0:
		a.due = time.Now().Add(againWhileOpen)
	default:
		a.movedTo, a.movedAt = a.from.Revision, time.Now()
		a.from, a.due = nil, time.Time{}
	}
}

func (a *auditor) advance(ctx context.Context, to ledger.Checkpoint) {
	if to.Revision < a.movedTo+checkpointWrites && time.Since(a.movedAt) < checkpointAge {
		return
	}
	if a.ledger.MoveCheckpoint(ctx, to) == nil { // otherwise the next view tries again
		a.movedTo, a.movedAt = to.Revision, time.Now()
	}
}
