package xlsx

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strconv"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/settings"
)

// Dialect is how a sheet is written out. Text is quoted; numbers, booleans and
// errors are bare. A row ends with the ASCII record separator, so that line
// breaks in cells do not count, and lines are the sheet's row numbers.
var Dialect = csv.Dialect{Delimiter: settings.Delimiter{Text: ","}, Quote: '"', Newline: 0x1e}

// Far past what spreadsheets allow, but a bound on the gaps that a reference can ask for.
const mostRows, mostColumns = 1 << 24, 1 << 15

// rows is the text of a sheet.
type rows struct {
	*Workbook
	tags   *scanner
	styles []style
	out    []byte
	sent   int
	total  uint64
	text   []byte
	// Positions from 1: of the cell being read, and of the last that was written.
	row, column         int
	lastRow, lastColumn int
	rowBytes            int
	err                 error
}

func (w *Workbook) rows(s sheet, styles []style) (io.Reader, error) {
	if s.part == "" {
		return bytes.NewReader(nil), nil
	}
	content, err := w.open(s.part) // closing it would only return its decompressor to a pool
	return &rows{Workbook: w, tags: newScanner(content, w.limits.MaxRecordBytes), styles: styles, lastRow: 1}, err
}

func (r *rows) Read(p []byte) (int, error) {
	if r.sent == len(r.out) {
		// Cells can share one long string, so the text may be far larger than the sheet.
		r.total += uint64(r.sent)
		r.out, r.sent, r.err = r.out[:0], 0, cmp.Or(r.err, r.checkExpansion(r.total))
	}
	for len(r.out) < min(len(p), 32<<10) && r.err == nil {
		switch {
		case !r.tags.next():
			r.err = r.tags.err
		case r.tags.opens("c"):
			r.err = r.cell()
		case r.tags.opens("row"):
			r.row, r.column, r.rowBytes = r.row+1, 0, 0
			r.tags.eachAttribute(r.place)
		}
		if r.err != nil && r.err != io.EOF {
			r.err = damaged(r.err)
		}
	}
	n := copy(p, r.out[r.sent:])
	if r.sent += n; r.sent < len(r.out) {
		return n, nil
	}
	return n, r.err
}

func integer(digits []byte) (n int) {
	for _, d := range digits {
		if d-'0' > 9 || n > 1<<40 {
			return -1
		}
		n = n*10 + int(d-'0')
	}
	return n
}

// place reads a reference such as 7 or C7.
func (r *rows) place(attribute byte, reference []byte) {
	if attribute != 'r' {
		return
	}
	column := 0
	for ; len(reference) > 0 && reference[0] >= 'A' && column <= mostColumns; reference = reference[1:] {
		column = column*26 + int(reference[0]&31)
	}
	if column > 0 {
		r.column = column
	}
	if len(reference) > 0 {
		r.row = integer(reference)
	}
}

func (r *rows) cell() error {
	var kind byte // s: shared, t: a formula's or inline text, b: boolean, e: error, d: ISO date
	var s style
	r.column++
	r.tags.eachAttribute(func(name byte, value []byte) {
		switch {
		case name == 't' && len(value) > 1:
			kind = 't'
		case name == 't' && len(value) == 1:
			kind = value[0]
		case name == 's':
			if i := integer(value); i >= 0 && i < len(r.styles) {
				s = r.styles[i]
			}
		default:
			r.place(name, value)
		}
	})
	text, formula, cached := r.text[:0], false, false
	for tags := r.tags; !tags.closes("c") && tags.next(); {
		switch {
		case tags.closes("v"):
			if cached = true; tags.closing {
				text = appendText(text, tags.before)
			}
		case tags.opens("is"):
			text, kind = tags.richText(text[:0], "is"), 't'
		case tags.opens("f"):
			formula = true
		}
	}
	if r.text = text; formula && len(text) == 0 && (!cached || kind != 't') {
		text, kind = []byte("#FORMULA_WITHOUT_RESULT"), 'e'
	}
	if kind == 's' && len(text) > 0 {
		var err error
		if text, err = r.shared.get(integer(bytes.TrimSpace(text))); err != nil {
			return err
		}
	}
	if len(text) == 0 {
		return nil
	}
	if err := r.moveTo(); err != nil {
		return err
	}
	if r.rowBytes += len(text); r.rowBytes > r.limits.MaxRecordBytes {
		return r.tags.tooLong()
	}
	r.write(text, kind, s)
	return nil
}

// moveTo writes the separators up to the current cell. So empty cells and rows at the end cost nothing.
func (r *rows) moveTo() error {
	if r.row < r.lastRow || r.row == r.lastRow && r.column <= r.lastColumn || r.row > mostRows || r.column > mostColumns {
		return fmt.Errorf("the cell in row %d, column %d is out of order or out of range", r.row, r.column)
	}
	for ; r.lastRow < r.row; r.lastRow, r.lastColumn = r.lastRow+1, 0 {
		r.out = append(r.out, Dialect.Newline)
	}
	for range r.column - max(r.lastColumn, 1) {
		r.out = append(r.out, ',')
	}
	r.lastColumn = r.column
	return nil
}

func isBare(text []byte) bool {
	for _, b := range text {
		if b <= ' ' || b == ',' || b == '"' {
			return false
		}
	}
	return true
}

func (r *rows) write(text []byte, kind byte, s style) {
	switch {
	case kind == 'b':
		r.out = strconv.AppendBool(r.out, text[0] != '0' && text[0]|0x20 != 'f')
	case kind == 'e' && (text[0] != '#' || !isBare(text)):
		r.out = append(r.out, "#ERROR"...)
	case kind == 's' || kind == 't' || kind == 'd' || !isBare(text):
		r.out = cells.AppendQuoted(r.out, text, Dialect.Quote)
	default:
		written := false
		if s.date || s.clock {
			if serial, err := strconv.ParseFloat(string(text), 64); err == nil {
				r.out, written = appendMoment(r.out, serial, s, r.epoch1904)
			}
		}
		if !written {
			r.out = append(r.out, text...)
		}
	}
}
