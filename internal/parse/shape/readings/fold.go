package readings

import (
	"cmp"

	"arrowfeed/internal/parse/convert/value"
)

// fold is the rows of one series in the hour that is repeated in autumn.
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

// local is a row's time on the local clock.
func (f *fold) local(i int) instant { return f.rows[i].at(0) }

// step is the sign of the local clock's step to a row from the one before it.
func (f *fold) step(i int) int { return cmp.Compare(f.local(i), f.local(i-1)) }

// trend is the sign that most steps have.
func (f *fold) trend() int {
	sum := 0
	for i := 1; i < len(f.rows); i++ {
		sum += f.step(i)
	}
	return cmp.Compare(sum, 0)
}

// turns counts the rows at which the clock turns against a direction, and returns the last.
func (f *fold) turns(direction int) (last, count int) {
	for i := 1; i < len(f.rows); i++ {
		step := f.step(i)
		hourly := step == 0 && len(f.rows) == 2
		if step == -direction || hourly {
			last = i
			count++
		}
	}
	return last, count
}

// passes says which pass of the repeated hour each row of a fold is of: those
// before turn have the offset first, and the others the offset second.
type passes struct {
	turn          int
	first, second int64
}

func (p passes) offset(i int) int64 {
	if i < p.turn {
		return p.first
	}
	return p.second
}

// passes decides a series' waiting rows, if it can. next is the timestamp that followed
// them, if one did. order is 1 for oldest first, -1 for newest first, and 0 if it is not set.
//
// The clock must be seen to turn back once. The only other proof is for a file
// that ends in the hour, as a growing one does: its rows reached it at a steady pace.
func (s *series) passes(order int, next *instant) (p passes, decided bool) {
	p.first, p.second = s.fold.span.Offsets[0], s.fold.span.Offsets[1]
	start := s.fold.rows[0].at(p.first)
	var before, after int // the signs of the steps into the hour and out of it
	if s.count > 0 {
		before = cmp.Compare(start, s.last)
	}
	if next != nil {
		after = cmp.Compare(*next, start)
	}
	direction := cmp.Or(order, before, after, s.fold.trend())
	if direction == 0 || before == -direction || after == -direction {
		return passes{}, false
	}
	if direction < 0 {
		p.first, p.second = p.second, p.first
	}
	turn, turns := s.fold.turns(direction)
	if turns == 0 && next == nil && s.count > 0 {
		p.turn = len(s.fold.rows)
		return p, s.entersSteadily(p.first)
	}
	p.turn = turn
	return p, turns == 1
}

// entersSteadily reports whether the step into the fold, under an offset, equals the one before it or after it.
func (s *series) entersSteadily(offset int64) bool {
	entry := s.fold.rows[0].at(offset) - s.last
	if s.count > 1 && entry == s.step {
		return true
	}
	return len(s.fold.rows) > 1 && entry == s.fold.local(1)-s.fold.local(0)
}
