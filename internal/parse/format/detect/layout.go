package detect

import (
	"slices"
	"strings"
)

// layout is which rows of a head are what. Each is a position in its rows, or -1.
type layout struct {
	*head
	*profile
	header, lastHeader, units, data int
}

func (l *layout) count() int { return len(l.head.rows) }

// isData reports whether a row is plainly data.
func (l *layout) isData(i int) bool {
	r := l.at(i)
	if r.comment && (r.width != l.width || strings.ContainsAny(r.cells[0], " \t") || len(r.cells[0]) < 2) {
		return false
	}
	fits, misfits := l.fit(r)
	wideEnough := r.width == l.width || r.width*2 > l.width && r.width < 2*l.width && l.leads(r)
	return wideEnough && misfits == 0 && fits > 0 && (l.leads(r) && (r.filled() > 1 || l.used == 1) || fits*2 >= l.typed && !l.alwaysLeads())
}

// isWordy reports whether a row spans the table and has words where the body has values.
func (l *layout) isWordy(i int) bool {
	r := l.at(i)
	if r.blank || r.width*3 < l.width*2 || r.width == 1 && l.width > 1 || isRule(r.cells) {
		return false
	}
	fits, misfits := l.fit(r)
	full := r.filled()*2 > l.used || l.width == 2 && r.kinds[0] == empty
	return full && (misfits > fits || l.namesYears(r))
}

// nameScore is from 0 to 1: the share of columns for which a row has a name of their own.
func (l *layout) nameScore(i int) float64 {
	r := l.at(i)
	seen, score := make(map[string]bool, len(r.cells)), 0.0
	for c, cell := range r.cells {
		switch {
		case cell == "" || seen[cell]:
		case r.kinds[c].isValue(), strings.HasSuffix(cell, ":"):
			score += 0.3
		case isUnit(cell):
			score += 0.7
		default:
			score++
		}
		seen[cell] = true
	}
	return score / float64(max(l.width, r.width))
}

// findTop returns the first row of data from one row until another, and the last wordy row above it.
func (l *layout) findTop(from, until int) (data, wordy int) {
	wordy = -1
	for data = from; data < until; data++ {
		r := l.at(data)
		switch isWordy := l.isWordy(data); {
		case isWordy && (wordy < 0 || !l.isData(data)):
			wordy = data
		case l.isData(data), wordy >= 0 && !r.comment && r.width >= l.width && l.leads(r):
			return data, wordy
		}
	}
	return data, wordy
}

// findHeader looks above a row for the header of a table that has typed columns.
func (l *layout) findHeader(until int) {
	var wordy int
	l.data, wordy = l.findTop(0, until)
	if wordy < 0 || l.width == 2 {
		l.data, wordy = l.pastPairs(l.data, wordy, until)
	}
	if wordy < 0 {
		l.header = l.doubtfulHeader()
		return
	}
	// Of the rows that stand together above the data, the one with the best names.
	l.header = wordy
	for i := wordy - 1; i >= 0 && l.rowsAreAlike(i, wordy); i-- {
		better, tolerance := l.nameScore(i)-l.nameScore(l.header), -0.15
		if i == 0 && !slices.ContainsFunc(l.at(i).kinds, kind.isValue) {
			tolerance = -0.35 // short names look like units
		}
		if l.isWordy(i) && (better > 0 || better > tolerance && l.continues(i, l.header) || l.isUnits(l.header) && !l.isUnits(i)) {
			l.header = i
		}
	}
	if r := l.at(l.header); r.comment && (slices.ContainsFunc(r.kinds, kind.isValue) || r.width > l.width+1 || r.width < l.width || !l.onlyHeadingsBetween(l.header, l.data)) {
		l.header = -1
	}
}

// continues reports whether a lower row may belong to a table that starts at an
// upper one. In two columns the upper may as well be a fact such as "site,north".
func (l *layout) continues(upper, lower int) bool {
	above, below := l.at(upper), l.at(lower)
	if strings.ContainsFunc(above.cells[0], isDigit) && !strings.ContainsFunc(below.cells[0], isDigit) && l.typed > 1 && l.nameScore(lower) > 0.9 && !l.isUnits(lower) {
		return false // a model or serial number, over names that need no help
	}
	startsBlock := upper == 0 || l.at(upper-1).width != above.width || l.at(upper-1).comment || l.at(upper-1).filled() < 2
	return above.width == below.width && (l.width > 2 || l.typed < 2 && startsBlock || slices.Equal(above.cells, below.cells))
}

