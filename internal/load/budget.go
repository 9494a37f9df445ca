package load

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// What a load is expected to need: the parser's sample and batches, and two messages.
const (
	leastCost  = 256 << 10
	threadCost = 10 << 20
	// growth allows for compression, and for indexes and columns beside the text.
	growth = 32
	// threadedSize is the size of object from which parsing on several cores pays.
	threadedSize = 8 << 20
	mostThreads  = 4
)

// budget admits loads in order of arrival while their expected memory fits.
type budget struct {
	all share
	// backfill is the part of all that backfills may hold, so that live events find room.
	backfill share
	running  atomic.Int64
}

type share struct {
	bytes int64
	free  *semaphore.Weighted
}

func newShare(bytes int64) share { return share{bytes, semaphore.NewWeighted(bytes)} }

// take waits for some bytes, or for the whole share if that is less.
func (s share) take(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(bytes, s.bytes)
	return func() { s.free.Release(bytes) }, s.free.Acquire(ctx, bytes)
}

func newBudget(bytes int64) *budget {
	return &budget{all: newShare(bytes), backfill: newShare(bytes * 3 / 4)}
}

// admit waits for room for an object. A load that must run alone takes all the room there is.
func (b *budget) admit(ctx context.Context, size int64, alone, backfill bool) (threads int, release func(), err error) {
	threads = 1
	if others := int(b.running.Add(1)); size >= threadedSize {
		threads = min(max(runtime.GOMAXPROCS(0)/others, 1), mostThreads)
	}
	cost := min(leastCost+growth*min(size, threadCost), threadCost*int64(threads))
	if alone {
		cost = b.all.bytes
	}
	shares, held := []share{b.all}, []func(){func() { b.running.Add(-1) }}
	if backfill {
		shares = []share{b.backfill, b.all}
	}
	release = func() {
		for _, giveBack := range held {
			giveBack()
		}
	}
	for _, s := range shares {
		giveBack, err := s.take(ctx, cost)
		if err != nil {
			release()
			return 0, nil, err
		}
		held = append(held, giveBack)
	}
	return threads, release, nil
}
