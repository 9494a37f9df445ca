package records

import "arrowfeed/internal/parse/cells"

// block is the memory of one cells.Block. Every row has all its cells, so one list of bounds serves every column.
type block struct {
	width      int
	data       []byte
	bounds     []uint32
	lines      []int64
	issues     []cells.Issue
	issueBytes int
}

var blocks cells.Pool[block, *block]

// Release implements cells.Memory.
func (b *block) Release() {
	b.issues = nil
	blocks.Put(b, b.data, 4*cap(b.bounds)+8*cap(b.lines))
}

// bytesWith is about what the block takes with one more record.
func (b *block) bytesWith(record *Record) int {
	return (len(b.data)+record.Size()+(b.rows()+1)*(4*b.width+8))*5/4 + b.issueBytes
}

// Line implements cells.Memory.
func (b *block) Line(row int) int64 { return b.lines[row] }

func (b *block) reset(width int) {
	b.width = width
	b.data = append(b.data[:0], make([]byte, cells.Pad)...)
	b.bounds = append(b.bounds[:0], cells.Pad-1)
	b.lines = b.lines[:0]
	b.issues = b.issues[:0]
	b.issueBytes = 0
}

func (b *block) rows() int { return len(b.lines) }

func (b *block) full() bool { return (b.rows()+1)*b.width > cells.MaxCells }

// add makes a row of a record's cells from one position to another, and of empty ones after them.
func (b *block) add(record *Record, from, to int) {
	start, base := record.start(from), uint32(len(b.data))
	b.data = append(b.data, record.data[start:record.start(to)]...)
	for _, end := range record.ends[from:to] {
		b.bounds = append(b.bounds, base+end-start)
	}
	for range b.width - (to - from) {
		b.bounds = append(b.bounds, uint32(len(b.data)))
		b.data = append(b.data, separator)
	}
	b.lines = append(b.lines, record.Line)
}

func (b *block) export(out *cells.Block) {
	b.data = append(b.data, make([]byte, cells.Pad)...)
	column := cells.Column{Data: b.data, Len: b.rows(), Syntax: syntax}
	for i := range out.Columns {
		if b.rows() > 0 {
			column.Bounds, column.Stride = b.bounds[i:], b.width
		}
		out.Columns[i].Column = column
	}
	out.Rows = b.rows()
	out.Issues = b.issues
}
