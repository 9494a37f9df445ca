package simd

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"sync"

	"arrowfeed/internal/parse/cells"
)

// ExactDigits is the most digits of an integer that float64 always holds.
const ExactDigits = 15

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
		if n.credit = min(n.credit+done, mostCredit); r.count-done <= aside {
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
		r.count, out = rest, out[done+aside:]
		r.skip(aside)
		if n.credit -= stopCost; n.credit < -mostCredit {
			n.lanes, n.credit = n.lanes+1, 0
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
		value, stop := digits(data, start, 0)
		out[i], state[i] = (int64(value)^-int64(negative))+int64(negative), Valid
		if count := end - start; stop != end || count == 0 || count > 19 || value > uint64(largest) || data[start] == '0' && count > 1 {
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
		out[i], state[i] = float(c.Data, start, end, decimal, table)
	}
}

func asInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

var tens = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// digits extends value by the run of digits at data[at:], eight at a step.
func digits(data []byte, at int, value uint64) (uint64, int) {
	for {
		w := word(data, at) ^ '0'*eachByte
		count := bits.TrailingZeros64((w&lowBits+0x76*eachByte|w)&highBits) / 8
		w <<= 64 - 8*uint(count)
		w = (w * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
		w = (w * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
		value, at = value*tens[count&15]+w*(10000<<32+1)>>32, at+count
		if count < 8 {
			return value, at
		}
	}
}

func float(data []byte, start, end int, decimal byte, table *[powerCount]power) (int64, byte) {
	negative := asInt(data[start] == '-')
	start += negative
	mantissa, at := digits(data, start, 0)
	count, exponent := at-start, 0
	if data[start] == '0' && count > 1 || at == end && count > ExactDigits {
		return 0, Left
	}
	if at < end && data[at] == decimal {
		first := at + 1
		mantissa, at = digits(data, first, mantissa)
		count, exponent = count+at-first, first-at
	}
	if at == end && count > 0 && count <= ExactDigits {
		return int64(math.Float64bits(float64(int64(mantissa))/float64(int64(tens[-exponent&15])))) | int64(negative)<<63, Valid
	}
	if at < end && data[at]|0x20 == 'e' {
		minus := asInt(data[at+1] == '-')
		first := at + 1 + minus + asInt(data[at+1] == '+')
		var written uint64
		if written, at = digits(data, first, 0); at == first || at > first+3 {
			return 0, Left
		}
		exponent += int(written) * (1 - 2*minus)
	}
	if at != end || count == 0 {
		return 0, Left
	}
	for i := start; count > 19 && (data[i] == '0' || data[i] == decimal); i++ {
		count -= asInt(data[i] == '0')
	}
	if count > 19 || exponent < minPower || exponent >= minPower+powerCount {
		return 0, Left
	}
	magnitude, state := scale(mantissa, table[exponent-minPower])
	return magnitude | int64(negative)<<63, state
}

// scale multiplies by a power of ten as Eisel and Lemire do. The product can be
// low by less than four in its last place, so it is left when that could change its rounding.
func scale(mantissa uint64, p power) (int64, byte) {
	if mantissa == 0 {
		return 0, Valid
	}
	zeros := bits.LeadingZeros64(mantissa)
	product, _ := bits.Mul64(mantissa<<zeros, p.mantissa)
	top := product >> 63
	product <<= 1 - top
	if product&0x7ff-0x3fc <= 4 {
		return 0, Left
	}
	return (p.exponent-int64(zeros)+int64(top))<<52 + int64((product>>10+1)>>1), Valid
}

// Within these powers of ten, any mantissa of 19 digits gives a normal float64.
const (
	minPower   = -300
	powerCount = 580
)

// power is the top 64 bits of a power of ten, and the biased exponent of a product with it.
type power struct {
	mantissa uint64
	exponent int64
}

var powers = sync.OnceValue(func() *[powerCount]power {
	const scaleBits = 1100 // keeps 64 bits of the smallest power
	var table [powerCount]power
	top := new(big.Int)
	record := func(q int, scaled *big.Int) {
		excess := scaled.BitLen() - 64
		table[q-minPower] = power{top.Rsh(scaled, uint(excess)).Uint64(), int64(1148 + excess - scaleBits)}
	}
	ten := big.NewInt(10)
	up := new(big.Int).Lsh(big.NewInt(1), scaleBits)
	down := new(big.Int).Set(up)
	for q := range minPower + powerCount {
		record(q, up)
		up.Mul(up, ten)
	}
	for q := -1; q >= minPower; q-- {
		record(q, down.Quo(down, ten))
	}
	return &table
})

// Bools converts true and false, in any case.
func Bools(c *cells.Column, from int, quote byte, out []int64, state []byte) {
	const (
		lower     = 0x20 * eachByte
		trueWord  = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
		falseWord = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
	)
	mark, data, bounds, stride := orNoByte(quote), c.Data, c.Bounds, c.Stride
	if out, state = out[:c.Len], state[:c.Len]; Vector {
		r := newRun(c, from, quote, state)
		from += boolsAVX2(&r, &out[from], 0)
	}
	for i := from; i < len(out); i++ {
		start, end := bounds[i*stride]+1, bounds[i*stride+1]
		w := binary.LittleEndian.Uint64(data[start : start+8])
		if int(byte(w)) == mark {
			w, end = w>>8, end-2
		}
		w = (w | lower) & (1<<(8*min(end-start, 7)&63) - 1)
		isTrue := asInt(w == trueWord)
		out[i], state[i] = int64(isTrue), byte(2*asInt(start != end)-isTrue-asInt(w == falseWord))
	}
}

// PackBits packs bytes that are 0 or 1 into an Arrow bitmap, and counts the ones.
func PackBits(dst, flags []byte) ([]byte, int) {
	dst = dst[:0]
	ones := 0
	for ; len(flags) > 0; flags = flags[min(64, len(flags)):] {
		var last [64]byte
		chunk := &last
		if len(flags) >= 64 {
			chunk = (*[64]byte)(flags)
		} else {
			copy(last[:], flags)
		}
		var packed uint64
		for i := range 8 {
			packed |= word(chunk[:], 8*i) * gatherBits >> 56 << (8 * i)
		}
		dst, ones = binary.LittleEndian.AppendUint64(dst, packed), ones+bits.OnesCount64(packed)
	}
	return dst, ones
}
