package column

import (
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

// nested is the state of a struct or a list. A table is a struct whose members are its columns.
type nested struct {
	members []*Column
	// bound has the member that reads each of the source's; nil for one that has had no value yet.
	bound   []*Column
	namer   schema.Namer
	typedAt int // the value of Rules.Changes when arrowType was made
	// declarations are the `columns` setting, for a table.
	declarations map[string]Declaration
	frozen       bool
}

// Members returns the columns of a table or struct.
func (c *Column) Members() []*Column { return c.members }

// Reading returns the member that reads the source's column at a position.
func (c *Column) Reading(position int) *Column { return c.bound[position] }

func (c *Column) appendNested(src *cells.Column, base int) error {
	kind, opener := c.field.Type.Kind, byte('{')
	if kind == schema.List {
		opener = '['
	}
	inside := src.Nested
	if inside == nil || inside.Kind != kind {
		inside, opener = &cells.Nested{Offsets: make([]int32, src.Len+1)}, 0
	}
	state := c.state[base:]
	for i := range state {
		start := src.Bounds[i*src.Stride] + 1
		if state[i] = simd.Valid; src.Data[start] == opener && start < src.Bounds[i*src.Stride+1] {
			continue
		}
		state[i] = simd.Null
		if text, _, null := c.rules.Value(src, i); !null {
			c.wrongType(i, text)
		}
	}
	own := len(c.Misfits)
	var err error
	if kind == schema.Struct {
		err = c.appendMembers(inside.Members, base, src.Len)
	} else {
		err = c.appendElements(inside, base)
	}
	for i := own; i < len(c.Misfits); i++ {
		c.Misfits[i].Under(c.field.Name)
	}
	return err
}

// AppendRows converts a block into a table's columns.
func (c *Column) AppendRows(block *cells.Block) error {
	c.Misfits = c.Misfits[:0]
	c.rules.ending = block.Last
	return c.appendMembers(block.Columns, c.extend(block.Rows), block.Rows)
}

func (c *Column) appendMembers(source []cells.Member, base, rows int) error {
	if err := c.bindLate(source, base); err != nil {
		return err
	}
	for i := range source {
		if member := c.bound[i]; member != nil {
			if err := member.Append(&source[i].Column); err != nil {
				return err
			}
			c.Misfits = append(c.Misfits, member.Misfits...)
		}
	}
	for _, member := range c.members {
		if member.Len() == base {
			member.AppendNulls(rows)
		}
	}
	return nil
}

func (c *Column) appendElements(inside *cells.Nested, base int) error {
	element, offsets := c.members[0], c.offsets[base+1:]
	first := int32(element.Len())
	for i := range offsets {
		offsets[i] = first + inside.Offsets[i+1]
	}
	if inside.Members == nil {
		return nil
	}
	err := element.Append(&inside.Members[0].Column)
	for _, misfit := range element.Misfits {
		row, _ := slices.BinarySearch(inside.Offsets, int32(misfit.Row+1))
		misfit.Element(misfit.Row - int(inside.Offsets[row-1]))
		misfit.Row = row - 1
		c.Misfits = append(c.Misfits, misfit)
	}
	return err
}

// bindLate gives a column to each key first seen after the sample, once it has a value to go by.
func (c *Column) bindLate(source []cells.Member, base int) error {
	for i := range source {
		if i == len(c.bound) {
			c.bound = append(c.bound, nil)
		}
		if c.bound[i] != nil || !c.rules.ending && !hasValue(&source[i].Column) {
			continue
		}
		member := c.newMember(&source[i], nil)
		member.resolve()
		var unbound schema.Schema
		var places []int
		for place, other := range c.members {
			if !other.read {
				unbound, places = append(unbound, other.Field()), append(places, place)
			}
		}
		if known := unbound.Match([]string{member.field.Name})[0]; known < 0 {
			c.members = append(c.members, member)
		} else if err := member.adoptLate(unbound[known]); err != nil {
			return err
		} else {
			c.members[places[known]] = member
		}
		if err := member.Undecidable(); err != nil {
			return err
		}
		member.AppendNulls(base)
		c.bound[i] = member
	}
	return nil
}

func hasValue(src *cells.Column) bool {
	for i := range src.Len {
		if len(src.Raw(i)) > 0 {
			return true
		}
	}
	return false
}

// walk visits the column and all below it, with the path that names each.
func (c *Column) walk(path string, visit func(path string, c *Column)) {
	visit(path, c)
	for _, member := range c.members {
		member.walk(rescue.Path(path, member.field.Name, c.field.Type.Kind == schema.List), visit)
	}
}
