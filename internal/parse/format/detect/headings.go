package detect

import "slices"

// findBelowHeader passes the units, further rows of names and drawn lines, and stops at the data.
func (l *layout) findBelowHeader(until int, findUnits, joinNames bool) {
	l.data = l.lastHeader + 1
	for i := l.data; i < until; i++ {
		switch r := l.at(i); {
		case r.blank:
			continue
		case i == l.units, l.isDrawnLine(r), l.isGapAboveUnits(i, until):
		case findUnits && l.units < 0 && l.isUnits(i):
			l.units = i
		case !r.comment && l.isHeading(i):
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

func (l *layout) isGapAboveUnits(i, until int) bool {
	isGap := l.at(i).filled() == 0 && l.width > 1
	return isGap && i+1 < until && l.isUnits(i+1)
}

// takeGroupsAbove joins a sparse row of group names to a header whose own names repeat or are missing.
func (l *layout) takeGroupsAbove() {
	const mostCompared = 64
	if l.header == 0 || l.nameScore(l.header) == 1 {
		return
	}
	names, above := l.at(l.header), l.at(l.header-1)
	if above.width != names.width || !l.mayNameGroups(above) {
		return
	}
	for c, name := range names.cells {
		namedOnlyAbove := name == "" && above.cells[c] != ""
		repeated := name != "" && slices.Contains(names.cells[:min(c, mostCompared)], name)
		if namedOnlyAbove || repeated {
			l.header--
			return
		}
	}
}

func (l *layout) mayNameGroups(r *row) bool {
	return r.filled() >= 2 && !r.comment && (!r.hasValues() || l.namesYears(r))
}
