package simd

import (
	"math"

	"arrowfeed/internal/parse/cells"
)

// ExactDigits is the most digits of an integer that float64 always holds.
const ExactDigits = 15

// FloatDigits is the most digits that it takes to tell one float64 from the next.
const FloatDigits = 17

// Numbers converts the numbers of one column, and learns which loop suits them.
type Numbers struct {
	// lanes is 0, 1 or 2 while cells mostly fit in 8 bytes, in 16, or in neither.
	lanes int
	// credit rises as the lanes convert cells, and falls as they stop.
	credit int
}

// inLanes takes cells four at a time where it can, and gives the others to the general loop. decimal is 0 for integers.
func (n *Numbers) inLanes(r *run, out []int64, decimal byte, largest int64) {
	general := func(r *run, out *int64) {
		if decimal == 0 {
			intsAVX2(r, out, largest)
		} else {
			floatsAVX2(r, out, int(decimal), &powers()[0])
		}
	}
	const stopCost, mostCredit, aside = 64, 1024, 4
	for r.count >= aside && n.lanes < 2 {
		var done int
		switch {
		case decimal == 0 && n.lanes == 0:
			done = ints8AVX2(r, &out[0], 0)
		case decimal == 0:
			done = ints16AVX2(r, &out[0], 0)
		case n.lanes == 0:
			done = floats8AVX2(r, &out[0], int(decimal))
		default:
			done = floats16AVX2(r, &out[0], int(decimal))
		}
		n.credit = min(n.credit+done, mostCredit)
		if r.count-done <= aside {
			if done < r.count {
				r.skip(done)
				general(r, &out[done])
			}
			return
		}
		r.skip(done)
		rest := r.count
		r.count = aside
		general(r, &out[done])
		r.count = rest
		out = out[done+aside:]
		r.skip(aside)
		n.credit -= stopCost
		if n.credit < -mostCredit {
			n.lanes++
			n.credit = 0
		}
	}
	general(r, &out[0])
}

// Ints converts plain integers whose size is at most largest, which is 2^53 or
// more, from cell `from` on. It looks inside quotes unless quote is 0.
func (n *Numbers) Ints(c *cells.Column, from int, quote byte, largest int64, out []int64, state []byte) {
	r := newRun(c, from, quote, state)
	if Vector {
		n.inLanes(&r, out[from:c.Len], 0, largest)
		return
	}
	data := c.Data
	for i := from; i < c.Len; i++ {
		start, end := span(c, i, r.quote)
		if start == end {
			out[i], state[i] = 0, Null
			continue
		}
		negative := asInt(data[start] == '-')
		start += negative
		value, ok := digits(data, end, end-start)
		out[i] = (int64(value) ^ -int64(negative)) + int64(negative)
		state[i] = Valid
		if !ok || start == end || value > uint64(largest) || isIdentifier(data, start) {
			state[i] = Left
		}
	}
}

// Floats converts plain decimal numbers, correctly rounded, to the bits of a float64.
func (n *Numbers) Floats(c *cells.Column, from int, quote, decimal byte, out []int64, state []byte) {
	r := newRun(c, from, quote, state)
	if Vector {
		n.inLanes(&r, out[from:c.Len], decimal, 0)
		return
	}
	table := powers()
	for i := from; i < c.Len; i++ {
		start, end := span(c, i, r.quote)
		if start == end {
			out[i], state[i] = 0, Null
			continue
		}
		negative := asInt(c.Data[start] == '-')
		start += negative
		if end-start <= 8 {
			if f, ok := shortFloat(c.Data, end, end-start, decimal); ok && !isIdentifier(c.Data, start) {
				out[i] = int64(math.Float64bits(f)) | int64(negative)<<63
				state[i] = Valid
				continue
			}
		}
		out[i], state[i] = longFloat(c.Data, start, end, decimal, table)
		out[i] |= int64(negative) << 63
		if isIdentifier(c.Data, start) {
			state[i] = Left
		}
	}
}

func asInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
