package readings

import (
	"cmp"
	"slices"

	"arrowfeed/internal/parse/value"
)

const (
	oldestFirst = "oldest_first"
	newestFirst = "newest_first"
	// remembered is how many of its last timestamps a series checks for repeats.
	remembered = 128
)

// instant is a time to the microsecond, which is all that order and repeats go by.
type instant = int64

// series follows the timestamps of one instrument, or of one of its variables.
type series struct {
	last, step      instant
	least, greatest instant
	count           int
	recent          []instant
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

// follow takes the next timestamp. It reports whether that is a repeat, and the sign of the step to it.
func (s *series) follow(t instant, remember bool) (repeat bool, direction int) {
	if s.count == 0 {
		s.least, s.greatest = t, t
	} else {
		s.step, direction = t-s.last, cmp.Compare(t, s.last)
		repeat = t == s.last || t >= s.least && t <= s.greatest && slices.Contains(s.recent, t)
		s.least, s.greatest = min(s.least, t), max(s.greatest, t)
	}
	if len(s.recent) == remembered {
		s.recent[uint(s.count)%remembered] = t
	} else if remember {
		s.recent = append(s.recent, t)
	}
	s.last = t
	s.count++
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
