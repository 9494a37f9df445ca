package detect

import (
	"bytes"
	"cmp"
	"slices"

	"arrowfeed/internal/parse/format/csv"
)

// Detection looks at no more rows than this, and at fewer when they are wide.
const (
	mostRows    = 2000
	enoughCells = 3000
	enoughRows  = 16
)

// row is a record near the start of a file. Its cells are cut only when they are asked for.
type row struct {
	start, stop, end int
	line             int64
	lines, width     int
	flaw             csv.Flaw
	quoted           int // how many fields have quotes
	blank, comment   bool

	cells []string
	kinds []kind
	worth float64 // of all its cells
}

// head is the start of a file, split in one dialect.
type head struct {
	data     []byte
	eof      bool
	splitter *csv.Splitter
	rows     []row
	// width is the number of fields that rows commonly have.
	width int
}

var commentMarks = []string{"#", "//", "%", "!", "*", ";", "--"}

// hasMarkApart finds the comments of a preamble that mixes its marks.
func hasMarkApart(line []byte) bool {
	return slices.ContainsFunc(commentMarks, func(mark string) bool { return bytes.HasPrefix(line, []byte(mark+" ")) })
}

// leadingComment returns the mark that starts the file's first lines but few of the others.
func leadingComment(data []byte, d csv.Dialect) string {
	data = bytes.TrimLeft(data, "\r\n")
	for _, mark := range commentMarks {
		if !bytes.HasPrefix(data, []byte(mark)) || mark == d.Delimiter.Text {
			continue
		}
		for at := 0; at < len(data); {
			stop, next := d.LineEnd(data, at, true)
			if stop > at && !bytes.HasPrefix(data[at:], []byte(mark)) {
				return mark
			}
			at = next
		}
	}
	return ""
}

// split reads rows from a position and line on. The rows before line `plainUntil` are one line each.
func split(data []byte, eof bool, d csv.Dialect, at int, line int64, comment string, plainUntil int64) *head {
	h := &head{data: data, eof: eof, splitter: csv.NewSplitter(d), rows: make([]row, 0, 64)}
	s := h.splitter
	for counted, cellCount := 0, 0; at < len(data) && counted < mostRows && (cellCount < enoughCells || counted < enoughRows); {
		r := row{start: at, line: line}
		if r.stop, r.end = d.LineEnd(data, at, eof); r.end < 0 {
			break
		}
		r.blank = len(bytes.Trim(data[at:r.stop], " \t")) == 0 && !bytes.Contains(data[at:r.stop], []byte(d.Delimiter.Text))
		r.comment = comment != "" && (bytes.HasPrefix(data[at:], []byte(comment)) || d.Comment == "" && hasMarkApart(data[at:r.stop]))
		if !r.blank && !r.comment && d.Comment == "" {
			comment = ""
		}
		if r.comment || line < plainUntil {
			s.SplitLine(data, at, 0)
		} else if !s.Split(data, at, eof, 0) {
			if counted > 0 {
				break
			}
			s.SplitLine(data, at, 0)
		}
		r.stop, r.end, r.lines, r.width, r.flaw = s.Stop, s.End, s.Lines, len(s.Fields), s.Flaw
		for _, field := range s.Fields {
			if field.Quoted {
				r.quoted++
			}
		}
		if !r.blank && !r.comment && line >= plainUntil {
			counted, cellCount = counted+1, cellCount+r.width
		}
		h.rows, at, line = append(h.rows, r), r.end, line+int64(r.lines)
	}
	h.width = h.commonWidth(plainUntil)
	return h
}

// commonWidth is the width that holds the most cells, among those that two rows share.
func (h *head) commonWidth(from int64) int {
	type tally struct{ width, rows int }
	var tallies []tally
	for i := range h.rows {
		r := &h.rows[i]
		if r.blank || r.comment || r.line < from {
			continue
		}
		at := slices.IndexFunc(tallies, func(t tally) bool { return t.width == r.width })
		if at < 0 {
			at, tallies = len(tallies), append(tallies, tally{width: r.width})
		}
		tallies[at].rows++
	}
	if tallies == nil {
		return 1
	}
	weight := func(t tally) int {
		switch {
		case t.width == 1:
			return t.rows / 2
		case t.rows == 1:
			return 1
		}
		return t.rows * t.width
	}
	return slices.MaxFunc(tallies, func(a, b tally) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(min(a.width, 2), min(b.width, 2)))
	}).width
}

// resplit leaves row i in the splitter.
func (h *head) resplit(i int) {
	if r := &h.rows[i]; r.lines == 1 && r.flaw != csv.Flawless {
		h.splitter.SplitLine(h.data, r.start, h.width)
	} else {
		h.splitter.Split(h.data[:r.end], r.start, true, 0)
	}
}

// at returns row i with its cells.
func (h *head) at(i int) *row {
	r := &h.rows[i]
	if r.cells == nil {
		h.resplit(i)
		r.cells = h.splitter.Strings(h.data, make([]string, 0, r.width))
		r.width, r.kinds = len(r.cells), make([]kind, len(r.cells))
		for c, cell := range r.cells {
			r.kinds[c] = kindOf(cell)
			r.worth += worth(cell, r.kinds[c], h.splitter.Fields[c].Quoted)
		}
	}
	return r
}

func (r *row) filled() (count int) {
	for _, k := range r.kinds {
		if k != empty {
			count++
		}
	}
	return count
}

// body picks a few rows of the common width, from the later half where no preamble is.
func (h *head) body(from int64) []int {
	const most = 12
	all := make([]int, 0, len(h.rows))
	for i := range h.rows {
		if r := &h.rows[i]; r.width == h.width && !r.blank && !r.comment && r.line >= from {
			all = append(all, i)
		}
	}
	later := all[len(all)/2:]
	picked := make([]int, 0, most)
	for i := range min(most, len(later)) {
		picked = append(picked, later[i*len(later)/min(most, len(later))])
	}
	return picked
}

// padRows gives a sheet's rows the empty cells that it does not store, and finds its width.
func (h *head) padRows() {
	for i := range h.rows {
		h.width = max(h.width, h.rows[i].width)
	}
	for i := range h.rows {
		if r := h.at(i); !r.blank {
			r.cells, r.kinds = append(r.cells, make([]string, h.width-r.width)...), append(r.kinds, make([]kind, h.width-r.width)...)
			r.width = h.width
		}
	}
}
