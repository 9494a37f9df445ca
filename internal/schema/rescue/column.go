package rescue

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// Column builds the _rescued column of a batch. Clean rows cost next to nothing.
type Column struct {
	rows     []int
	ends     []int32
	text     []byte
	offsets  []int32
	validity []byte
	// dirty says that offsets and validity are not all zero.
	dirty bool
}

// Set gives a row its entry. Rows must come in order.
func (c *Column) Set(row int, e *Entry) {
	c.text = e.AppendJSON(c.text)
	c.rows = append(c.rows, row)
	c.ends = append(c.ends, int32(len(c.text)))
}

// Bytes is about the size of the column with so many rows.
func (c *Column) Bytes(rows int) int { return len(c.text) + 4*rows + rows/8 }

// Reset empties the column, and so ends the life of the last Data.
func (c *Column) Reset() {
	c.rows = c.rows[:0]
	c.ends = c.ends[:0]
	c.text = c.text[:0]
}

// Data returns the column with so many rows.
func (c *Column) Data(rows int) arrow.ArrayData {
	if c.dirty {
		clear(c.offsets[:cap(c.offsets)])
		clear(c.validity[:cap(c.validity)])
	}
	c.offsets = slices.Grow(c.offsets[:0], rows+1)[:rows+1]
	c.validity = slices.Grow(c.validity[:0], (rows+7)/8)[:(rows+7)/8]
	c.dirty = len(c.rows) > 0
	for i, row := range c.rows {
		bitutil.SetBit(c.validity, row)
		next := rows
		if i+1 < len(c.rows) {
			next = c.rows[i+1]
		}
		for ; row < next; row++ {
			c.offsets[row+1] = c.ends[i]
		}
	}
	parts := []*memory.Buffer{memory.NewBufferBytes(c.validity), memory.NewBufferBytes(arrow.GetBytes(c.offsets)), memory.NewBufferBytes(c.text)}
	return array.NewData(arrow.BinaryTypes.String, rows, parts, nil, rows-len(c.rows), 0)
}

// Count is how many rows have an entry.
func (c *Column) Count() int { return len(c.rows) }
