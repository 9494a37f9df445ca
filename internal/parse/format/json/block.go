package json

import (
	"bytes"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// block is the memory of one cells.Block.
type block struct {
	data      []byte
	starts    []uint32 // of each row
	issues    []cells.Issue
	firstLine int64
	lines     []int64 // worked out when asked for
	// stores have the cells of each node, by its id. They change places with the node's own.
	stores []store
}

type store struct {
	bounds []uint32
	nested cells.Nested
}

var blocks cells.Pool[block, *block]

var syntax = cells.Syntax{Quote: '"', Typed: true}

// Release implements cells.Memory.
func (b *block) Release() {
	b.stores, b.issues = nil, nil
	blocks.Put(b, b.data, 4*cap(b.starts)+8*cap(b.lines))
}

func (b *block) reset(s *Source) {
	b.starts = b.starts[:0]
	b.issues = b.issues[:0]
	b.lines = b.lines[:0]
	b.firstLine = s.line
	s.copies = s.copies[:0]
	s.copied = s.copied[:0]
	s.padded = 0
}

func (b *block) addRow(at int, issue cells.Issue) {
	if issue.Reason != "" {
		issue.Row = len(b.starts)
		b.issues = append(b.issues, issue)
	}
	b.starts = append(b.starts, uint32(at))
}

// Line implements cells.Memory.
func (b *block) Line(row int) int64 {
	for known := len(b.lines); known <= row; known++ {
		line := b.firstLine
		from := uint32(cells.Pad)
		if known > 0 {
			line = b.lines[known-1]
			from = b.starts[known-1]
		}
		b.lines = append(b.lines, line+int64(bytes.Count(b.data[from:b.starts[known]], []byte("\n"))))
	}
	return b.lines[row]
}

func (b *block) export(s *Source, out *cells.Block) error {
	absent := s.root.absentCells(len(b.starts))
	if absent > 8*cells.MaxCells {
		s.passed = cellLimit
		s.line = b.Line(len(b.starts) - 1)
		return s.limitError(b, cells.Pad)
	}
	s.filled += len(s.copies)
	s.makeRoom(s.padded + absent)
	b.data = s.stream.Grow(b.data, len(s.copies)+cells.Pad)
	shift := uint32(len(b.data) - copyBias)
	for _, cell := range s.copied {
		pair := cell.node.bounds[cell.at:]
		pair[0] += shift
		pair[1] += shift
	}
	data := append(b.data, s.copies...)
	if len(b.stores) < s.nodes {
		b.stores = append(b.stores, make([]store, s.nodes-len(b.stores))...)
	}
	column := cells.Column{Data: data[:len(data)+cells.Pad], Stride: 2, Syntax: syntax}
	out.Columns = b.members(out.Columns, s.root, len(b.starts), column)
	out.Rows = len(b.starts)
	out.Issues = b.issues
	return nil
}

// absentCells counts the cells that export will add below a node with so many.
func (n *node) absentCells(count int) (total int) {
	for _, member := range n.members {
		if n.kind == schema.List {
			count = member.cellCount()
		}
		total += count - member.cellCount() + member.absentCells(count)
	}
	return total
}

// members moves the cells of a node's members, so many each, to the block.
func (b *block) members(out []cells.Member, parent *node, count int, column cells.Column) []cells.Member {
	out = out[:0]
	for _, n := range parent.members {
		s := &b.stores[n.id]
		n.pad(count)
		column.Bounds = n.bounds
		column.Len = count
		column.Nested = nil
		s.bounds, n.bounds = n.bounds, s.bounds[:0]
		inner := count
		if n.kind == schema.List {
			n.padOffsets(count)
			s.nested.Offsets, n.offsets = n.offsets, append(s.nested.Offsets[:0], 0)
			inner = n.members[0].cellCount()
		}
		if n.kind != schema.String {
			s.nested.Kind = n.kind
			s.nested.Members = b.members(s.nested.Members, n, inner, column)
			column.Nested = &s.nested
		}
		out = append(out, cells.Member{Name: n.name, Column: column})
	}
	return out
}
