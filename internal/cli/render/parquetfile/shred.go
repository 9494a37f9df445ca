package parquetfile

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/parquet-go/parquet-go"
)

// slot is a place in a Parquet column: a value, or the null or empty list that stands where one would be.
type slot struct {
	// index is the value's in its array, or absent.
	index int32
	// repetition is how many lists deep the slot continues one. It is 0 at the start of a row.
	repetition uint8
	// definition counts the levels around the slot that are neither null nor empty.
	definition uint8
}

const absent = -1

// shredder takes rows apart into the leaves of their columns.
type shredder struct {
	leaves []*parquet.ColumnWriter
	next   int

	// These are kept for their memory.
	rows   []slot
	slots  [][]slot // by depth
	values []parquet.Value
}

// write takes the rows from first up to end.
func (s *shredder) write(columns []arrow.Array, first, end int) error {
	s.next = 0
	s.rows = s.rows[:0]
	for row := first; row < end; row++ {
		s.rows = append(s.rows, slot{index: int32(row)})
	}
	for _, column := range columns {
		if err := s.descend(column, s.rows, 0, 0); err != nil {
			return err
		}
	}
	return nil
}

// descend writes the leaves of an array that lies within depth others, of which so many are lists.
func (s *shredder) descend(a arrow.Array, outer []slot, depth int, lists uint8) error {
	if depth == len(s.slots) {
		s.slots = append(s.slots, nil)
	}
	inner := s.slots[depth][:0]
	if list, ok := a.(*array.List); ok {
		s.slots[depth] = appendElements(inner, outer, list, lists+1)
		return s.descend(list.ListValues(), s.slots[depth], depth+1, lists+1)
	}
	s.slots[depth] = appendDefined(inner, outer, a)
	members, ok := a.(*array.Struct)
	if !ok {
		return s.writeLeaf(a, s.slots[depth])
	}
	for i := range members.NumField() {
		if err := s.descend(members.Field(i), s.slots[depth], depth+1, lists); err != nil {
			return err
		}
	}
	return nil
}

func appendDefined(inner, outer []slot, a arrow.Array) []slot {
	hasNulls := a.NullN() != 0
	for _, at := range outer {
		switch {
		case at.index == absent:
		case hasNulls && a.IsNull(int(at.index)):
			at.index = absent
		default:
			at.definition++
		}
		inner = append(inner, at)
	}
	return inner
}

func appendElements(inner, outer []slot, list *array.List, repetition uint8) []slot {
	for _, at := range outer {
		if at.index == absent || list.IsNull(int(at.index)) {
			inner = append(inner, slot{absent, at.repetition, at.definition})
			continue
		}
		first, end := list.ValueOffsets(int(at.index))
		if first == end {
			inner = append(inner, slot{absent, at.repetition, at.definition + 1})
			continue
		}
		inner = append(inner, slot{int32(first), at.repetition, at.definition + 2})
		for i := first + 1; i < end; i++ {
			inner = append(inner, slot{int32(i), repetition, at.definition + 2})
		}
	}
	return inner
}

func (s *shredder) writeLeaf(a arrow.Array, slots []slot) error {
	leaf := s.next
	s.next++
	s.values = slices.Grow(s.values[:0], len(slots))[:len(slots)]
	filler{slots, s.values}.from(a)
	for i, at := range slots {
		s.values[i] = s.values[i].Level(int(at.repetition), int(at.definition), leaf)
	}
	_, err := s.leaves[leaf].WriteRowValues(s.values)
	clear(s.values) // they point into the batch, and an absent slot must find a null
	return err
}
