package xlsx

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"arrowfeed/internal/parse/allowance"
)

// Far past what spreadsheets allow, but a bound on the gaps that a reference can ask for.
const mostRows, mostColumns = 1 << 24, 1 << 15

// The kinds of cell that are not numbers, by their attribute t.
const (
	sharedCell  = 's'
	textCell    = 't' // a formula's or inline text
	booleanCell = 'b'
	errorCell   = 'e'
	dateCell    = 'd' // in ISO 8601
)

// cell is a stored value.
type cell struct {
	text  []byte
	kind  byte
	style style
}

// cellReader steps through the cells of a sheet that have values.
type cellReader struct {
	book   *Workbook
	tags   *scanner
	styles []style
	// The current cell, valid until the next.
	cell
	buffer []byte
	// Positions from 1: of the cell being read, and of the last that had a value.
	row, column         int
	lastRow, lastColumn int
	rowBytes            int
}

func (w *Workbook) cells(s Sheet, styles []style, memory *allowance.Account) (*cellReader, error) {
	var content io.Reader = strings.NewReader("")
	if s.part != "" {
		var err error
		// Closing it would only return its decompressor to a pool.
		if content, err = w.open(s.part); err != nil {
			return nil, err
		}
	}
	return &cellReader{book: w, tags: newScanner(content, w.limits.MaxRecordBytes, memory), styles: styles, lastRow: 1}, nil
}

// next moves to the next cell with a value, or returns io.EOF.
func (r *cellReader) next() error {
	for r.tags.next() {
		switch {
		case r.tags.opens("c"):
			if err := r.readCell(); err != nil {
				return damaged(err)
			}
			if len(r.text) > 0 {
				return nil
			}
		case r.tags.opens("row"):
			r.row++
			r.column = 0
			r.rowBytes = 0
			r.tags.eachAttribute(r.place)
		}
	}
	if r.tags.err == io.EOF {
		return io.EOF
	}
	return damaged(r.tags.err)
}

func (r *cellReader) readCell() (err error) {
	r.cell = cell{}
	r.column++
	r.tags.eachAttribute(r.readAttribute)
	r.readValue()
	if r.kind == sharedCell && len(r.text) > 0 {
		if r.text, err = r.book.shared.get(integer(bytes.TrimSpace(r.text))); err != nil {
			return err
		}
	}
	if len(r.text) == 0 {
		return nil
	}
	inOrder := r.row > r.lastRow || r.row == r.lastRow && r.column > r.lastColumn
	if !inOrder || r.row > mostRows || r.column > mostColumns {
		return fmt.Errorf("the cell in row %d, column %d is out of order or out of range", r.row, r.column)
	}
	r.lastRow, r.lastColumn = r.row, r.column
	r.rowBytes += len(r.text)
	if r.rowBytes > r.book.limits.MaxRecordBytes {
		return r.tags.tooLong()
	}
	r.tags.makeRoom(r.rowBytes)
	return nil
}

func (r *cellReader) readAttribute(name byte, value []byte) {
	switch {
	case name == 't' && len(value) > 1:
		r.kind = textCell
	case name == 't' && len(value) == 1:
		r.kind = value[0]
	case name == 's':
		if i := integer(value); i >= 0 && i < len(r.styles) {
			r.style = r.styles[i]
		}
	default:
		r.place(name, value)
	}
}

func (r *cellReader) readValue() {
	if written, ok := r.tags.loneValue(); ok {
		r.buffer = appendText(r.buffer[:0], written)
		r.text = r.buffer
		return
	}
	text := r.buffer[:0]
	var formula, cached bool
	for tags := r.tags; !tags.closes("c") && tags.next(); {
		switch {
		case tags.closes("v"):
			cached = true
			if tags.closing {
				text = appendText(text, tags.before)
			}
		case tags.opens("is"):
			text = tags.richText(text[:0], "is")
			r.kind = textCell
		case tags.opens("f"):
			formula = true
		}
	}
	r.buffer = text
	r.text = text
	hasResult := len(text) > 0 || cached && r.kind == textCell
	if formula && !hasResult {
		r.text = []byte("#FORMULA_WITHOUT_RESULT")
		r.kind = errorCell
	}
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
func (r *cellReader) place(attribute byte, reference []byte) {
	if attribute != 'r' {
		return
	}
	column, row := splitReference(reference)
	if column > 0 {
		r.column = column
	}
	if len(row) > 0 {
		r.row = integer(row)
	}
}

// splitReference returns a column from 1, or 0 for none, and the digits of a row.
func splitReference(reference []byte) (column int, row []byte) {
	for ; len(reference) > 0 && reference[0] >= 'A' && column <= mostColumns; reference = reference[1:] {
		column = column*26 + int(reference[0]&31)
	}
	return column, reference
}
