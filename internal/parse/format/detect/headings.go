package detect

import (
	"slices"
	"strings"

	"arrowfeed/internal/parse/settings"
)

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
		case isUnit(cell) && (typed || l.typed > 1 || c >= len(l.kinds) || l.kinds[c] != word):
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
	if l.typed == 0 && l.units >= 0 && l.eof && i == l.count()-1 && r.kinds[0] == empty {
		return true // the last heading of a file with no rows yet
	}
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
		return fits == 0 && r.filled() > 0 && r.width == above.width && r.kinds[max(slices.IndexFunc(l.kinds, kind.isValue), 0)%r.width] == empty ||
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
// that blanks have cut from its date, the row names that R writes, or else the last.
func (l *layout) unnamedColumn(names int) int {
	if names != l.width-1 {
		return names
	}
	if time := l.timeAfterDate(); time > 0 && (l.splitter.Delimiter.Text == " " || l.splitter.Delimiter.Text == settings.Whitespace) {
		return time
	}
	first := l.at(l.data)
	if l.head.data[first.start] == '"' && l.at(l.header).quoted == names && first.quoted < first.width {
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
		numbered := r.comment && r.width == l.width && fits > 0 && len(r.cells[0]) > 1 && isDigit(rune(r.cells[0][1])) // such as #1042
		if r.comment && l.isData(i) || numbered || !r.comment && r.filled() > 0 && (l.leads(r) && fits > 0 || !isTitle && !isRule(r.cells)) {
			return i
		}
	}
	return 0
}
