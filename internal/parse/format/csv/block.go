package csv

import (
	"bytes"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
)

// block is the memory of one cells.Block. While all its rows are ordinary, the
// index of separators is their bounds. After that, each cell has a pair of its own.
type block struct {
	data   []byte // a window of the text
	copies []byte // cells that are not in the text as they stand
	index  []uint32
	pairs  []uint32
	copied []int // the pairs that are offsets in copies
	lines  []int64
	issues []cells.Issue
	shorts []int // the widths of short rows, for the sample
	cursor
}

// cursor is the part of a block that starts from zero.
type cursor struct {
	room             *allowance.Gauge
	issueBytes       int
	at, rows, width  int
	stride           int // the fields of an ordinary row, spare ones included
	firstLine        int64
	newline          byte
	paired           bool
	crlf, multiline  bool
	oversize, closed bool
	disputed         bool // the index and the Splitter may disagree on the next record
}

var blocks cells.Pool[block, *block]

// Release implements cells.Memory.
func (b *block) Release() {
	b.room, b.issues = nil, nil
	blocks.Put(b, b.data, 4*(cap(b.index)+cap(b.pairs))+8*(cap(b.copied)+cap(b.lines))+cap(b.copies))
}

// makeRoom asks for an index of so many entries, and for the pairs of the rows so far and some more.
func (b *block) makeRoom(entries, rows int) {
	const perCell, perRow = 10, 20 // with the slack of slices that grow
	b.room.Reach(4*entries + rows*(perCell*b.width+perRow) + 10*len(b.copied) + 2*len(b.copies) + b.issueBytes)
}

func (b *block) reset(s *Source, at int, room *allowance.Gauge) {
	b.cursor = cursor{room: room, at: at, width: len(s.Names), stride: len(s.Names) + s.Spare, firstLine: s.line, newline: s.Newline}
	b.copies = b.copies[:0]
	b.pairs = b.pairs[:0]
	b.copied = b.copied[:0]
	b.lines = b.lines[:0]
	b.issues = b.issues[:0]
	b.shorts = b.shorts[:0]
}

func (b *block) full() bool { return b.closed || (b.rows+1)*b.width > cells.MaxCells }

// takesMore reports whether the next record starts before a position, and may be added.
func (b *block) takesMore(limit int) bool { return b.at < limit && !b.full() && !b.oversize }

// Line implements cells.Memory.
func (b *block) Line(row int) int64 {
	if !b.paired && !b.multiline {
		return b.firstLine + int64(row)
	}
	if len(b.lines) == 0 {
		b.lines = append(b.lines, b.firstLine)
	}
	for known := len(b.lines); known <= row; known++ {
		previous := b.data[b.index[(known-1)*b.stride]+1 : b.index[known*b.stride]+1]
		b.lines = append(b.lines, b.lines[known-1]+int64(bytes.Count(previous, []byte{b.newline})))
	}
	return b.lines[row]
}

// spread gives the rows taken so far their pairs and lines, so that other kinds of row can follow.
func (b *block) spread() {
	if b.paired {
		return
	}
	b.makeRoom(len(b.index), b.rows)
	if b.rows > 0 {
		b.multiline = true
		b.Line(b.rows - 1)
	}
	b.paired = true
	for row := range b.rows {
		bounds := b.index[row*b.stride:]
		for i := range b.width - 1 {
			b.pairs = append(b.pairs, bounds[i], bounds[i+1])
		}
		b.pairs = b.appendLastCell(b.pairs, row)
	}
}

func (b *block) appendLastCell(pairs []uint32, row int) []uint32 {
	before, end := b.index[row*b.stride+b.width-1], b.index[row*b.stride+b.width]
	for b.crlf && end > before+1 && b.data[end-1] == '\r' {
		end--
	}
	return append(pairs, before, end)
}

// addCell adds a field of a record, or an absent cell.
func (b *block) addCell(f Field, record *Record, quote byte) {
	if f.Start == f.End && !f.Quoted {
		b.pairs = append(b.pairs, cells.Absent, cells.Absent+1)
		return
	}
	if f.Copied {
		text := record.Copies[f.Start:f.End]
		f.Start = len(b.copies)
		if quote != 0 && (f.Quoted || text[0] == quote) {
			b.copies = cells.AppendQuoted(b.copies, text, quote)
		} else {
			b.copies = append(b.copies, text...)
		}
		f.End = len(b.copies)
		b.copies = append(b.copies, '\n')
		b.copied = append(b.copied, len(b.pairs))
	}
	b.pairs = append(b.pairs, uint32(f.Start-1), uint32(f.End))
}

func (b *block) export(s *Source, out *cells.Block) {
	data := s.stream.Grow(b.data, len(b.copies)+cells.Pad)
	b.data = data
	for _, i := range b.copied {
		b.pairs[i], b.pairs[i+1] = b.pairs[i]+uint32(len(data)), b.pairs[i+1]+uint32(len(data))
	}
	data = append(data, b.copies...)
	column := cells.Column{Data: data[:len(data)+cells.Pad], Len: b.rows, Syntax: cells.Syntax{Quote: s.Quote}}
	s.Label(out)
	for i := range out.Columns {
		switch {
		case b.rows == 0:
		case b.paired:
			column.Bounds, column.Stride = b.pairs[2*i:], 2*b.width
		case b.crlf && i == b.width-1:
			for row := range b.rows {
				b.pairs = b.appendLastCell(b.pairs, row)
			}
			column.Bounds, column.Stride = b.pairs, 2
		default:
			column.Bounds, column.Stride = b.index[i:], b.stride
		}
		out.Columns[i].Column = column
	}
	out.Rows = b.rows
	out.Issues = b.issues
}
