package column

import (
	"bytes"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
)

// Buffers hold a batch of one column, without its members. Their memory is kept from batch to batch.
type Buffers struct {
	kind    schema.Kind
	state   []byte  // simd.Null or simd.Valid for each row
	values  []int64 // one for each row, or two of a decimal; floats as their bits
	offsets []int32 // of text or of a list's elements, one more than the rows
	text    []byte

	// These have the rows in Arrow's layout, where that differs.
	validity, packed []byte
	days             []int32
}

func (b *Buffers) size() int {
	switch b.kind {
	case schema.Bool:
		return len(b.state) / 4
	case schema.Date:
		return len(b.state)/8 + 4*len(b.values) + 4*len(b.offsets)
	}
	return len(b.state)/8 + 8*len(b.values) + 4*len(b.offsets) + len(b.text)
}

func (b *Buffers) reset() {
	b.state = b.state[:0]
	b.values = b.values[:0]
	b.text = b.text[:0]
	b.offsets = append(b.offsets[:0], 0)
}

// longer extends a slice without clearing it, and doubles its memory when it must grow.
func longer[T byte | int32 | int64](s []T, by int) []T {
	if len(s)+by > cap(s) {
		s = slices.Grow(s, max(by, len(s)))
	}
	return s[:len(s)+by]
}

// extend makes room for more rows, and returns the position of the first.
func (b *Buffers) extend(rows int) int {
	base := len(b.state)
	b.state = longer(b.state, rows)
	switch b.kind {
	case schema.String, schema.List:
		b.offsets = longer(b.offsets, rows)
	case schema.Decimal:
		b.values = longer(b.values, 2*rows)
	case schema.Struct:
	default:
		b.values = longer(b.values, rows)
	}
	return base
}

func (b *Buffers) appendNulls(rows int) {
	words := len(b.values)
	base := b.extend(rows)
	clear(b.state[base:])
	clear(b.values[words:])
	for i := base + 1; i < len(b.offsets); i++ {
		b.offsets[i] = b.offsets[base]
	}
}

// from returns the rows from a position on, of a kind that has one word for each.
func (b *Buffers) from(base int) (values []int64, state []byte) {
	return b.values[base:], b.state[base:]
}

// set stores a value of a kind that has one word for each row.
func (b *Buffers) set(row int, v int64) {
	b.values[row] = v
	b.state[row] = simd.Valid
}

// setNull clears a row of a fixed-width column, so that no old value stays under a null.
func (b *Buffers) setNull(row int) {
	b.state[row] = simd.Null
	if b.kind == schema.Decimal {
		b.values[2*row], b.values[2*row+1] = 0, 0
	} else {
		b.values[row] = 0
	}
}

func nextLeft(state []byte, from int) int {
	if i := bytes.IndexByte(state[from:], simd.Left); i >= 0 {
		return from + i
	}
	return len(state)
}

// data wraps the rows, without copying them.
func (b *Buffers) data(t arrow.DataType, members []arrow.ArrayData) arrow.ArrayData {
	parts := make([]*memory.Buffer, 1, 3)
	add := func(data []byte) { parts = append(parts, memory.NewBufferBytes(data)) }
	valid := len(b.state)
	if bytes.IndexByte(b.state, simd.Null) >= 0 {
		b.validity, valid = simd.PackBits(b.validity, b.state)
		parts[0] = memory.NewBufferBytes(b.validity)
	}
	switch b.kind {
	case schema.String:
		add(arrow.GetBytes(b.offsets))
		add(b.text)
	case schema.List:
		add(arrow.GetBytes(b.offsets))
	case schema.Struct:
	case schema.Bool:
		b.text = narrowed(b.text, b.values)
		b.packed, _ = simd.PackBits(b.packed, b.text)
		add(b.packed)
	case schema.Date:
		b.days = narrowed(b.days, b.values)
		add(arrow.GetBytes(b.days))
	default:
		add(arrow.GetBytes(b.values))
	}
	return array.NewData(t, len(b.state), parts, members, len(b.state)-valid, 0)
}

func narrowed[T byte | int32](dst []T, values []int64) []T {
	dst = longer(dst[:0], len(values))[:len(values)]
	for i, v := range values {
		dst[i] = T(v)
	}
	return dst
}
