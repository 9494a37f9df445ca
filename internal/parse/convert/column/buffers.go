package column

import (
	"bytes"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
)

// Buffers hold a batch of one column, without its members. Their memory is kept from batch to batch.
type Buffers struct {
	rules *Rules
	// borrowed says that the rows are all null, and lie in zeros that other columns share.
	borrowed bool
	kind     schema.Kind
	state    []byte  // simd.Null or simd.Valid for each row
	values   []int64 // one for each row, or two of a decimal; floats as their bits
	offsets  []int32 // of text or of a list's elements, one more than the rows
	text     []byte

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
	if b.borrowed {
		b.state, b.values, b.offsets, b.borrowed = nil, nil, nil, false
	}
	b.state = b.state[:0]
	b.values = b.values[:0]
	b.text = b.text[:0]
	b.offsets = append(b.offsets[:0], 0)
}

// longer extends a slice without clearing it, and doubles its memory when it must grow.
func longer[T byte | int32 | int64](memory *allowance.Account, s []T, by int) []T {
	if len(s)+by > cap(s) {
		s = allowance.Grow(memory, allowance.Rows, s, max(by, len(s)))
	}
	return s[:len(s)+by]
}

// extend makes room for more rows, and returns the position of the first.
func (b *Buffers) extend(rows int) int {
	if b.borrowed {
		held := len(b.state)
		b.reset()
		b.appendNulls(held)
	}
	base := len(b.state)
	b.state = longer(b.rules.Memory, b.state, rows)
	switch b.kind {
	case schema.String, schema.List:
		b.offsets = longer(b.rules.Memory, b.offsets, rows)
	case schema.Decimal:
		b.values = longer(b.rules.Memory, b.values, 2*rows)
	case schema.Struct:
	default:
		b.values = longer(b.rules.Memory, b.values, rows)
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

// appendAbsent is appendNulls for rows that nothing will change. A column that has had no others takes no memory for them.
func (b *Buffers) appendAbsent(rows int) {
	if !b.borrowed && cap(b.state) > 0 {
		b.appendNulls(rows)
		return
	}
	rows += len(b.state)
	r := b.rules
	if len(r.zeros) <= 2*rows {
		r.zeros = longer(r.Memory, r.zeros, 2*rows+1-len(r.zeros))
	}
	b.borrowed = true
	b.state = arrow.GetBytes(r.zeros)[:rows]
	switch b.kind {
	case schema.String, schema.List:
		b.offsets = arrow.GetData[int32](arrow.GetBytes(r.zeros))[:rows+1]
	case schema.Decimal:
		b.values = r.zeros[:2*rows]
	case schema.Struct:
	default:
		b.values = r.zeros[:rows]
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
	if b.borrowed && valid > 0 {
		return b.absentData(t, members)
	}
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
		b.text = narrowed(b.rules.Memory, b.text, b.values)
		b.packed, _ = simd.PackBits(b.packed, b.text)
		add(b.packed)
	case schema.Date:
		b.days = narrowed(b.rules.Memory, b.days, b.values)
		add(arrow.GetBytes(b.days))
	default:
		add(arrow.GetBytes(b.values))
	}
	return array.NewData(t, len(b.state), parts, members, len(b.state)-valid, 0)
}

func (b *Buffers) absentData(t arrow.DataType, members []arrow.ArrayData) arrow.ArrayData {
	rows := len(b.state)
	zeros := func(bytes int) *memory.Buffer { return memory.NewBufferBytes(arrow.GetBytes(b.rules.zeros)[:bytes]) }
	parts := []*memory.Buffer{zeros((rows + 7) / 8)}
	switch b.kind {
	case schema.String:
		parts = append(parts, zeros(4*(rows+1)), zeros(0))
	case schema.List:
		parts = append(parts, zeros(4*(rows+1)))
	case schema.Struct:
	default:
		parts = append(parts, zeros((rows*t.(arrow.FixedWidthDataType).BitWidth()+7)/8))
	}
	return array.NewData(t, rows, parts, members, rows, 0)
}

func narrowed[T byte | int32](memory *allowance.Account, dst []T, values []int64) []T {
	dst = longer(memory, dst[:0], len(values))[:len(values)]
	for i, v := range values {
		dst[i] = T(v)
	}
	return dst
}
