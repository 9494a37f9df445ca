package load

import (
	"context"
	"slices"
	"time"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
)

// This file keeps an attempt's own record in the ledger, from which others tell a slow owner from a dead one.

// showLife renews the claim until it is stopped. A short load writes nothing.
func (a *attempt) showLife(ctx context.Context, load ledger.Load) (stop func()) {
	every := a.ackWait / 3
	ctx, cancel := context.WithCancel(ctx)
	first := time.AfterFunc(every, func() {
		var err error
		for err == nil {
			if load, err = a.note(ctx, load, func(own *ledger.Attempt) { own.Alive = time.Now().UTC() }); err == nil {
				err = retry.Sleep(ctx, every)
			}
		}
	})
	return func() {
		first.Stop()
		cancel()
	}
}

// note changes this attempt's record, while the load is running.
func (a *attempt) note(ctx context.Context, load ledger.Load, change func(*ledger.Attempt)) (ledger.Load, error) {
	return a.ledger.Amend(ctx, load, func(l *ledger.Load) bool {
		own := slices.IndexFunc(l.Attempts, func(other ledger.Attempt) bool { return other.ID == a.id })
		if l.State != ledger.Running || own < 0 {
			return false
		}
		retractDeath(l, own)
		change(&l.Attempts[own])
		return true
	})
}

// retractDeath takes back the death that was counted when another worker took over from an attempt that is alive.
func retractDeath(load *ledger.Load, alive int) {
	takenOver := alive < len(load.Attempts)-1
	if attempt := &load.Attempts[alive]; takenOver && !attempt.Excused() {
		attempt.Waited = true
		load.Deaths = max(load.Deaths-1, 0)
	}
}