func (l *layout) rowsAreAlike(i, wordy int) bool {
	r := l.at(i)
	return r.comment == l.at(wordy).comment && (r.width == l.at(wordy).width || l.at(wordy).width != l.width || isRule(r.cells)) && (l.isWordy(i) || isRule(r.cells) && l.isUnits(i+1) || l.isUnits(i))
}

func (l *layout) onlyHeadingsBetween(header, data int) bool {
	for i := header + 1; i < data; i++ {
		if r := l.at(i); r.comment && !l.isUnits(i) && strings.Trim(strings.Join(r.cells, ""), "#-= ") != "" {
			return false
		}
	}
	return true
}

// pastPairs looks past a short run of facts such as "serial,1234" for a gap, a header and a longer table.
func (l *layout) pastPairs(data, wordy, until int) (int, int) {
	const mostFacts = 40
	for gap := data + 1; gap < min(until, data+mostFacts); gap++ {
		if r := l.at(gap); r.filled() > 0 && !isRule(r.cells) {
			continue
		}
		later, header := l.findTop(gap, until)
		if header >= 0 && (until-later > gap-data || wordy < 0) && l.at(data).kinds[0] == word && (wordy < 0 || !slices.Equal(l.at(wordy).cells, l.at(header).cells)) {
			return later, header
		}
	}
	return data, wordy
}

// doubtfulHeader is the row just above the data if it is not plainly data, nor a title.
func (l *layout) doubtfulHeader() int {
	for i := range l.data {
		r := l.at(i)
		_, misfits := l.fit(r)
		if r.comment || misfits == 0 || isRule(r.cells) {
			continue
		}
		if r.width == l.width && r.filled()*2 > l.used || i == 0 && l.data == 1 && r.filled() > 1 && !slices.ContainsFunc(r.kinds, kind.isValue) {
			return i
		}
	}
	return -1
}

// findTextHeader takes the first row that is not a title, in a table where nothing tells names from values.
func (l *layout) findTextHeader(until int) {
	if l.eof && until == l.count() && l.findHeaderOfNoRows() {
		return
	}
	for i := range until {
		r := l.at(i)
		gapFollows := i+2 < until && l.at(i+1).filled() == 0
		switch filled := r.filled(); {
		case filled == 0, isRule(r.cells) && l.width > 1:
		case r.comment:
			if r.width == l.width && l.width > 1 && !strings.Contains(r.cells[0], " ") && !l.head.rows[min(i+1, l.count()-1)].comment {
				l.header = i
				return
			}
		case filled == 1 && l.used > 1 && i+1 < until && (r.width == 1 || l.used > 2 && r.kinds[0] != empty || gapFollows):
		case l.width > 3 && filled*2 <= l.used && (r.width*2 <= l.width || gapFollows):
		default:
			l.header = i
			return
		}
	}
}

// findHeaderOfNoRows recognises a file that ends with its header, or with the units under that.
func (l *layout) findHeaderOfNoRows() bool {
	last := l.count() - 1
	for last > 0 && l.head.rows[last].blank {
		last--
	}
	for i := max(last-1, 1); i <= last && l.width > 1; i++ {
		r, units := l.at(i), 0
		for _, cell := range r.cells {
			if isUnit(cell) {
				units++
			}
		}
		// A row of text has a first cell, unless that is the unit of a timestamp.
		if units*2 > r.filled() && r.width == l.at(i-1).width && (r.kinds[0] == empty && i == last || units > 1 && i < last && l.at(last).kinds[0] == empty) {
			l.header, l.units = i-1, i
			return true
		}
	}
	if last < 2 || l.at(last).filled() < 2 || l.at(last-1).filled() > 0 || slices.ContainsFunc(l.at(last).kinds, kind.isValue) {
		return false
	}
	if first := l.at(0); first.width != l.at(last).width || slices.ContainsFunc(first.kinds, kind.isValue) {
		l.header = last
	}
	return l.header == last
}

// looksLikeItsColumn reports whether a cell of a text header is an address like those below it, or comes again below.
func (l *layout) looksLikeItsColumn() (address, repeated bool) {
	header := l.at(l.header)
	for _, r := range l.profile.rows {
		for c, cell := range header.cells[:min(header.width, r.width)] {
			if r != header && cell != "" && !slices.Equal(r.cells, header.cells) {
				isAddress := func(text string) bool { return strings.Contains(text, "://") || strings.Index(text, "@") > 0 }
				address, repeated = address || isAddress(cell) && isAddress(r.cells[c]), repeated || cell == r.cells[c]
			}
		}
	}
	return address, repeated
}
