package simd

import (
	"encoding/binary"
	"math/bits"

	"arrowfeed/internal/parse/cells"
)

// Bools converts true and false, in any case.
func Bools(c *cells.Column, from int, quote byte, out []int64, state []byte) {
	const (
		lower     = 0x20 * eachByte
		trueWord  = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
		falseWord = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
	)
	mark := orNoByte(quote)
	data, bounds, stride := c.Data, c.Bounds, c.Stride
	out, state = out[:c.Len], state[:c.Len]
	if Vector {
		r := newRun(c, from, quote, state)
		from += boolsAVX2(&r, &out[from], 0)
	}
	for i := from; i < len(out); i++ {
		start, end := bounds[i*stride]+1, bounds[i*stride+1]
		w := binary.LittleEndian.Uint64(data[start : start+8])
		if int(byte(w)) == mark {
			w >>= 8
			end -= 2
		}
		w = (w | lower) & (1<<(8*min(end-start, 7)&63) - 1)
		isTrue := asInt(w == trueWord)
		out[i] = int64(isTrue)
		// Without a branch: Null if it is empty, Valid if it is either word, and else Left.
		state[i] = byte(2*asInt(start != end) - isTrue - asInt(w == falseWord))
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
		dst = binary.LittleEndian.AppendUint64(dst, packed)
		ones += bits.OnesCount64(packed)
	}
	return dst, ones
}
