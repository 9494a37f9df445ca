package detect

import (
	"slices"
	"strings"
	"unicode"
)

// isData reports whether a row is plainly data.
func (l *layout) isData(i int) bool {
	r := l.at(i)
	if r.comment && !l.markMayBeData(r) {
		return false
	}
	if fits, misfits := l.fit(r); fits == 0 || misfits > 0 {
		return false
	}
	nearlyAsWide := r.width*2 > l.width && r.width < 2*l.width
	if r.width != l.width && (!nearlyAsWide || !l.leads(r)) {
		return false
	}
	return l.startsLikeBody(r) || l.fillsBodyWithGaps(r)
}

// markMayBeData reports whether a row that starts as a comment does could be one such as "#1042,Acme".
func (l *layout) markMayBeData(r *row) bool {
	return r.width == l.width && len(r.cells[0]) >= 2 && !strings.ContainsAny(r.cells[0], " \t")
}

// startsLikeBody reports whether a row fits the first typed column, and is more than a date or number on its own.
func (l *layout) startsLikeBody(r *row) bool { return l.leads(r) && (r.filled() > 1 || l.used == 1) }

// fillsBodyWithGaps reports whether a row fits half the typed columns of a body that leaves out its first too.
func (l *layout) fillsBodyWithGaps(r *row) bool {
	fits, _ := l.fit(r)
	return fits*2 >= l.typed && !l.alwaysLeads()
}

// isWordy reports whether a row spans the table and has words where the body has values.
func (l *layout) isWordy(i int) bool {
	r := l.at(i)
	narrow := r.width*3 < l.width*2 || r.width == 1 && l.width > 1
	if r.blank || narrow || r.isRule() {
		return false
	}
	namesSecondOfTwo := l.width == 2 && r.startsEmpty()
	if !l.isMostlyFilled(r) && !namesSecondOfTwo {
		return false
	}
	fits, misfits := l.fit(r)
	return misfits > fits || l.namesYears(r)
}

func (l *layout) isMostlyFilled(r *row) bool { return r.filled()*2 > l.used }

// isDrawnLine reports whether a row is a rule. In a single column, dashes may be a value.
func (l *layout) isDrawnLine(r *row) bool { return r.isRule() && l.width > 1 }

// nameScore is from 0 to 1: the share of columns for which a row has a name of their own.
func (l *layout) nameScore(i int) float64 {
	r := l.at(i)
	seen := make(map[string]bool, len(r.cells))
	score := 0.0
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

// isUnits reports whether a row has units, and no values.
func (l *layout) isUnits(i int) bool {
	r := l.at(i)
	var units, others, ofValues int
	for c, cell := range r.cells {
		typed := l.isTyped(c)
		dimensionless := cell == "1" && !l.leads(r)
		// Over text, "M" may be a size or a sex, unless several typed columns show that this is no row.
		mayBeText := c < len(l.kinds) && l.kinds[c] == word && l.typed <= 1
		switch {
		case r.kinds[c].isValue() && !dimensionless:
			return false
		case r.kinds[c] == empty, r.kinds[c] == marker, cell == "#":
		case isUnit(cell) && !mayBeText:
			units++
			if typed {
				ofValues++
			}
		case typed:
			others++
		default:
			others += 2 // most likely a text value
		}
	}
	if units+others == 0 {
		onlyDashes := slices.Contains(r.cells, "-")
		return onlyDashes && l.typed > 1 && l.alwaysLeads()
	}
	return ofValues > 0 && units >= others && !l.hasNoReadings(r)
}

// hasNoReadings reports whether a row is such as "North,NM,NM": a label of its own, and one code in capitals for every value.
func (l *layout) hasNoReadings(r *row) bool {
	hasLabel := false
	for c, cell := range r.cells {
		switch {
		case cell == "":
		case !l.isTyped(c):
			hasLabel = hasLabel || !isUnit(cell)
		case len(cell) < 2 || strings.ContainsFunc(cell, func(r rune) bool { return !unicode.IsUpper(r) }):
			return false
		}
	}
	return hasLabel && !l.hasVariedWords(r) && !strings.HasPrefix(strings.ToLower(r.cells[0]), "unit")
}

// isHeading reports whether a row below the header is one more of its rows: all words where the body has values.
func (l *layout) isHeading(i int) bool {
	r, header := l.at(i), l.at(l.header)
	if l.endsFileOfNoRows(i) {
		return true
	}
	if r.repeats(header) {
		return l.width > 1
	}
	fits, misfits := l.fit(r)
	if fits > 0 || r.width != header.width {
		return false
	}
	// One word over and over is a row of dead sensors, not a heading.
	varied := l.hasVariedWords(r)
	if l.units >= 0 {
		return l.skipsFirstTyped(r) || varied && misfits > 1
	}
	if misfits*2 <= l.typed {
		return false
	}
	// Beside text, a couple of words in typed columns may be a row's bad values.
	unlikeARow := l.typed > 2 || l.typed == l.used
	return varied && unlikeARow || misfits > 1 && describesTypes(r)
}

// endsFileOfNoRows reports whether a row is the last heading, under the units, of a file with no rows yet.
func (l *layout) endsFileOfNoRows(i int) bool {
	isLast := l.eof && i == l.count()-1
	return isLast && l.typed == 0 && l.units >= 0 && l.at(i).startsEmpty()
}

// hasVariedWords reports whether a row has two different words in typed columns.
func (l *layout) hasVariedWords(r *row) bool {
	distinct := map[string]bool{}
	for c, cell := range r.cells {
		if l.isTyped(c) && r.kinds[c] == word {
			distinct[cell] = true
		}
	}
	return len(distinct) > 1
}

// skipsFirstTyped reports whether a row has cells, but none where a logger's rows have their timestamp.
func (l *layout) skipsFirstTyped(r *row) bool {
	return r.filled() > 0 && r.kinds[max(l.firstTyped(), 0)%r.width] == empty
}

// describesTypes reports whether a row gives the columns' types or widths, such as "int" or "15s".
func describesTypes(r *row) bool {
	described := 0
	for _, cell := range r.cells {
		isWidth := len(cell) > 1 && len(strings.TrimLeftFunc(cell, isDigit)) == 1
		if isWidth || typeWords()[strings.ToLower(cell)] {
			described++
		}
	}
	return described*4 >= r.filled()*3
}
