package object

import (
	"hash/maphash"
	"sync"
	"time"
)

// This file tells a bad object from an outage of its bucket. It sends nothing and reads no clock.

const (
	mostSuspects = 1 << 15
	// mostPerFailure is the time that one failure can stand for. In a longer silence, another worker may have loaded the object.
	mostPerFailure = 2 * time.Minute
	forgetAfter    = time.Hour
)

// health is what a worker has seen of the buckets in which something has failed.
type health struct {
	// watch starts probing a bucket, which lasts until probed says that it is over.
	watch func(*bucket)
	seed  maphash.Seed

	mu       sync.Mutex
	buckets  map[string]*bucket
	suspects map[uint64]suspect
}

type bucket struct {
	// failed leaves out objects that are known to fail alone, since those are no sign of an outage.
	served, failed time.Time
	// down is why the bucket answers no request at all, and lastDown is when that was last seen.
	down     error
	lastDown time.Time
	// wanted is the object that failed, or was turned away, at that time.
	wanted Ref
	// judged is set while the bucket is watched, and closed once down can be relied on.
	judged chan struct{}
}

// suspect is an object that has failed since it was last served.
type suspect struct {
	first, last time.Time
	// since is its first failure after another object was served. Those before may have been an outage's.
	since    time.Time
	failures int // after since
}

func newHealth(watch func(*bucket)) *health {
	return &health{watch: watch, seed: maphash.MakeSeed(), buckets: map[string]*bucket{}, suspects: map[uint64]suspect{}}
}

// id leaves out the version, which only some requests for an object name.
func (h *health) id(ref Ref) uint64 {
	return maphash.Comparable(h.seed, [2]string{ref.Bucket, ref.Key})
}

func (h *health) served(ref Ref, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if b := h.buckets[ref.Bucket]; b != nil {
		b.served = now
		b.down = nil
		delete(h.suspects, h.id(ref))
	}
}

// failed returns how long the object has kept failing while others of its bucket were served.
func (h *health) failed(ref Ref, now time.Time) (alone time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.buckets[ref.Bucket]
	if b == nil {
		b = &bucket{}
		h.buckets[ref.Bucket] = b
	}
	s := h.suspects[h.id(ref)].failedAgain(b, now)
	h.remember(h.id(ref), s)
	if s.since.IsZero() {
		b.failed = now
		b.wanted = ref
	}
	if b.judged == nil {
		b.judged = make(chan struct{})
		h.watch(b)
	}
	return min(max(b.served.Sub(s.since), 0), time.Duration(s.failures)*mostPerFailure)
}

func (s suspect) failedAgain(b *bucket, now time.Time) suspect {
	excused := b.down != nil || b.lastDown.After(s.first)
	switch {
	case excused, now.Sub(s.last) > forgetAfter:
		s = suspect{first: now}
	case !s.since.IsZero():
		s.failures++
	case b.served.After(s.first):
		s.since = now
	}
	s.last = now
	return s
}

// remember forgets another suspect if there is no room, which only puts off that one's dead letter.
func (h *health) remember(id uint64, s suspect) {
	delete(h.suspects, id)
	for other := range h.suspects {
		if len(h.suspects) < mostSuspects {
			break
		}
		delete(h.suspects, other)
	}
	h.suspects[id] = s
}

// standing says whether an object has failed before, and when the state of its bucket will be known: nil if it is.
func (h *health) standing(ref Ref) (suspected bool, judged <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.buckets[ref.Bucket]
	if b == nil {
		return false, nil
	}
	_, suspected = h.suspects[h.id(ref)]
	return suspected, b.judged
}

// turnAway returns why the object's bucket is down, if it is.
func (h *health) turnAway(ref Ref, now time.Time) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.buckets[ref.Bucket]
	if b.down != nil {
		b.failed = now
		b.wanted = ref
	}
	return b.down
}

// judge records whether a bucket answers at all.
func (h *health) judge(b *bucket, down error, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b.down = down
	if down != nil {
		b.lastDown = now
	}
	select {
	case <-b.judged:
	default:
		close(b.judged)
	}
}

func (h *health) lastWanted(b *bucket) Ref {
	h.mu.Lock()
	defer h.mu.Unlock()
	return b.wanted
}

// probed ends a watch when an object has been served, or when nothing has been wanted of the bucket for long.
func (h *health) probed(b *bucket, answered bool, now time.Time) (over bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	recovered := b.down == nil && b.served.After(b.failed)
	over = answered || recovered || now.Sub(b.failed) > mostPerFailure
	if over {
		b.down = nil
		b.judged = nil
	}
	return over
}
