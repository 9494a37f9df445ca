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

// buffers hold a batch of one column. They are kept from batch to batch.
type buffers struct {
	state   []byte  // simd.Null or simd.Valid for each row
	values  []int64 // one for each row, or two of a decimal; floats as their bits
	offsets []int32 // of text or of a list's elements, one more than the rows
	text    []byte

	validity, packed []byte
	days             []int32
}

// Len is the number of rows held.
func (c *Column) Len() int { return len(c.state) }

// Bytes is about the size of the rows held.
func (c *Column) Bytes() int {
	size := len(c.state)/8 + 8*len(c.values) + 4*len(c.offsets) + len(c.text)
	switch c.field.Type.Kind {
	case schema.Bool:
		size = len(c.state) / 4
	case schema.Date:
		size -= 4 * len(c.values)
	}
	for _, member := range c.members {
		size += member.Bytes()
	}
	return size
}

// Reset drops the rows held, and so ends the life of the last Data.
func (c *Column) Reset() {
	c.state, c.values, c.text, c.offsets = c.state[:0], c.values[:0], c.text[:0], append(c.offsets[:0], 0)
	for _, member := range c.members {
		member.Reset()
	}
}

// longer extends a slice without clearing it, and doubles its memory when it must grow.
func longer[T byte | int32 | int64](s []T, by int) []T {
	if len(s)+by > cap(s) {
		s = slices.Grow(s, max(by, len(s)))
	}
	return s[:len(s)+by]
}

// extend makes room for more rows, and returns the position of the first.
func (c *Column) extend(rows int) int {
	base := len(c.state)
	c.state = longer(c.state, rows)
	switch c.field.Type.Kind {
	case schema.String, schema.List:
		c.offsets = longer(c.offsets, rows)
	case schema.Decimal:
		c.values = longer(c.values, 2*rows)
	case schema.Struct:
	default:
		c.values = longer(c.values, rows)
	}
	return base
}

// AppendNulls adds rows that have no value.
func (c *Column) AppendNulls(rows int) {
	words := len(c.values)
	base := c.extend(rows)
	clear(c.state[base:])
	clear(c.values[words:])
	for i := base + 1; i < len(c.offsets); i++ {
		c.offsets[i] = c.offsets[base]
	}
	if c.field.Type.Kind == schema.Struct {
		for _, member := range c.members {
			member.AppendNulls(rows)
		}
	}
}

// setNull clears a row of a fixed-width column, so that no old value stays under a null.
func (c *Column) setNull(row int) {
	c.state[row] = simd.Null
	if c.field.Type.Kind == schema.Decimal {
		c.values[2*row], c.values[2*row+1] = 0, 0
	} else {
		c.values[row] = 0
	}
}

// Values returns the rows of a fixed-width column and whether each is valid. Both may be changed.
func (c *Column) Values() (values []int64, valid []byte) { return c.values, c.state }

// Text returns a row of a text column; empty for a null.
func (c *Column) Text(row int) []byte { return c.text[c.offsets[row]:c.offsets[row+1]] }

func nextLeft(state []byte, from int) int {
	if i := bytes.IndexByte(state[from:], simd.Left); i >= 0 {
		return from + i
	}
	return len(state)
}

// Data wraps the rows held, without copying them.
func (c *Column) Data() arrow.ArrayData {
	parts, nulls := make([]*memory.Buffer, 1, 3), 0
	add := func(data []byte) { parts = append(parts, memory.NewBufferBytes(data)) }
	if bytes.IndexByte(c.state, simd.Null) >= 0 {
		var valid int
		c.validity, valid = simd.PackBits(c.validity, c.state)
		parts[0], nulls = memory.NewBufferBytes(c.validity), len(c.state)-valid
	}
	switch c.field.Type.Kind {
	case schema.String:
		add(arrow.GetBytes(c.offsets))
		add(c.text)
	case schema.List:
		add(arrow.GetBytes(c.offsets))
	case schema.Struct:
	case schema.Bool:
		c.text = narrowed(c.text, c.values)
		c.packed, _ = simd.PackBits(c.packed, c.text)
		add(c.packed)
	case schema.Date:
		c.days = narrowed(c.days, c.values)
		add(arrow.GetBytes(c.days))
	default:
		add(arrow.GetBytes(c.values))
	}
	if c.arrowType == nil || c.members != nil && c.typedAt != c.rules.Changes {
		c.arrowType, c.typedAt = c.Field().Arrow().Type, c.rules.Changes
	}
	return array.NewData(c.arrowType, len(c.state), parts, c.MemberData(), nulls, 0)
}

// MemberData is Data for each member.
func (c *Column) MemberData() []arrow.ArrayData {
	if c.members == nil {
		return nil
	}
	data := make([]arrow.ArrayData, len(c.members))
	for i, member := range c.members {
		data[i] = member.Data()
	}
	return data
}

func narrowed[T byte | int32](dst []T, values []int64) []T {
	dst = longer(dst[:0], len(values))[:len(values)]
	for i, v := range values {
		dst[i] = T(v)
	}
	return dst
}
