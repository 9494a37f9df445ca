// Package simd holds the loops that run once per byte or per cell. Each has an
// AVX2 form, written by the generator in gen/, and a twin in plain Go.
//
// A loop converts the cells that it is sure of and leaves the others to its
// caller, so the two forms may leave different cells but never give different
// values. All rely on cells.Pad.
package simd

//go:generate go run -C gen . -out ../kernels_amd64.s

import (
	"unsafe"

	"arrowfeed/internal/parse/cells"
)

// What a loop records for each cell.
const (
	Null  = 0
	Valid = 1
	Left  = 2 // for the caller to convert
)

// Vector says whether the AVX2 forms run. Tests turn it off to compare the twins.
var Vector = hasAVX2

// noByte is a value that no byte equals.
const noByte = 0x100

// run is the cells that a loop works on. gen/ knows the order of these fields.
type run struct {
	data   *byte
	bounds *uint32
	stride int // in bytes
	count  int
	quote  int
	state  *byte
}

// newRun checks once the bounds that the assembly does not check at all.
func newRun(c *cells.Column, from int, quote byte, state []byte) run {
	_ = state[c.Len-1]
	_ = c.Bounds[(c.Len-1)*c.Stride+1]
	return run{&c.Data[0], &c.Bounds[from*c.Stride], 4 * c.Stride, c.Len - from, orNoByte(quote), &state[from]}
}

// skip leaves out the first cells, which must not be all.
func (r *run) skip(count int) {
	r.bounds = (*uint32)(unsafe.Add(unsafe.Pointer(r.bounds), count*r.stride))
	r.state = (*byte)(unsafe.Add(unsafe.Pointer(r.state), count))
	r.count -= count
}

func orNoByte(b byte) int {
	if b == 0 {
		return noByte
	}
	return int(b)
}

// span returns where cell i starts and ends, inside its quotes if it has them.
func span(c *cells.Column, i, quote int) (start, end int) {
	start, end = int(c.Bounds[i*c.Stride]+1), int(c.Bounds[i*c.Stride+1])
	if int(c.Data[start]) == quote {
		return start + 1, end - 1
	}
	return start, end
}
