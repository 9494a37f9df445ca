package xlsx

import (
	"errors"
	"io"
	"strconv"

	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/report"
)

// Rows is a records.Reader for a sheet. A record is a row, so lines are the sheet's row numbers.
type Rows struct {
	cells *cellReader
	// ahead says that the current cell is not in a record yet.
	ahead  bool
	line   int
	total  uint64
	shown  []byte
	filler filler
	// hasGaps says that the current row has an empty cell before its last value.
	hasGaps bool
	// numeric has the columns whose numbers stay numbers, and turned says that some number has not.
	numeric func(column int) bool
	turned  bool
}

// KeepNumbers leaves the padded numbers and Thai dates of some columns, counted from 0, as they are stored.
// It reports whether that is in time for all the rows.
func (r *Rows) KeepNumbers(numeric func(column int) bool) (inTime bool) {
	r.numeric = numeric
	return !r.turned
}

// Merges returns the merged ranges near the top of the sheet.
func (r *Rows) Merges() ([]records.Merge, error) {
	_, err := r.filler.merges.startingOn(r.filler.aboveLine)
	return r.filler.merges.top, err
}

// Read implements records.Reader. The empty rows after the last value are no records.
func (r *Rows) Read(record *records.Record) error {
	r.line++
	r.hasGaps = false
	record.ClearMarks()
	err := r.addCells(record)
	if err == io.EOF && record.Len() > 0 {
		err = nil
	}
	if err == nil && record.Len() > 0 {
		err = r.filler.fill(record, int32(r.line), r.hasGaps, r.cells.book.limits.MaxRecordBytes)
	}
	if err == nil {
		// Cells can share one long string, so the records may be far larger than the sheet.
		r.total += uint64(record.Size())
		err = r.cells.book.checkExpansion(r.total)
	}
	if err == nil {
		return nil
	}
	if bad, ok := errors.AsType[*report.Error](err); ok {
		return &report.Error{Line: int64(r.line), Cause: bad.Cause, Cure: bad.Cure, Scope: bad.Scope}
	}
	return err
}

func (r *Rows) addCells(record *records.Record) error {
	for {
		if !r.ahead {
			if err := r.cells.next(); err != nil {
				return err
			}
		}
		r.ahead = r.cells.row > r.line
		if r.ahead {
			return nil
		}
		for record.Len() < r.cells.column-1 {
			record.AddEmpty()
			r.hasGaps = true
		}
		r.add(record, &r.cells.cell)
	}
}

func (r *Rows) add(record *records.Record, c *cell) {
	switch {
	case c.kind == booleanCell:
		isTrue := c.text[0] != '0' && c.text[0]|0x20 != 'f'
		record.AddValue([]byte(strconv.FormatBool(isTrue)))
	case c.kind == errorCell && (c.text[0] != '#' || !isBare(c.text)):
		record.AddValue([]byte("#ERROR"))
	case c.kind == sharedCell, c.kind == textCell, c.kind == dateCell, !isBare(c.text):
		record.AddText(c.text)
	case c.style.thai && !r.mayTurn(record.Len()):
		record.AddValue(c.text)
	case c.style.date, c.style.clock:
		r.addSerial(record, c)
	case c.style.duration:
		record.AddDays(c.text)
	case c.style.sections != nil:
		r.addShown(record, c)
	default:
		record.AddValue(c.text)
	}
}

// mayTurn reports whether a column's number may become text, and notes that it does.
func (r *Rows) mayTurn(column int) bool {
	if r.numeric != nil && r.numeric(column) {
		return false
	}
	r.turned = true
	return true
}

// addShown adds a number that its format may show as a bound or as an identifier.
func (r *Rows) addShown(record *records.Record, c *cell) {
	stored, err := strconv.ParseFloat(string(c.text), 64)
	section, n := c.style.sections.choose(stored)
	switch {
	case err == nil && section.bound != "":
		r.shown = section.appendBound(r.shown[:0], n)
		record.AddText(r.shown)
	case err == nil && section.mask != "" && isIdentifier(n) && r.mayTurn(record.Len()):
		r.shown = section.appendMasked(r.shown[:0], n)
		record.AddText(r.shown)
	default:
		record.AddValue(c.text)
	}
}

// addSerial adds a number that is shown as a moment. One that is no date stays a number.
func (r *Rows) addSerial(record *records.Record, c *cell) {
	serial, err := strconv.ParseFloat(string(c.text), 64)
	if err != nil {
		record.AddValue(c.text)
		return
	}
	var isMoment bool
	r.shown, isMoment = appendMoment(r.shown[:0], serial, c.style, r.cells.book.epoch1904)
	switch {
	case !isMoment:
		record.AddValue(c.text)
	case string(r.shown) == falseLeapDayError:
		record.AddValue(r.shown)
	default:
		record.AddText(r.shown)
	}
}

// isBare reports whether a stored value can pass for a number or an error.
func isBare(text []byte) bool {
	for _, b := range text {
		if b <= ' ' || b == ',' || b == '"' {
			return false
		}
	}
	return true
}
