package detect

import (
	"strings"

	"arrowfeed/internal/parse/report"
)

// findUntypedHeader takes the first row that is not a title, in a table where nothing tells names from values.
func (l *layout) findUntypedHeader(until int) {
	if l.eof && until == l.count() && l.findHeaderOfNoRows() {
		return
	}
	for i := range until {
		if l.mayHeadUntyped(i, until) {
			l.header = i
			return
		}
	}
}

func (l *layout) mayHeadUntyped(i, until int) bool {
	r := l.at(i)
	gapFollows := i+2 < until && l.at(i+1).filled() == 0
	if r.filled() == 0 || l.isDrawnLine(r) {
		return false
	}
	if r.comment {
		spansTable := r.width == l.width && l.width > 1
		lastComment := !l.rows[min(i+1, l.count()-1)].comment
		return spansTable && lastComment && !strings.Contains(r.cells[0], " ")
	}
	hasRowsBelow := i+1 < until
	if hasRowsBelow && l.isTitle(r, gapFollows) {
		return false
	}
	return !l.isSparseFact(r, gapFollows)
}

// isTitle reports whether a row is one cell over several columns, and not their only name.
func (l *layout) isTitle(r *row, gapFollows bool) bool {
	if r.filled() != 1 || l.used <= 1 {
		return false
	}
	padded := l.used > 2 && !r.startsEmpty()
	return r.width == 1 || padded || gapFollows
}

// isSparseFact reports whether a row fills too little of a wide table, and is short or set apart.
func (l *layout) isSparseFact(r *row, gapFollows bool) bool {
	short := r.width*2 <= l.width
	return l.width > 3 && !l.isMostlyFilled(r) && (short || gapFollows)
}

// findHeaderOfNoRows recognises a file that ends with its header, or with the units under that.
func (l *layout) findHeaderOfNoRows() bool {
	last := l.count() - 1
	for last > 0 && l.rows[last].blank {
		last--
	}
	for i := max(last-1, 1); i <= last && l.width > 1; i++ {
		if l.isUnitsOfNoRows(i, last) {
			l.header, l.units = i-1, i
			return true
		}
	}
	if !l.isNamesAfterFacts(last) {
		return false
	}
	l.header = last
	return true
}

func (l *layout) isUnitsOfNoRows(i, last int) bool {
	r := l.at(i)
	units := 0
	for _, cell := range r.cells {
		if isUnit(cell) {
			units++
		}
	}
	if units*2 <= r.filled() || r.width != l.at(i-1).width {
		return false
	}
	// A row of text has a first cell, unless that is the unit of a timestamp.
	return l.at(last).startsEmpty() && (i == last || units > 1)
}

// isNamesAfterFacts reports whether a row is words after a gap, in a file that starts with something else.
func (l *layout) isNamesAfterFacts(i int) bool {
	if i < 2 {
		return false
	}
	r := l.at(i)
	if r.filled() < 2 || r.hasValues() || l.at(i-1).filled() > 0 {
		return false
	}
	first := l.at(0)
	return first.width != r.width || first.hasValues()
}

// doubtUntypedHeader compares a header with the cells below it. An address over addresses is a row.
func (d *detector) doubtUntypedHeader(l *layout) {
	if !l.hasHeader() {
		return
	}
	bothAddresses := func(name, cell string) bool { return isAddress(name) && isAddress(cell) }
	same := func(name, cell string) bool { return name == cell }
	switch {
	case l.anyNameAndCell(bothAddresses):
		l.header = -1
	case l.anyNameAndCell(same):
		d.notice(report.Warnf("line %d was taken for the header, although its text comes again below; set `header` to false if it is a row", l.at(l.header).line))
	}
}

func isAddress(text string) bool {
	return strings.Contains(text, "://") || strings.Index(text, "@") > 0
}

// anyNameAndCell reports whether some name of the header matches a cell of the body in its column.
func (l *layout) anyNameAndCell(match func(name, cell string) bool) bool {
	header := l.at(l.header)
	for _, r := range l.picked {
		if r.repeats(header) {
			continue
		}
		for c, name := range header.cells[:min(header.width, r.width)] {
			if name != "" && match(name, r.cells[c]) {
				return true
			}
		}
	}
	return false
}
