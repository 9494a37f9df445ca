package load

import (
	"context"

	"arrowfeed/internal/ledger"
)

// prepare opens the file under the load's plan, and settles the plan first if it has to change.
//
// A claim pins the feed's schema as it then was. If that already takes the
// file's sample and there is no earlier load to continue, every owner finds
// so, and nothing need be written. Otherwise no owner publishes until one has settled it.
func (a *attempt) prepare(ctx context.Context, own ownColumns) (err error) {
	if a.memory, err = a.feed.history.Version(ctx, a.load.Memory); err != nil {
		return err
	}
	if err := a.open(ctx); err != nil {
		return err
	}
	a.rows.own = own
	if err := a.refuseJunk(ctx); err != nil {
		return err
	}
	plan := a.load.Plan
	if err := a.chooseSchema(ctx, &plan); err != nil {
		return err
	}
	if a.mayHaveGrown(a.load) {
		if err := a.planGrowth(ctx, &plan); err != nil {
			return err
		}
		plan.Settled = true
	} else if plan.Continues {
		a.traceAncestry()
	}
	if plan == a.load.Plan {
		return nil
	}
	plan.Settled = true
	settled, err := a.ledger.Amend(ctx, a.load, func(l *ledger.Load) bool {
		open := l.State == ledger.Running && (!l.Settled || l.Plan == plan)
		l.Plan = plan
		return open
	})
	if err == nil {
		a.load = settled
	}
	return err
}

// rewind goes back to the file's first row.
func (a *attempt) rewind(ctx context.Context) error {
	if a.rows.rewind() {
		return nil
	}
	return a.reopen(ctx)
}

// reopen reads the file from its start again.
func (a *attempt) reopen(ctx context.Context) error {
	own := a.rows.own
	a.close()
	if err := a.open(ctx); err != nil {
		return err
	}
	a.rows.own = own
	return a.adopt(a.known)
}
