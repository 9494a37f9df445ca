package detect

import (
	"bytes"
	"slices"
	"strings"

	"arrowfeed/internal/parse/format/csv"
)

// score is from 0 to about 1: how much the rows from a line on look like a table of clean cells.
func (t *text) score(from int64, toBeat float64) float64 {
	regularity := t.regularity(from)
	if t.width == 1 {
		return regularity * t.cleanliness(from) / 100 // only to choose among quotes
	}
	if regularity <= toBeat || !t.isPlausible(from) || t.splitsOneTextColumn(from) {
		return 0
	}
	return regularity * t.cleanliness(from)
}

// regularity is the share of rows that have the common width. Rows that are
// split some other way count a little, and those before and after the table less than those in it.
func (t *text) regularity(from int64) float64 {
	isCommon := func(r row) bool { return r.width == t.width && !r.comment && r.line >= from }
	first, last := slices.IndexFunc(t.rows, isCommon), len(t.rows)-1
	for last > 0 && !isCommon(t.rows[last]) {
		last--
	}
	if first < 0 {
		return 0
	}
	var total, regular float64
	for i := range t.rows {
		r := &t.rows[i]
		if !r.counts(from) {
			continue
		}
		weight, credit := 1.0, 0.0
		switch {
		case r.width == t.width:
			credit = 1
		case r.width > 1:
			credit = 0.5
		}
		outside := i < first || i > last
		if outside && last-first >= 2 {
			weight = 0.3
		}
		if t.splits[i].flaw != csv.Flawless {
			credit *= 0.9
		}
		total += weight
		regular += weight * credit
	}
	if t.isHeaderOfNoRows(first) {
		return 0.9
	}
	if top := &t.rows[0]; first == 1 && top.isLoneCell() && top.line >= from && top.debris() > 0 {
		regular *= 0.6 // that line is more likely a header in another dialect than a title
	}
	return regular / max(total, 1)
}

// isHeaderOfNoRows reports whether a row ends the file, under titles, and is split at marks that prose would not have.
func (t *text) isHeaderOfNoRows(i int) bool {
	endsFile := t.eof && i == t.count()-1
	underTitle := t.rows[0].width == 1
	return endsFile && underTitle && t.width > 2 && t.rows[i].debris() >= t.width-1
}

// isPlausible keeps the delimiters that are also common in prose to tables that have values or quotes.
func (t *text) isPlausible(from int64) bool {
	if isUsualDelimiter(t.delimiter()) {
		return true
	}
	body := t.body(from)
	shown := 0
	for _, i := range body {
		if t.at(i).hasValues() || t.splits[i].quoted > 0 {
			shown++
		}
	}
	first := slices.IndexFunc(t.rows, func(r row) bool { return r.counts(0) })
	hasGap := slices.ContainsFunc(t.rows[first:], func(r row) bool { return r.blank })
	if t.rows[first].width == 1 && t.width <= 3 && !hasGap {
		return false // one name over lines that happen to split
	}
	if shown*2 > len(body) {
		return true
	}
	// Prose does not have the same number of words on every line.
	return t.width >= 3 && t.count() >= 3 && t.regularity(from) == 1
}

// cleanliness is the mean worth of some cells: most for values, least for text with the debris of another dialect.
func (t *text) cleanliness(from int64) float64 {
	var total, count float64
	for _, i := range t.bodyAndFirst(from) {
		total += t.worthOf(i)
		count += float64(t.at(i).width)
	}
	quoted := 0
	for i := range t.rows {
		quoted += t.splits[i].quoted
	}
	// Quotes that enclose fields are evidence even when no picked row has them.
	return total/max(count, 1) + 0.001*float64(min(quoted, 3))
}

// bodyAndFirst adds to the body the first row of its width, which is often the header.
func (t *text) bodyAndFirst(from int64) []int {
	picked := t.body(from)
	if first := slices.IndexFunc(t.rows, func(r row) bool { return r.width == t.width && r.counts(from) }); first >= 0 {
		picked = append(picked, first)
	}
	return picked
}

// worthOf sums up the cells of row i.
func (t *text) worthOf(i int) (sum float64) {
	r := t.at(i)
	hasQuotes := t.splits[i].quoted > 0 || t.splits[i].flaw != csv.Flawless
	if hasQuotes {
		t.resplit(i)
	}
	for c, cell := range r.cells {
		sum += worth(cell, r.kinds[c], hasQuotes && t.splitter.Fields[c].Quoted)
	}
	return sum
}

func worth(cell string, k kind, quoted bool) float64 {
	switch {
	case k.isValue(), k == marker:
		return 1
	case k == empty:
		return 0.8
	case quoted && !strings.Contains(cell, `"`):
		return 0.9
	case quoted:
		return 0.6
	case !strings.ContainsFunc(cell, isPunctuation) && !strings.Contains(cell, "   "):
		return 0.8
	case strings.ContainsAny(cell, "\t\x01\x1f"), cell[0] == '"', cell[0] == '\'' && cell[len(cell)-1] == '\'':
		return 0.2
	}
	switch debris := debrisIn(cell); {
	case debris > 0 && !strings.ContainsAny(cell, ",;"):
		return 0.55 // lists within a cell are often written with bars
	case debris > 0 || strings.Contains(cell, "   "):
		return 0.15 + 0.3/float64(max(debris, 1))
	case strings.ContainsAny(cell, `,;|"`):
		return 0.65
	}
	return 0.8
}

func isPunctuation(r rune) bool { return r < '0' && r != ' ' || r == ';' || r == '|' }

// debrisIn counts the marks that look like delimiters, since no space follows them.
func debrisIn(cell string) (count int) {
	for i := range len(cell) {
		b := cell[i]
		endsWord := i > 0 && cell[i-1] != ' '
		isMark := b == ',' || b == ';' || b == '|' || b == '#' && endsWord
		if isMark && !strings.HasPrefix(cell[i+1:], " ") {
			count++
		}
	}
	return count
}

func (r *row) debris() int { return debrisIn(string(r.written)) }

// padsWithSpace reports whether every delimiter of the first rows has one space after it.
func (t *text) padsWithSpace() bool {
	mark := t.delimiter()
	if t.width < 2 || len(mark) != 1 || mark[0] <= ' ' {
		return false
	}
	for _, i := range t.bodyAndFirst(t.top) {
		line := t.outsideQuotes(i)
		if bytes.Count(line, []byte(mark+" ")) < t.width-1 || bytes.Contains(line, []byte(mark+"  ")) {
			return false
		}
	}
	return true
}
