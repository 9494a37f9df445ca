package readings

import (
	"cmp"

	"arrowfeed/internal/parse/convert/value"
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

type fold struct {
	span value.Span
	rows []foldedRow
}

type foldedRow struct {
	position       int // in the batch
	line           int64
	seconds, nanos int64 // on the local clock
}

func (r foldedRow) at(offset int64) instant { return (r.seconds-offset)*1e6 + r.nanos/1e3 }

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
		if entry = e.previous; e.at == t {
			return true
		}
	}
	return false
}

// follow takes a series' next timestamp. It reports whether that is a repeat, and the sign of the step to it.
func (h *history) follow(s *series, t instant) (repeat bool, direction int) {
	switch {
	case s.count == 0:
		s.least, s.greatest = t, t
	case t > s.greatest:
		s.step, s.greatest, direction = t-s.last, t, 1
	default:
		s.step, direction = t-s.last, cmp.Compare(t, s.last)
		repeat, s.least = t == s.last || t >= s.least && h.has(s.entry, t), min(s.least, t)
	}
	if h.count < remembered {
		h.ring = append(h.ring, historyEntry{})
	}
	h.ring[uint(h.count)%remembered] = historyEntry{t, s.entry}
	h.count++
	s.last, s.entry, s.count = t, h.count, s.count+1
	return repeat, direction
}

// passes tells which pass of the repeated hour each waiting row is of: those
// before `turn` have the offset first, and the others the offset second. next
// is the timestamp that followed them, if one did. order is 1 for oldest
// first, -1 for newest first, and 0 if it is not set.
//
// The clock must be seen to turn back once. The only other proof is for a file
// that ends in the hour, as a growing one does: its rows reached it at a steady pace.
func (s *series) passes(order int, next *instant) (turn int, first, second int64, decided bool) {
	rows, offsets := s.fold.rows, s.fold.span.Offsets
	local := func(i int) instant { return rows[i].at(0) }
	trend := 0
	for i := 1; i < len(rows); i++ {
		trend += cmp.Compare(local(i), local(i-1))
	}
	var before, after int
	if s.count > 0 {
		before = cmp.Compare(rows[0].at(offsets[0]), s.last)
	}
	if next != nil {
		after = cmp.Compare(*next, rows[0].at(offsets[0]))
	}
	direction := cmp.Or(order, before, after, cmp.Compare(trend, 0))
	if first, second = offsets[0], offsets[1]; direction < 0 {
		first, second = second, first
	}
	turns := 0
	for i := 1; i < len(rows); i++ {
		if step := cmp.Compare(local(i), local(i-1)); step == -direction || step == 0 && len(rows) == 2 {
			turn, turns = i, turns+1
		}
	}
	switch entry := rows[0].at(first) - s.last; {
	case direction == 0 || before == -direction || after == -direction:
		return 0, 0, 0, false
	case turns == 0 && next == nil && s.count > 0:
		return len(rows), first, second, s.count > 1 && entry == s.step || len(rows) > 1 && entry == local(1)-local(0)
	}
	return turn, first, second, turns == 1
}
