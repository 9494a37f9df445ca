package detect

import (
	"slices"
	"strings"
)

// Facts such as "site,north" can outnumber the rows below them, or pass for
// rows themselves. They are told by having keys, and values of no one kind.

// mostFacts is how many lines are searched for the end of a preamble.
const mostFacts = 128

// tablePlace is where a table stands below a preamble. Each is a position in a head's rows.
type tablePlace struct{ header, data int }

// reachOfFacts is the last row at which a table may start under titles and facts, or 0.
func (d *detector) reachOfFacts(h *head) int {
	if d.tableLine > 0 {
		return 0
	}
	// One line of any kind may stand among facts, but two together start a table.
	reach := 0
	for reach < h.count()-1 && (h.mayBePreamble(reach) || h.mayBePreamble(reach+1)) {
		reach++
		if reach > mostFacts {
			return 0
		}
	}
	return reach
}

func (h *head) mayBePreamble(i int) bool {
	if h.rows[i].comment || h.at(i).isGap() {
		return true
	}
	r := h.at(i)
	key := firstFilled(r.cells)
	return r.kinds[key] == word && (r.filled() <= 2 || strings.Contains(r.cells[key], ":"))
}

// isGap reports whether a row only parts those around it.
func (r *row) isGap() bool { return r.filled() == 0 || r.isRule() }

// findTable looks, no further than a line, for a header with rows of its own.
func (h *head) findTable(lastLine int64) (tablePlace, bool) {
	for i := 1; i < h.count() && h.rows[i].line <= lastLine; i++ {
		if h.rows[i].comment || !h.at(i).isNames() {
			continue
		}
		table := tablePlace{header: i, data: h.pastUnits(i + 1)}
		if h.hasOwnRows(table) && h.standsApart(table) && !h.isLastFact(table) {
			return table, true
		}
	}
	return tablePlace{}, false
}

// isNames reports whether a row could be nothing but words that name several columns.
func (r *row) isNames() bool {
	spans := r.filled() >= 2 && r.filled()*2 > r.width
	return spans && !r.comment && !r.isRule() && !r.hasValues() && !r.isFaulty()
}

// isFaulty reports whether a row has a word for a failed reading in half its cells after the first.
func (r *row) isFaulty() bool {
	faults := 0
	for _, cell := range r.cells {
		if isFault(cell) {
			faults++
		}
	}
	return faults > 0 && faults*2 >= r.filled()-1
}

func (h *head) pastUnits(i int) int {
	for ; i < h.count(); i++ {
		r := h.at(i)
		isHeading := !r.hasValues() && (r.isGap() || r.startsEmpty() || slices.ContainsFunc(r.cells, isUnit))
		if !isHeading {
			break
		}
	}
	return i
}

// hasOwnRows reports whether a table has many rows with values, or a few with only notes and totals below them.
func (h *head) hasOwnRows(table tablePlace) bool {
	names := h.at(table.header)
	end := table.data
	for end < h.count() && h.linesUp(h.at(end), names) {
		end++
		if end-table.data == 2*severalRows {
			return true
		}
	}
	for i := end; i < h.count(); i++ {
		r := h.at(i)
		isNote := r.filled() < names.filled() && h.mayBePreamble(i)
		if !isNote && r.filled()*2 > names.filled() && !r.isRule() && !isTotal(r.cells) {
			return false
		}
	}
	return end > table.data
}

// linesUp allows a row one field more or less than its names, as a delimiter at the end of a line makes.
func (h *head) linesUp(r, names *row) bool {
	nearlyAsWide := r.width > 1 && max(r.width-names.width, names.width-r.width) <= 1
	return r.hasValues() && (h.grid || nearlyAsWide)
}

// standsApart reports whether a table cannot be the last lines of the facts above it.
func (h *head) standsApart(table tablePlace) bool {
	if h.at(table.header - 1).isGap() {
		return true
	}
	first := h.at(table.data)
	unlikeFacts := h.at(table.header).filled() > 2 || !slices.Contains(first.kinds, word)
	return unlikeFacts && table.header >= severalRows
}

// isLastFact reports whether a supposed header is one more key and value, over names that only resemble units: "t,mg".
func (h *head) isLastFact(table tablePlace) bool {
	below := h.at(table.header + 1)
	if h.at(table.header).filled() > 2 || h.at(table.header-1).isGap() || !below.isNames() {
		return false
	}
	letterOverMoments := len(below.cells[0]) == 1 && h.at(table.data).kinds[0] == moment
	return letterOverMoments || slices.ContainsFunc(withoutEmptyEnd(below.cells), func(cell string) bool { return !isUnit(cell) })
}

// isDated reports whether a table's first row has a date or a time, as a logger's and a statement's do.
func (h *head) isDated(table tablePlace) bool { return slices.Contains(h.at(table.data).kinds, moment) }

// isListAbove reports whether the keys and values above a line are a table of their own: names, over values of one kind.
func (h *head) isListAbove(line int64) bool {
	var counts [kinds]int
	pairs := 0
	for i := range h.rowAt(int(line)) {
		if h.rows[i].comment || h.at(i).filled() < 2 || h.at(i).isRule() {
			continue
		}
		r := h.at(i)
		if pairs == 0 && r.hasValues() {
			return false
		}
		pairs++
		if pairs == 1 {
			continue
		}
		if last := len(withoutEmptyEnd(r.cells)) - 1; isFault(r.cells[last]) {
			counts[marker]++
		} else {
			counts[r.kinds[last]]++
		}
	}
	commonest := slices.Max(counts[word:])
	return pairs > 1 && (commonest+counts[marker])*10 >= (pairs-1)*9
}

// lineUnderFacts returns where a table starts in one reading of a file, whose usual reading is given too; or 0.
func (h *head) lineUnderFacts(usual *head, reach int) int64 {
	table, found := h.findTable(usual.rows[reach].line)
	if !found {
		return 0
	}
	line := h.rows[table.header].line
	if usual.isListAbove(line) && !h.isDated(table) {
		return 0
	}
	return line
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
