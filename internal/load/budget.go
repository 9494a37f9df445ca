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
	bytes   int64
	free    *semaphore.Weighted
	running atomic.Int64
}

func newBudget(bytes int64) *budget { return &budget{bytes: bytes, free: semaphore.NewWeighted(bytes)} }

// admit waits for room for an object. A load that must run alone takes all the room there is.
func (b *budget) admit(ctx context.Context, size int64, alone bool) (threads int, release func(), err error) {
	threads = 1
	if others := int(b.running.Add(1)); size >= threadedSize {
		threads = min(max(runtime.GOMAXPROCS(0)/others, 1), mostThreads)
	}
	cost := min(leastCost+growth*min(size, threadCost), threadCost*int64(threads), b.bytes)
	if alone {
		cost = b.bytes
	}
	if err := b.free.Acquire(ctx, cost); err != nil {
		b.running.Add(-1)
		return 0, nil, err
	}
	return threads, func() {
		b.running.Add(-1)
		b.free.Release(cost)
	}, nil
}
