package xlsx

import (
	"errors"
	"io"
	"strconv"

	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/report"
)

// rows is a records.Reader for a sheet. A record is a row, so lines are the sheet's row numbers.
type rows struct {
	cells *cellReader
	// ahead says that the current cell is not in a record yet.
	ahead  bool
	line   int
	total  uint64
	moment []byte
}

// Read implements records.Reader. The empty rows after the last value are no records.
func (r *rows) Read(record *records.Record) error {
	r.line++
	err := r.addCells(record)
	if err == io.EOF && record.Len() > 0 {
		err = nil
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
		return &report.Error{Line: int64(r.line), Cause: bad.Cause, Cure: bad.Cure}
	}
	return err
}

func (r *rows) addCells(record *records.Record) error {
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
		}
		r.add(record, &r.cells.cell)
	}
}

func (r *rows) add(record *records.Record, c *cell) {
	switch {
	case c.kind == booleanCell:
		isTrue := c.text[0] != '0' && c.text[0]|0x20 != 'f'
		record.AddValue([]byte(strconv.FormatBool(isTrue)))
	case c.kind == errorCell && (c.text[0] != '#' || !isBare(c.text)):
		record.AddValue([]byte("#ERROR"))
	case c.kind == sharedCell, c.kind == textCell, c.kind == dateCell, !isBare(c.text):
		record.AddText(c.text)
	case c.style.date, c.style.clock:
		r.addSerial(record, c)
	default:
		record.AddValue(c.text)
	}
}

// addSerial adds a number that is shown as a moment. One that is no date stays a number.
func (r *rows) addSerial(record *records.Record, c *cell) {
	serial, err := strconv.ParseFloat(string(c.text), 64)
	if err != nil {
		record.AddValue(c.text)
		return
	}
	var isMoment bool
	r.moment, isMoment = appendMoment(r.moment[:0], serial, c.style, r.cells.book.epoch1904)
	switch {
	case !isMoment:
		record.AddValue(c.text)
	case string(r.moment) == falseLeapDayError:
		record.AddValue(r.moment)
	default:
		record.AddText(r.moment)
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
