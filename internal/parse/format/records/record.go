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
	// repeats and days are the positions of the cells that AddRepeat and AddDays added.
	repeats, days []int
}

// Merge is a range of cells shown as one. Its lines count from 1 and its columns from 0, and it includes its ends.
type Merge struct{ Top, Bottom, Left, Right int32 }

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

// AddRepeat adds text that was typed in a cell above, with which this one is merged.
func (r *Record) AddRepeat(text []byte) {
	r.repeats = append(r.repeats, r.Len())
	r.AddText(text)
}

// AddDays adds a duration, as a number of days.
func (r *Record) AddDays(number []byte) {
	r.days = append(r.days, r.Len())
	r.AddValue(number)
}

// AddFrom adds cell i of another record.
func (r *Record) AddFrom(other *Record, i int) {
	if i < other.Len() {
		r.data = append(r.data, other.data[other.start(i):other.ends[i]]...)
	}
	r.endCell()
}

// Copy replaces the cells with those of another record.
func (r *Record) Copy(other *Record) {
	r.data = append(r.data[:0], other.data...)
	r.ends = append(r.ends[:0], other.ends...)
}

// ClearCells lets the cells be added again.
func (r *Record) ClearCells() { r.data, r.ends = r.data[:0], r.ends[:0] }

// ClearMarks forgets which cells were repeats or days. A Reader that adds those calls it first.
func (r *Record) ClearMarks() { r.repeats, r.days = r.repeats[:0], r.days[:0] }

// Repeats returns the positions of the cells that repeat one above.
func (r *Record) Repeats() []int { return r.repeats }

// Days returns the positions of the cells that are durations.
func (r *Record) Days() []int { return r.days }

// IsEmpty reports whether cell i has no value. It may lie past the last.
func (r *Record) IsEmpty(i int) bool { return i >= r.Len() || r.start(i) == r.ends[i] }

// IsText reports whether cell i is text, a date or a time. It may lie past the last.
func (r *Record) IsText(i int) bool { return i < r.Len() && r.data[r.start(i)] == syntax.Quote }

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
