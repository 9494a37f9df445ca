package readings

import (
	"cmp"
)

const (
	oldestFirst = "oldest_first"
	newestFirst = "newest_first"
	// A repeat is looked for among so many of a series' last timestamps, within so many rows.
	searched, remembered = 128, 1 << 13
)

// instant is a time to the microsecond, which is all that order and repeats go by.
type instant = int64

// series follows the timestamps of one instrument, or of one of its variables.
type series struct {
	last, step      instant
	least, greatest instant
	count, entry    int // entry is its last in the history, from 1
	// fold is the rows in a repeated hour that wait for later ones to show which pass they are of.
	fold *fold
}

// history is the last timestamps of all series, each with a link to the one before it in its own.
type history struct {
	ring  []historyEntry
	count int
}

type historyEntry struct {
	at       instant
	previous int
}

func (h *history) has(entry int, t instant) bool {
	for range searched {
		if entry == 0 || entry <= h.count-remembered {
			break
		}
		e := h.ring[(entry-1)%remembered]
		if e.at == t {
			return true
		}
		entry = e.previous
	}
	return false
}

// follow takes a series' next timestamp. It reports whether that is a repeat, and the sign of the step to it.
func (h *history) follow(s *series, t instant) (repeat bool, direction int) {
	switch {
	case s.count == 0:
		s.least, s.greatest = t, t
	case t > s.greatest:
		s.step = t - s.last
		s.greatest = t
		direction = 1
	default:
		s.step = t - s.last
		direction = cmp.Compare(t, s.last)
		repeat = t == s.last || t >= s.least && h.has(s.entry, t)
		s.least = min(s.least, t)
	}
	if h.count < remembered {
		h.ring = append(h.ring, historyEntry{})
	}
	h.ring[uint(h.count)%remembered] = historyEntry{t, s.entry}
	h.count++
	s.last = t
	s.entry = h.count
	s.count++
	return repeat, direction
}
