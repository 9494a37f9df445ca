package load

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"arrowfeed/internal/config"
)

// errNoRoom tells a load to give back all that it holds, and to ask again.
var errNoRoom = errors.New("the load needs more memory than is free")

// budget shares memory among loads.
//
// They are admitted in order of arrival, and those that need more go before those that have not begun.
// A load may wait for more while it holds some only if all that wait can still be served once the others
// have ended, so nothing waits for ever. Small files have a lane of their own past all that.
// A feed's only load passes those that are no larger, and may start in the room for growth.
type budget struct {
	// Loads are admitted up to admitted, and may grow up to most. One that holds most is alone.
	admitted, most, lane int64
	// backfill is the part of admitted that backfills may start with, so that live events find room.
	backfill     *semaphore.Weighted
	backfillMost int64
	heap         *heap

	mu             sync.Mutex
	held, laneHeld int64
	loads          int
	byFeed         map[string]int
	queue, growing []*wish
}

// share is what one load holds. The budget's lock guards it.
type share struct {
	bytes  int64
	inLane bool
}

// wish is a share that waits to become so many bytes.
type wish struct {
	share       *share
	bytes       int64
	small, only bool
	granted     chan struct{}
}

func newBudget(memory config.Memory) *budget {
	backfillMost := memory.ForLoads() * 3 / 4
	return &budget{
		admitted: memory.ForLoads(), most: memory.ForGrownLoads(), lane: memory.ForSmallLoads(),
		backfill: semaphore.NewWeighted(backfillMost), backfillMost: backfillMost,
		heap: &heap{memory: memory}, byFeed: map[string]int{},
	}
}

// enter counts a load until it leaves, and returns how many there are, and whether it is its feed's only one.
func (b *budget) enter(feed string) (loads int, only bool, leave func()) {
	add := func(count int) (int, bool) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.loads += count
		b.byFeed[feed] += count
		return b.loads, b.byFeed[feed] == 1
	}
	loads, only = add(1)
	return loads, only, func() { add(-1) }
}

// admit waits until an empty share is as large as a demand. It must be released even if that fails.
func (b *budget) admit(ctx context.Context, s *share, d demand) error {
	w := &wish{share: s, bytes: min(d.bytes, b.most), small: d.small, only: d.only && !d.small, granted: make(chan struct{})}
	b.mu.Lock()
	place := len(b.queue)
	for w.only && place > 0 && !b.queue[place-1].only && b.queue[place-1].bytes <= w.bytes {
		place--
	}
	b.queue = slices.Insert(b.queue, place, w)
	return b.await(ctx, w)
}

// grow makes a share so many bytes, or fails with errNoRoom if waiting for that is not safe.
func (b *budget) grow(ctx context.Context, s *share, bytes int64) error {
	w := &wish{share: s, bytes: min(bytes, b.most), granted: make(chan struct{})}
	b.mu.Lock()
	b.growing = append(b.growing, w)
	if !b.mayGrow(w) && (s.inLane || !b.canServeGrowing()) {
		b.growing = b.growing[:len(b.growing)-1]
		b.mu.Unlock()
		return errNoRoom
	}
	return b.await(ctx, w)
}

// await is given the lock, and frees it.
func (b *budget) await(ctx context.Context, w *wish) error {
	b.serve()
	b.mu.Unlock()
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	isOwn := func(other *wish) bool { return other == w }
	b.queue = slices.DeleteFunc(b.queue, isOwn)
	b.growing = slices.DeleteFunc(b.growing, isOwn)
	b.serve()
	return ctx.Err()
}

func (b *budget) release(s *share) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.resize(s, 0)
	b.serve()
}

func (b *budget) resize(s *share, bytes int64) {
	if s.inLane {
		b.laneHeld += bytes - s.bytes
	} else {
		b.held += bytes - s.bytes
	}
	s.bytes = bytes
}

func (b *budget) mayGrow(w *wish) bool {
	if w.share.inLane {
		return b.laneHeld+w.bytes-w.share.bytes <= b.lane
	}
	return b.held+w.bytes-w.share.bytes <= b.most
}

func (b *budget) canServeGrowing() bool {
	var held, mostWanted int64
	for _, w := range b.growing {
		held += w.share.bytes
		mostWanted = max(mostWanted, w.bytes-w.share.bytes)
	}
	return held+mostWanted <= b.most
}

// serve grants the wishes that can be.
func (b *budget) serve() {
	b.growing = slices.DeleteFunc(b.growing, func(w *wish) bool { return b.mayGrow(w) && b.grant(w) })
	blocked := len(b.growing) > 0
	b.queue = slices.DeleteFunc(b.queue, func(w *wish) bool {
		limit := b.admitted
		if w.only {
			limit = b.most
		}
		blocked = blocked || b.held > 0 && b.held+w.bytes > limit
		w.share.inLane = blocked && w.small && b.laneHeld+w.bytes <= b.lane
		return (!blocked || w.share.inLane) && b.grant(w)
	})
}

func (b *budget) grant(w *wish) bool {
	b.resize(w.share, w.bytes)
	close(w.granted)
	return true
}
