package detect

import (
	"bytes"
	"slices"
	"strings"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/settings"
)

// score is from 0 to about 1: how much the rows from a line on look like a table of clean cells.
func (h *head) score(from int64, toBeat float64) float64 {
	regularity := h.regularity(from)
	if h.width == 1 {
		return regularity * h.cleanliness(from) / 100 // only to choose among quotes
	}
	if regularity <= toBeat || !h.isPlausible(from) || h.splitsOneTextColumn(from) {
		return 0
	}
	return regularity * h.cleanliness(from)
}

// regularity is the share of rows that have the common width. Rows that are
// split some other way count a little, and those before and after the table less than those in it.
func (h *head) regularity(from int64) float64 {
	isCommon := func(r row) bool { return r.width == h.width && !r.comment && r.line >= from }
	first, last := slices.IndexFunc(h.rows, isCommon), len(h.rows)-1
	for last > 0 && !isCommon(h.rows[last]) {
		last--
	}
	if first < 0 {
		return 0
	}
	var total, regular float64
	for i := range h.rows {
		r := &h.rows[i]
		if r.blank || r.comment || r.line < from {
			continue
		}
		weight, credit := 1.0, 0.0
		switch {
		case r.width == h.width:
			credit = 1
		case r.width > 1:
			credit = 0.5
		}
		if (i < first || i > last) && last-first >= 2 {
			weight = 0.3
		}
		if r.flaw != csv.Flawless {
			credit *= 0.9
		}
		total, regular = total+weight, regular+weight*credit
	}
	if r := &h.rows[first]; h.eof && first == len(h.rows)-1 && h.width > 2 && debrisIn(string(h.data[r.start:r.stop])) >= h.width-1 && h.rows[0].width == 1 {
		return 0.9 // a header under its titles, with no rows yet
	}
	if top := &h.rows[0]; first == 1 && top.width == 1 && !top.comment && top.line >= from && debrisIn(string(h.data[top.start:top.stop])) > 0 {
		regular *= 0.6 // that line is more likely a header in another dialect than a title
	}
	return regular / max(total, 1)
}

// isPlausible keeps the delimiters that are also common in prose to tables that have values or quotes.
func (h *head) isPlausible(from int64) bool {
	if !strings.Contains(settings.Whitespace+" :#=^~", h.splitter.Delimiter.Text) {
		return true
	}
	body, shown := h.body(from), 0
	for _, i := range body {
		if r := h.at(i); r.quoted > 0 || slices.ContainsFunc(r.kinds, kind.isValue) {
			shown++
		}
	}
	first := slices.IndexFunc(h.rows, func(r row) bool { return !r.blank && !r.comment })
	if h.rows[first].width == 1 && h.width <= 3 && !slices.ContainsFunc(h.rows[first:], func(r row) bool { return r.blank }) {
		return false // one name over lines that happen to split
	}
	return shown*2 > len(body) || h.width >= 3 && len(h.rows) >= 3 && h.regularity(from) == 1
}

// splitsOneTextColumn reports whether one word stands right above lines such as "Smith, John", "red|blue" or "0a:1b:2c".
func (h *head) splitsOneTextColumn(from int64) bool {
	top, delimiter := &h.rows[0], h.splitter.Delimiter.Text
	if len(h.rows) < 2 || top.width != 1 || top.blank || top.comment || top.line < from || h.rows[1].width == 1 || bytes.ContainsAny(h.data[top.start:top.stop], " [") {
		return false
	}
	hasValues := slices.ContainsFunc(h.body(from), func(i int) bool { return slices.ContainsFunc(h.at(i).kinds, kind.isValue) })
	return delimiter == ":" || !hasValues && (delimiter == "|" || delimiter != "\t" && h.padsWithSpace())
}

// cleanliness is the mean worth of some cells: most for values, least for text with the debris of another dialect.
func (h *head) cleanliness(from int64) float64 {
	picked := h.body(from)
	if first := slices.IndexFunc(h.rows, func(r row) bool { return r.width == h.width && !r.comment && !r.blank && r.line >= from }); first >= 0 {
		picked = append(picked, first)
	}
	var total, count float64
	for _, i := range picked {
		total, count = total+h.at(i).worth, count+float64(h.at(i).width)
	}
	quoted := 0
	for i := range h.rows {
		quoted += h.rows[i].quoted
	}
	// Quotes that enclose fields are evidence even when no picked row has them.
	return total/max(count, 1) + 0.001*float64(min(quoted, 3))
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
		if b := cell[i]; (b == ',' || b == ';' || b == '|' || b == '#' && i > 0 && cell[i-1] != ' ') && !strings.HasPrefix(cell[i+1:], " ") {
			count++
		}
	}
	return count
}

// padsWithSpace reports whether every delimiter of the first rows has one space after it.
func (h *head) padsWithSpace() bool {
	mark := []byte(h.splitter.Delimiter.Text)
	if h.width < 2 || len(mark) != 1 || mark[0] <= ' ' {
		return false
	}
	for _, i := range h.body(0) {
		if r := &h.rows[i]; bytes.Count(h.data[r.start:r.stop], append(mark, ' ')) < h.width-1 || bytes.Contains(h.data[r.start:r.stop], append(mark, ' ', ' ')) {
			return false
		}
	}
	return true
}
