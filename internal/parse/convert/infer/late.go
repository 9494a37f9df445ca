package infer

import (
	"cmp"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// A key that is first seen after the sample is typed by its first value
// alone, and takes its place in the order of first values. Nothing about it
// then depends on where blocks end.

// bindLate gives a column to each of the source's members that has its first value in this block, at any depth.
// When the file is ending, so do those that never had one.
func (c *Column) bindLate(inside *cells.Nested, ending bool) error {
	source := inside.Members
	arrivals := c.arrivals(source, ending)
	for _, at := range arrivals {
		if err := c.bindMember(inside, at); err != nil {
			return err
		}
	}
	if arrivals != nil {
		c.bind()
	}
	for i, member := range c.bound {
		if member == nil || i >= len(source) {
			continue
		}
		src := &source[i].Column
		if member.awaitsKeys() {
			member.watchForKeys(src)
		}
		if !member.readsInside(src) {
			continue
		}
		if err := member.bindLate(src.Nested, ending); err != nil {
			return err
		}
	}
	return nil
}

func (c *Column) readsInside(src *cells.Column) bool {
	return src.Nested != nil && (src.Nested.Kind == c.Type().Kind || c.awaitsKeys())
}

// arrival is a member of the source, with the row of its first value; one past the last if it has none.
type arrival struct{ position, row int }

func (c *Column) arrivals(source []cells.Member, ending bool) (found []arrival) {
	for i := range source {
		if i == len(c.bound) {
			c.bound = append(c.bound, nil)
		}
		if c.bound[i] != nil {
			continue
		}
		if row := firstValue(&source[i].Column); row < source[i].Len || ending {
			found = append(found, arrival{position: i, row: row})
		}
	}
	slices.SortStableFunc(found, func(a, b arrival) int { return cmp.Compare(a.row, b.row) })
	return found
}

func firstValue(src *cells.Column) int {
	row := 0
	for row < src.Len && len(src.Raw(row)) == 0 {
		row++
	}
	return row
}

func (c *Column) bindMember(inside *cells.Nested, at arrival) error {
	source := &inside.Members[at.position]
	end := at.row + 1
	if inside.Kind == schema.List && at.row < source.Len {
		next, _ := slices.BinarySearch(inside.Offsets, int32(end))
		end = int(inside.Offsets[next]) // the whole of the first list
	}
	first := source.Slice(at.row, min(end, source.Len))
	if source.Nested != nil {
		first.Nested = withoutMembers(source.Nested)
	}
	member := c.newMember(source, sample{Column: &first})
	member.resolve()
	switch member.Type().Kind {
	case schema.List:
		member.awaitElements()
	case schema.Struct:
		member.ensureMember(source.Nested.Members, at.row, end)
	}
	rows := c.Len()
	place := c.placeFor(member.name())
	if place < 0 {
		c.members = append(c.members, member)
	} else {
		rows = c.members[place].Len() // a list's elements are not as many as its rows
		if err := member.adoptLate(c.members[place].Field()); err != nil {
			return err
		}
		c.members[place] = member
	}
	member.AppendNulls(rows)
	c.bound[at.position] = member
	return member.Undecidable()
}

// awaitElements leaves a list's element to be typed by its first value.
func (c *Column) awaitElements() {
	c.members[0].inFile = false
	c.bound[0] = nil
	c.namer = schema.Namer{}
}

// withoutMembers leaves the members to be bound by their own first values. A list must have its element.
func withoutMembers(inside *cells.Nested) *cells.Nested {
	bare := &cells.Nested{Kind: inside.Kind}
	if inside.Kind == schema.List {
		element := inside.Members[0]
		bare.Members = []cells.Member{{Name: element.Name, Column: element.Slice(0, 0)}}
	}
	return bare
}

// placeFor finds the member of a name that the file has not shown yet, such as a feed's column, or returns -1.
func (c *Column) placeFor(name string) int {
	var waiting schema.Schema
	var places []int
	for place, member := range c.members {
		if !member.inFile {
			waiting = append(waiting, schema.Field{Name: member.name()})
			places = append(places, place)
		}
	}
	if at := waiting.Match([]string{name})[0]; at >= 0 {
		return places[at]
	}
	return -1
}
