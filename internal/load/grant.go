package load

import (
	"context"
	"sync"
	"sync/atomic"

	"arrowfeed/internal/parse/allowance"
)

// checkEvery is how much a load may take between looks at the real heap.
const checkEvery = 512 << 10

// grant is one stay of a load in the budget, and its parser's allowance.
//
// Estimates decide which loads run together. Only the real heap decides that a file does not fit alone.
type grant struct {
	ctx     context.Context
	cancel  context.CancelFunc
	budget  *budget
	threads int
	// backfill is what it holds of that part of the budget.
	backfill int64
	used     atomic.Int64

	mu        sync.Mutex // held while it waits for more
	share     share
	reserved  int64
	unchecked int64
	// wanted is what to ask for next time, once it has been refused.
	wanted int64
}

// reserve waits for room to begin with.
func (b *budget) reserve(ctx context.Context, d demand, backfill bool) (*grant, error) {
	g := &grant{budget: b, threads: d.threads, reserved: min(d.bytes, b.most)}
	if backfill {
		g.backfill = min(d.bytes, b.backfillMost)
		if err := b.backfill.Acquire(ctx, g.backfill); err != nil {
			return nil, err
		}
	}
	g.ctx, g.cancel = context.WithCancel(ctx)
	g.used.Store(d.fixed)
	if err := b.admit(ctx, &g.share, d); err != nil {
		g.end()
		return nil, err
	}
	return g, nil
}

// end gives everything back, and returns what the load wanted if it was refused. It may be called again.
func (g *grant) end() (wanted int64) {
	g.cancel()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.budget.release(&g.share)
	if g.backfill > 0 {
		g.budget.backfill.Release(g.backfill)
	}
	g.reserved, g.backfill = 0, 0
	return g.wanted
}

// Take implements allowance.Source.
func (g *grant) Take(bytes int64) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.cover(g.used.Load() + bytes); err != nil {
		return err
	}
	g.unchecked += bytes
	if g.unchecked >= checkEvery {
		g.unchecked = 0
		if err := g.checkHeap(bytes); err != nil {
			return err
		}
	}
	g.used.Add(bytes)
	return nil
}

// Give implements allowance.Source. The load keeps its share, since it is likely to need as much again.
func (g *grant) Give(bytes int64) { g.used.Add(-bytes) }

// Total implements allowance.Source.
func (g *grant) Total() int64 { return int64(g.budget.heap.memory.Size) }

func (g *grant) isAlone() bool { return g.reserved == g.budget.most }

// cover makes the load's share at least so many bytes, or all there is.
func (g *grant) cover(bytes int64) error {
	if bytes <= g.reserved || g.isAlone() {
		return nil
	}
	if err := g.ctx.Err(); err != nil {
		return err
	}
	bytes = min(bytes+bytes/16, g.budget.most)
	if err := g.budget.grow(g.ctx, &g.share, bytes); err != nil {
		g.wanted = bytes + bytes/2
		return err
	}
	g.reserved = bytes
	return nil
}

func (g *grant) checkHeap(bytes int64) error {
	heap := g.budget.heap
	excess := heap.makeWay(bytes)
	if excess > 0 && !g.isAlone() {
		if err := g.cover(g.budget.most); err != nil {
			return err
		}
		excess = heap.makeWay(bytes)
	}
	switch {
	case excess <= 0:
		return nil
	case g.used.Load()+bytes <= g.budget.most: // something else fills the heap, and the file is not to blame
		return nil
	case g.threads > 1: // one thread holds fewer blocks
		g.wanted = g.budget.most
		return errNoRoom
	}
	return &allowance.Exceeded{Total: g.Total(), Needed: g.Total() + excess}
}
