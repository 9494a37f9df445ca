package detect

import (
	"bytes"
	"slices"
	"strings"

	"arrowfeed/internal/parse/settings"
)

// isCompoundMark finds what delimiters of several characters are made of. Two commas or tabs are always an empty field.
func isCompoundMark(r rune) bool {
	switch r {
	case '|', '~', ':', ';', '^', '#', '@', '!', '*', '$', '%', '&':
		return true
	}
	return false
}

func isCompound(delimiter string) bool {
	const longest = 5
	return len(delimiter) > 1 && len(delimiter) <= longest && strings.TrimFunc(delimiter, isCompoundMark) == ""
}

// compoundIn returns the shortest run of marks in a line that may be a delimiter, or nil.
func compoundIn(line []byte) (shortest []byte) {
	start := 0
	for at := 0; at <= len(line); at++ {
		if at < len(line) && isCompoundMark(rune(line[at])) {
			continue
		}
		if run := line[start:at]; len(run) > 1 && (shortest == nil || len(run) < len(shortest)) {
			shortest = run
		}
		start = at + 1
	}
	return shortest
}

// preferCompound returns the text as a delimiter such as || splits it, if that makes as good a table; or else the usual one.
func (d *textDetector) preferCompound(usual *text) *text {
	// The first row of the table has no empty cells if it is a header, but only a later one is surely in the table.
	first := slices.IndexFunc(usual.rows, func(r row) bool { return r.width == usual.width && r.counts(d.tableLine) })
	if first < 0 {
		return usual
	}
	for _, i := range [...]int{first, (first + usual.count()) / 2} {
		delimiter := string(compoundIn(usual.rows[i].written))
		if !isCompound(delimiter) {
			continue
		}
		dialect := d.baseDialect()
		dialect.Delimiter = settings.Delimiter{Text: delimiter}
		if t, score := d.bestQuoting(dialect, 0); t.usesMarksOnlyTogether(d.tableLine) && t.beats(usual, score, d.tableLine) {
			d.because("delimiter", "its characters stand together between the fields, and make the most regular table")
			return t
		}
	}
	return usual
}

// usesMarksOnlyTogether tells a compound delimiter from empty columns by the table's first row.
func (t *text) usesMarksOnlyTogether(from int64) bool {
	i := slices.IndexFunc(t.rows, func(r row) bool { return r.width == t.width && r.counts(from) })
	if i < 0 || t.width < 2 {
		return false
	}
	first := t.at(i)
	isHeader := !first.hasValues()
	if t.width == 2 && !isHeader {
		return false // as likely one empty column
	}
	if i > 0 && t.rows[i-1].counts(from) && !bytes.ContainsRune(t.rows[i-1].written, ' ') {
		return false // a name, over cells such as std::map
	}
	edges := string([]byte{t.delimiter()[0], t.delimiter()[len(t.delimiter())-1]})
	for c, cell := range withoutEmptyEnd(first.cells) {
		unnamed := cell == "" && isHeader && c > 0
		if unnamed || !first.kinds[c].isValue() && t.splits[i].quoted == 0 && strings.ContainsAny(cell, edges) {
			return false
		}
	}
	return first.filled() > 1
}

// beats compares a compound delimiter with one of its own marks by regularity alone, since their cells are the same.
func (t *text) beats(usual *text, score float64, from int64) bool {
	if usual.width > 1 && strings.Contains(t.delimiter(), usual.delimiter()) {
		return t.regularity(from) >= usual.regularity(from)
	}
	return score > usual.score(from, 0)
}
