package detect

import (
	"bytes"
	"slices"
	"strings"

	"arrowfeed/internal/parse/settings"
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
		better := l.nameScore(i) - l.nameScore(l.header)
		if l.isWordy(i) && (better > 0 || better > -0.15 && l.continues(i, l.header) || l.isUnits(l.header) && !l.isUnits(i)) {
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
	startsBlock := upper == 0 || l.at(upper-1).width != above.width || l.at(upper-1).comment || l.at(upper-1).filled() < 2
	return above.width == below.width && (l.width > 2 || l.typed < 2 && startsBlock || slices.Equal(above.cells, below.cells))
}

func (l *layout) rowsAreAlike(i, wordy int) bool {
	r := l.at(i)
	return r.comment == l.at(wordy).comment && (r.width <= l.at(wordy).width || l.at(wordy).width != l.width || isRule(r.cells)) && (l.isWordy(i) || isRule(r.cells) && l.isUnits(i+1) || l.isUnits(i))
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

// isUnits reports whether a row has units, and no values.
func (l *layout) isUnits(i int) bool {
	r := l.at(i)
	units, others, ofValues := 0, 0, 0
	for c, cell := range r.cells {
		typed := c < len(l.kinds) && l.kinds[c].isValue()
		switch {
		case r.kinds[c].isValue() && (cell != "1" || l.leads(r)):
			return false
		case r.kinds[c] == empty, r.kinds[c] == marker, cell == "#":
		case isUnit(cell):
			if units++; typed {
				ofValues++
			}
		case typed:
			others++
		default:
			others += 2 // most likely a text value
		}
	}
	onlyDashes := units+others == 0 && l.typed > 1 && slices.Contains(r.cells, "-") && l.alwaysLeads()
	return ofValues > 0 && units >= others || onlyDashes
}

// isHeading reports whether a row below the header is one more of its rows: all words where the body has values.
func (l *layout) isHeading(i int) bool {
	r, above := l.at(i), l.at(l.header)
	if slices.Equal(r.cells, above.cells) {
		return l.width > 1
	}
	fits, misfits := l.fit(r)
	distinct := map[string]bool{}
	for c, k := range l.kinds {
		if k.isValue() && c < len(r.cells) && r.kinds[c] == word {
			distinct[r.cells[c]] = true
		}
	}
	if l.units >= 0 {
		return fits == 0 && misfits > 0 && r.width == above.width && r.kinds[max(slices.IndexFunc(l.kinds, kind.isValue), 0)%r.width] == empty ||
			fits == 0 && misfits > 1 && r.width == above.width && len(distinct) > 1
	}
	return fits == 0 && misfits*2 > l.typed && r.width == above.width && (len(distinct) > 1 && (l.typed > 2 || l.typed == l.used) || misfits > 1 && describesTypes(r))
}

// describesTypes reports whether a row gives the columns' types or widths, such as "int" or "15s".
func describesTypes(r *row) bool {
	described := 0
	for _, cell := range r.cells {
		if rest := strings.TrimLeftFunc(cell, isDigit); typeWords()[strings.ToLower(cell)] || len(rest) == 1 && rest != cell {
			described++
		}
	}
	return described*4 >= r.filled()*3
}

// findBelowHeader passes the units, further rows of names and drawn lines, and stops at the data.
func (l *layout) findBelowHeader(until int, findUnits, joinNames bool) {
	l.data = l.lastHeader + 1
	for i := l.data; i < until; i++ {
		switch r := l.at(i); {
		case r.blank:
			continue
		case i == l.units, isRule(r.cells) && l.width > 1, r.filled() == 0 && l.width > 1 && i+1 < until && l.isUnits(i+1):
		case findUnits && l.units < 0 && l.isUnits(i):
			l.units = i
		case l.isHeading(i) && !l.at(i).comment:
			if joinNames && i == l.lastHeader+1 && !describesTypes(r) {
				l.lastHeader = i
			}
		case r.comment && !l.isData(i):
		default:
			return
		}
		l.data = i + 1
	}
}

// takeGroupsAbove joins a sparse row of group names to a header whose own names repeat or are missing.
func (l *layout) takeGroupsAbove() {
	if l.header == 0 || l.nameScore(l.header) == 1 {
		return
	}
	names, above := l.at(l.header), l.at(l.header-1)
	if above.width != names.width || above.filled() < 2 || above.comment || slices.ContainsFunc(above.kinds, kind.isValue) && !l.namesYears(above) {
		return
	}
	for c, cell := range names.cells {
		if cell == "" && above.cells[c] != "" || cell != "" && slices.Contains(names.cells[:min(c, 64)], cell) {
			l.header--
			return
		}
	}
}

// allUseLastField reports whether there are several rows, and all have the common width and a value at its end.
func (l *layout) allUseLastField() bool {
	const several = 3
	count := 0
	for i := l.data; i < min(l.count(), l.data+enoughRows); i++ {
		if r := l.at(i); !r.blank {
			if count++; r.width != l.width || r.kinds[r.width-1] == empty {
				return false
			}
		}
	}
	return count >= several
}

// unnamedColumn is the first column that a short header leaves out: the time
// that blanks have cut from its date, the row numbers that R writes, or else the last.
func (l *layout) unnamedColumn(names int) int {
	if names != l.width-1 {
		return names
	}
	first := l.at(l.data)
	for c := 1; c < first.width && (l.splitter.Delimiter.Text == " " || l.splitter.Delimiter.Text == settings.Whitespace); c++ {
		if l.kinds[c-1] == moment && l.kinds[c] == moment && strings.Contains(first.cells[c], ":") && !strings.Contains(first.cells[c-1], ":") {
			return c
		}
	}
	if bytes.HasPrefix(l.head.data[first.start:], []byte(`"1"`)) && l.at(l.header).quoted == names && first.quoted < first.width {
		return 0
	}
	return names
}

// firstHeadless returns the first row of a table with no header.
func (l *layout) firstHeadless() int {
	for i := range l.count() {
		r := l.at(i)
		fits, _ := l.fit(r)
		isTitle := r.width*2 <= l.width || r.filled() == 1 && l.used > 2
		if r.comment && l.isData(i) || !r.comment && r.filled() > 0 && (l.leads(r) && fits > 0 || !isTitle && !isRule(r.cells)) {
			return i
		}
	}
	return 0
}
