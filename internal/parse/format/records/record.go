// Package records is where a format with cells and types of its own plugs in.
//
// The format implements Reader. A Stream lets package detect look at the first
// records to find the Table among them, and a Source fills blocks from there on.
// Delimited text shares the Table and the rules for footers and surplus cells,
// but fills its own blocks, since its cells need not be copied.
package records

import (
	"strings"

	"arrowfeed/internal/parse/cells"
)

// Reader is a format that yields records.
type Reader interface {
	// Read adds the cells of the next line to an empty record, or returns io.EOF.
	// A line with no cells counts too. Empty cells at the end may be left off.
	Read(*Record) error
}

// syntax is how a record holds its cells: as a block does, so that one copy moves them there.
var syntax = cells.Syntax{Quote: '"', Typed: true, Errors: true}

const separator = ','

// Record is the cells of one line. Each is text, a typed value, or empty.
type Record struct {
	// Line counts from 1. The Stream sets it.
	Line int64
	data []byte
	ends []uint32 // of each cell, where a separator follows it
}

// AddText adds a cell that is text, even if it has only digits. Dates and times are text in ISO 8601.
func (r *Record) AddText(text []byte) {
	r.data = cells.AppendQuoted(r.data, text, syntax.Quote)
	r.endCell()
}

// AddValue adds a number, true or false, or an error that starts with #. It must have no quote.
func (r *Record) AddValue(value []byte) {
	r.data = append(r.data, value...)
	r.endCell()
}

// AddEmpty adds a cell with no value.
func (r *Record) AddEmpty() { r.endCell() }

func (r *Record) endCell() {
	r.ends = append(r.ends, uint32(len(r.data)))
	r.data = append(r.data, separator)
}

// Len is the number of cells.
func (r *Record) Len() int { return len(r.ends) }

// Size is what the record counts towards a sample or a block, in bytes.
func (r *Record) Size() int { return max(len(r.data), 1) }

// Written is the record as a notice quotes it: text in quotes, and commas between the cells.
func (r *Record) Written() []byte { return r.data[:r.Size()-1] }

// Cell returns the content of cell i, and whether that is text.
func (r *Record) Cell(i int) (content string, isText bool) {
	var scratch []byte
	text, isText := cells.Unquote(r.data[r.start(i):r.ends[i]], syntax.Quote, &scratch)
	return string(text), isText
}

// Strings returns the cells, trimmed. A blank line has one, which is empty.
func (r *Record) Strings() []string {
	texts := make([]string, max(r.Len(), 1))
	for i := range r.Len() {
		content, _ := r.Cell(i)
		texts[i] = strings.Trim(content, " \t")
	}
	return texts
}

func (r *Record) start(i int) uint32 {
	if i == 0 {
		return 0
	}
	return r.ends[i-1] + 1
}
