package detect

import (
	"cmp"
	"slices"
)

// Detection looks at no more rows than this, and at fewer when they are wide.
const (
	mostRows    = 2000
	enoughCells = 3000
	enoughRows  = 16
)

// severalRows is the fewest that show a pattern.
const severalRows = 3

// source is what the layout asks of the format behind a head. A row is given by its position there.
type source interface {
	// cut returns a row's cells, trimmed.
	cut(i int) []string
	// heading returns a row's cells as names or units, in a slice of their own.
	heading(l *layout, i int, trim bool) []string
	// unnamedColumn is the first column that a header with too few names leaves out.
	unnamedColumn(l *layout, names int) int
}

// head is the first records of a file.
type head struct {
	source
	rows []row
	// firstLine is where the first row starts, or would.
	firstLine int64
	// top, unless 0, is the line of a header that was found under facts.
	top int64
	eof bool
	// width is the number of fields that rows commonly have.
	width int
	// grid says that cells have fixed places, so a row's width means nothing.
	grid        bool
	commentMark string
}

// row is a record of a head. Its cells are cut only when they are asked for.
type row struct {
	written        []byte
	line           int64
	lines, width   int
	blank, comment bool

	cells []string
	kinds []kind
}

// quota counts the rows of a head as they are read.
type quota struct{ rows, cells int }

func (q *quota) add(r *row, from int64) {
	if r.counts(from) {
		q.rows++
		q.cells += r.width
	}
}

func (q *quota) met() bool {
	return q.rows >= mostRows || q.cells >= enoughCells && q.rows >= enoughRows
}

// counts reports whether a row may belong to a table that starts on a line or later.
func (r *row) counts(from int64) bool { return !r.blank && !r.comment && r.line >= from }

func (r *row) setCells(cells []string) {
	r.cells = cells
	r.width = len(cells)
	r.kinds = make([]kind, len(cells))
	for c, cell := range cells {
		r.kinds[c] = kindOf(cell)
	}
}

func (r *row) filled() (count int) {
	for _, k := range r.kinds {
		if k != empty {
			count++
		}
	}
	return count
}

func (r *row) hasValues() bool { return slices.ContainsFunc(r.kinds, kind.isValue) }

func (r *row) isRule() bool { return isRule(r.cells) }

func (r *row) startsEmpty() bool { return r.kinds[0] == empty }

func (r *row) repeats(other *row) bool { return slices.Equal(r.cells, other.cells) }

func (h *head) count() int { return len(h.rows) }

// at returns row i with its cells.
func (h *head) at(i int) *row {
	r := &h.rows[i]
	if r.cells == nil {
		r.setCells(h.cut(i))
	}
	return r
}

// rowAt returns the position of the first row that starts on or after a line.
func (h *head) rowAt(line int) int {
	at, _ := slices.BinarySearchFunc(h.rows, int64(line), func(r row, line int64) int { return cmp.Compare(r.line, line) })
	return at
}

// lineOf returns the line on which row i starts. That may be the row after the last.
func (h *head) lineOf(i int) int64 {
	if i == 0 {
		return h.firstLine
	}
	return h.rows[i-1].line + int64(h.rows[i-1].lines)
}

// startAt leaves the lines above one to the preamble.
func (h *head) startAt(line int64) {
	h.top = line
	if !h.grid {
		h.width = h.commonWidth(line)
	}
}

func (h *head) topRow() int { return h.rowAt(int(h.top)) }

func (h *head) isBlank() bool {
	return !slices.ContainsFunc(h.rows, func(r row) bool { return !r.blank })
}

// commonWidth is the width that holds the most cells, among those that two rows share.
func (h *head) commonWidth(from int64) int {
	type tally struct{ width, rows int }
	var tallies []tally
	for i := range h.rows {
		r := &h.rows[i]
		if !r.counts(from) {
			continue
		}
		at := slices.IndexFunc(tallies, func(t tally) bool { return t.width == r.width })
		if at < 0 {
			at = len(tallies)
			tallies = append(tallies, tally{width: r.width})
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

// body picks a few rows of the common width, from the later half where no preamble is.
func (h *head) body(from int64) []int {
	const most = 12
	all := make([]int, 0, len(h.rows))
	for i := range h.rows {
		if r := &h.rows[i]; r.width == h.width && r.counts(from) {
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

// padRows gives the rows of a grid the empty cells that they leave off.
func (h *head) padRows() {
	for i := range h.rows {
		if r := h.at(i); !r.blank {
			r.cells = append(r.cells, make([]string, h.width-r.width)...)
			r.kinds = append(r.kinds, make([]kind, h.width-r.width)...)
			r.width = h.width
		}
	}
}
