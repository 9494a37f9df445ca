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

// demand is what an object takes when it is one of so many loads on so many cores.
func demand(size int64, loads, cores int) (threads int, bytes int64) {
	threads = 1
	if size >= threadedSize {
		threads = min(max(cores/loads, 1), mostThreads)
	}
	bySize := leastCost + growth*min(size, threadCost)
	return threads, min(bySize, threadCost*int64(threads))
}

// admit waits for room for an object. A load that must run alone takes all the room there is.
func (b *budget) admit(ctx context.Context, size int64, alone, backfill bool) (threads int, release func(), err error) {
	loads := int(b.running.Add(1))
	held := []func(){func() { b.running.Add(-1) }}
	threads, cost := demand(size, loads, runtime.GOMAXPROCS(0))
	if alone {
		cost = b.all.bytes
	}
	shares := []share{b.all}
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
