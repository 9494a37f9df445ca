package column

import (
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

// nested is the state of a struct or a list. A table is a struct whose members are its columns.
type nested struct {
	members []*Converter
	// bound has the member that reads each of the source's; nil for one that has had no value yet.
	bound []*Converter
}

// Bind gives a struct or a list its members, and says which reads each of the source's.
func (c *Converter) Bind(members, bound []*Converter) {
	c.members, c.bound = members, bound
	c.changed()
}

// AppendRows converts a block into a table's columns.
func (c *Converter) AppendRows(block *cells.Block) {
	c.Misfits = c.Misfits[:0]
	base := c.rows.extend(block.Rows)
	c.appendMembers(block.Columns, base, block.Rows)
}

func (c *Converter) appendNested(src *cells.Column, base int) {
	kind := c.decided.Type.Kind
	inside := src.Nested
	opener := byte('{')
	switch {
	case inside == nil || inside.Kind != kind:
		inside = &cells.Nested{Offsets: make([]int32, src.Len+1)}
		opener = 0 // no cell fits
	case kind == schema.List:
		opener = '['
	}
	c.markOpened(src, opener, c.rows.state[base:])

	own := len(c.Misfits)
	if kind == schema.Struct {
		c.appendMembers(inside.Members, base, src.Len)
	} else {
		c.appendElements(inside, base)
	}
	for i := own; i < len(c.Misfits); i++ {
		c.Misfits[i].Under(c.decided.Name)
	}
}

// markOpened makes valid the cells that begin with opener. Any other value is a misfit.
func (c *Converter) markOpened(src *cells.Column, opener byte, state []byte) {
	for i := range state {
		start, end := src.Bounds[i*src.Stride]+1, src.Bounds[i*src.Stride+1]
		if src.Data[start] == opener && start < end {
			state[i] = simd.Valid
			continue
		}
		state[i] = simd.Null
		if text, _, null := c.rules.Value(src, i); !null {
			c.wrongType(i, text)
		}
	}
}

func (c *Converter) appendMembers(source []cells.Member, base, rows int) {
	for i := range min(len(source), len(c.bound)) {
		if member := c.bound[i]; member != nil {
			member.Append(&source[i].Column)
			c.Misfits = append(c.Misfits, member.Misfits...)
		}
	}
	for _, member := range c.members {
		if member.Len() == base {
			member.appendAbsent(rows)
		}
	}
}

// appendAbsent adds rows to a member that the file lacks.
func (c *Converter) appendAbsent(rows int) {
	c.rows.appendAbsent(rows)
	if c.decided.Type.Kind == schema.Struct {
		for _, member := range c.members {
			member.appendAbsent(rows)
		}
	}
}

func (c *Converter) appendElements(inside *cells.Nested, base int) {
	element := c.members[0]
	first := int32(element.Len())
	ends := c.rows.offsets[base+1:]
	for i := range ends {
		ends[i] = first + inside.Offsets[i+1]
	}
	if inside.Members == nil {
		return
	}
	element.Append(&inside.Members[0].Column)
	c.Misfits = append(c.Misfits, rescue.InLists(element.Misfits, inside.Offsets)...)
}
