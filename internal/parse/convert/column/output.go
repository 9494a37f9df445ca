package column

import (
	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/schema"
)

// Len is the number of rows held.
func (c *Converter) Len() int { return len(c.rows.state) }

// Bytes is about the size of the rows held.
func (c *Converter) Bytes() int {
	size := c.rows.size()
	for _, member := range c.members {
		size += member.Bytes()
	}
	return size
}

// Reset drops the rows held, and so ends the life of the last Data.
func (c *Converter) Reset() {
	c.rows.reset()
	for _, member := range c.members {
		member.Reset()
	}
}

// AppendNulls adds rows that have no value.
func (c *Converter) AppendNulls(rows int) {
	c.rows.appendNulls(rows)
	if c.decided.Type.Kind == schema.Struct {
		for _, member := range c.members {
			member.AppendNulls(rows)
		}
	}
}

// Values returns the rows of a fixed-width column and whether each is valid. Both may be changed.
func (c *Converter) Values() (values []int64, valid []byte) { return c.rows.values, c.rows.state }

// Text returns a row of a text column; empty for a null.
func (c *Converter) Text(row int) []byte {
	return c.rows.text[c.rows.offsets[row]:c.rows.offsets[row+1]]
}

// Data wraps the rows held, without copying them.
func (c *Converter) Data() arrow.ArrayData {
	membersMayDiffer := c.members != nil && c.typedAt != c.rules.Changes
	if c.arrowType == nil || membersMayDiffer {
		c.arrowType = c.Field().Arrow().Type
		c.typedAt = c.rules.Changes
	}
	return c.rows.data(c.arrowType, c.MemberData())
}

// MemberData is Data for each member.
func (c *Converter) MemberData() []arrow.ArrayData {
	if c.members == nil {
		return nil
	}
	data := make([]arrow.ArrayData, len(c.members))
	for i, member := range c.members {
		data[i] = member.Data()
	}
	return data
}
