// Package cells is where formats and converters meet. A format finds records
// and cells and hands them over a block at a time, as offsets into its text.
package cells

import (
	"bytes"

	"arrowfeed/internal/schema"
)

// Pad is how many bytes of Data must come before the first cell and after the
// last, because converters load whole vectors around a cell.
const Pad = 64

// Absent and the number after it are the bounds of a cell that a record does not have.
const Absent = Pad - 2

// Syntax says how cells are written.
type Syntax struct {
	// Quote, unless 0, encloses every cell that begins with it, and is doubled inside.
	Quote byte
	// Typed is for formats that know text from numbers: only quoted cells are text.
	Typed bool
	// Errors is for formats whose bare cells that begin with # are errors, not values.
	Errors bool
}

// Column is the cells of one column in one block. An absent value is an empty cell.
type Column struct {
	// Cell i is Data[Bounds[i*Stride]+1 : Bounds[i*Stride+1]], so that an
	// index of separators serves as the bounds of every column at once.
	Data   []byte
	Bounds []uint32
	Stride int
	Len    int
	Syntax

	// Nested is set when the cells are the text of objects or arrays.
	Nested *Nested
}

// Nested is the inside of a column of objects or of arrays.
type Nested struct {
	Kind schema.Kind // Struct or List
	// Members has a column per key, each as long as its parent, or the one column of a list's elements.
	Members []Member
	// Offsets says that list i is the elements from Offsets[i] to Offsets[i+1].
	Offsets []int32
}

// Member is a named column. From block to block, members are only ever added at the end.
type Member struct {
	Name, Unit string
	Column
}

// Raw returns cell i as it is written.
func (c *Column) Raw(i int) []byte {
	at := i * c.Stride
	return c.Data[c.Bounds[at]+1 : c.Bounds[at+1]]
}

// Text returns cell i without its quotes. The result may live in scratch.
func (c *Column) Text(i int, scratch *[]byte) (text []byte, quoted bool) {
	return Unquote(c.Raw(i), c.Quote, scratch)
}

// Slice returns the cells from one position to another. It leaves out what is nested in them.
func (c *Column) Slice(from, to int) Column {
	return Column{Data: c.Data, Bounds: c.Bounds[from*c.Stride:], Stride: c.Stride, Len: to - from, Syntax: c.Syntax}
}

// Unquote undoes AppendQuoted, and leaves a bare cell as it is.
func Unquote(raw []byte, quote byte, scratch *[]byte) (text []byte, quoted bool) {
	if quote == 0 || len(raw) < 2 || raw[0] != quote {
		return raw, false
	}
	rest := raw[1 : len(raw)-1]
	text = (*scratch)[:0]
	for {
		at := bytes.IndexByte(rest, quote)
		if at < 0 && len(text) == 0 {
			return rest, true
		}
		if at < 0 {
			*scratch = append(text, rest...)
			return *scratch, true
		}
		text = append(text, rest[:at+1]...)
		rest = rest[min(at+2, len(rest)):]
	}
}

// AppendQuoted appends text as a quoted cell.
func AppendQuoted(dst, text []byte, quote byte) []byte {
	dst = append(dst, quote)
	for {
		at := bytes.IndexByte(text, quote)
		if at < 0 {
			return append(append(dst, text...), quote)
		}
		dst = append(dst, text[:at+1]...)
		dst = append(dst, quote)
		text = text[at+1:]
	}
}

// IsBlank reports whether a byte is dropped by trimming.
func IsBlank(b byte) bool { return b == ' ' || b == '\t' }

// Trim drops the blanks around text.
func Trim(text []byte) []byte {
	for len(text) > 0 && IsBlank(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && IsBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}
