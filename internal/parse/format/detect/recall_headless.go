package detect

import (
	"slices"
	"strings"

	"arrowfeed/internal/schema"
)

// recallHeadless finds rows of the remembered width and kinds, with no header above them.
func (l *layout) recallHeadless(known *schema.TableLayout, missing []string) bool {
	l.profile = rememberedProfile(l.head, known.Kinds, missing)
	for l.data < l.count() && !l.startsHeadless(l.data) {
		l.data++
	}
	if l.data == l.count() {
		return known.Preamble && !slices.ContainsFunc(l.rows, func(r row) bool { return r.counts(0) })
	}
	if !known.Preamble && l.hasFactsAbove() {
		return false
	}
	l.picked = pickRows(l.head, l.lineOf(l.data))
	sameWidth := l.at(l.data).width == l.width && l.commonWidth(l.lineOf(l.data)) == l.width
	return sameWidth && !l.hasHeaderNear(l.data) && l.mostRowsSuit()
}

// hasFactsAbove reports whether more than a title stands above the data.
func (l *layout) hasFactsAbove() bool {
	return slices.ContainsFunc(l.rows[:l.data], func(r row) bool { return !r.comment && r.filled() > 1 })
}

func (l *layout) mostRowsSuit() bool {
	suited := 0
	for _, r := range l.picked {
		if l.suits(r) {
			suited++
		}
	}
	return suited*2 > len(l.picked)
}

// hasHeaderNear reports whether names stand just above a row, or in it, or below it before any row is plainly data.
func (l *layout) hasHeaderNear(first int) bool {
	if above := first - 1; above >= 0 && l.at(above).comment && l.commentIsHeader(above) && l.isNewHeader(above) {
		return true
	}
	if l.headsWithYears(first) {
		return true
	}
	for i := first; i < l.count() && !l.isData(i); i++ {
		if l.isNewHeader(i) {
			return true
		}
	}
	return false
}

// headsWithYears asks more than a file alone does: several years, over a row that is unlike them.
func (l *layout) headsWithYears(i int) bool {
	r := l.at(i)
	return i+1 < l.count() && len(yearsInOrder(r)) > 1 && l.namesYears(r) && !l.sharesLabelWithNext(i)
}

// isNewHeader tells names from a row whose values have all failed, as in "S1,ERR,ERR".
func (l *layout) isNewHeader(i int) bool {
	r := l.at(i)
	if fits, _ := l.fit(r); fits > 0 || !l.isWordy(i) || r.isFaulty() {
		return false
	}
	oneWordOverAndOver := l.typed > 1 && !l.hasVariedWords(r)
	return !oneWordOverAndOver && !l.sharesLabelWithNext(i)
}

// sharesLabelWithNext reports whether a row has text that the next one has too, but for its digits: S1 over S2.
func (l *layout) sharesLabelWithNext(i int) bool {
	if i+1 == l.count() {
		return false
	}
	r, next := l.at(i), l.at(i+1)
	for c := range min(r.width, next.width, len(l.kinds)) {
		if l.kinds[c] == word && r.kinds[c] == word && sameButForDigits(r.cells[c], next.cells[c]) {
			return true
		}
	}
	return false
}

func sameButForDigits(a, b string) bool {
	stemA, stemB := strings.TrimRightFunc(a, isDigit), strings.TrimRightFunc(b, isDigit)
	return stemA == stemB && (stemA == a) == (stemB == b)
}

// suits reports whether a row has values of the columns' kinds or plain words in their place, and no other delimiter.
func (p *profile) suits(r *row) bool {
	for c, cell := range r.cells {
		otherKind := p.kinds[c] != empty && r.kinds[c] != p.kinds[c] && strings.ContainsFunc(cell, isDigit)
		otherDelimiter := strings.ContainsAny(cell, ";\t|") && debrisIn(cell) > 0
		if otherKind || otherDelimiter {
			return false
		}
	}
	return true
}
