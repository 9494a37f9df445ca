package detect

import (
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/parse/format/csv"
)

// profile is what the columns of a table's body look like.
type profile struct {
	kinds   []kind // word for text, empty for a column with no values
	typed   int    // how many are values
	used    int    // how many are not empty
	missing []string
	rows    []*row
}

func newProfile(h *head, from int64, missing []string) *profile {
	p := &profile{kinds: make([]kind, h.width), missing: missing}
	for _, i := range h.body(from) {
		if r := h.at(i); r.filled() > 0 && !isRule(r.cells) && !isTotal(r.cells) {
			p.rows = append(p.rows, r)
		}
	}
	// A small table may have nothing but its total and notes in its later half.
	for i := len(h.rows) - 1; i > 0 && p.rows == nil; i-- {
		if r := h.at(i); r.width == h.width && r.line >= from && r.filled() > 0 && !isTotal(r.cells) && !isRule(r.cells) {
			p.rows = append(p.rows, r)
		}
	}
	for c := range p.kinds {
		var counts [kinds]int
		for _, r := range p.rows {
			counts[p.kindAt(r.cells, r.kinds, c)]++
		}
		best := number + kind(slices.Index(counts[number:], slices.Max(counts[number:])))
		switch {
		case counts[best] > 0 && counts[best] >= counts[word], counts[marker] > 0 && counts[word] == 0:
			p.kinds[c], p.typed, p.used = best, p.typed+1, p.used+1
		case counts[word] > 0:
			p.kinds[c], p.used = word, p.used+1
		}
	}
	return p
}

func (p *profile) kindAt(cells []string, kinds []kind, c int) kind {
	switch {
	case c >= len(cells):
		return empty
	case kinds[c] == word && slices.Contains(p.missing, cells[c]):
		return marker
	}
	return kinds[c]
}

// fit counts a row's cells in typed columns that are values of the column's kind, and those that are something else.
func (p *profile) fit(r *row) (fits, misfits int) {
	for c, want := range p.kinds {
		if !want.isValue() {
			continue
		}
		switch got := p.kindAt(r.cells, r.kinds, c); {
		case got == want:
			fits++
		case got != empty && got != marker:
			misfits++
		}
	}
	return fits, misfits
}

// leads reports whether a row fits the first typed column.
func (p *profile) leads(r *row) bool {
	c := slices.IndexFunc(p.kinds, kind.isValue)
	return c >= 0 && c < len(r.kinds) && r.kinds[c] == p.kinds[c]
}

// alwaysLeads reports whether the body never leaves its first typed column empty.
func (p *profile) alwaysLeads() bool {
	return !slices.ContainsFunc(p.rows, func(r *row) bool { return !p.leads(r) })
}

// timeAfterDate returns the first column of times that follows one of dates, or 0.
func (p *profile) timeAfterDate() int {
	for c := 1; c < len(p.kinds) && len(p.rows) > 0; c++ {
		if cells := p.rows[0].cells; p.kinds[c-1] == moment && p.kinds[c] == moment && c < len(cells) && strings.Contains(cells[c], ":") && !strings.Contains(cells[c-1], ":") {
			return c
		}
	}
	return 0
}

// namesYears reports whether a row's numbers are years that head columns of other numbers.
func (p *profile) namesYears(r *row) bool {
	year := func(cell string) int {
		if y, err := strconv.Atoi(cell); err == nil && y >= 1800 && y <= 2100 && len(cell) == 4 {
			return y
		}
		return 0
	}
	var years []int
	below, belowYears := 0, 0
	for c, k := range r.kinds {
		if !k.isValue() {
			continue
		}
		if years = append(years, year(r.cells[c])); year(r.cells[c]) == 0 {
			return false
		}
		for _, other := range p.rows {
			if other != r && c < len(other.cells) && other.cells[c] != "" {
				if below++; year(other.cells[c]) != 0 {
					belowYears++
				}
			}
		}
	}
	if len(years) > 1 && years[0] > years[1] {
		slices.Reverse(years)
	}
	inOrder := slices.IsSorted(years) && len(slices.Compact(slices.Clone(years))) == len(years)
	return inOrder && (len(years) > 1 && belowYears*2 <= below || len(years) > 2 && years[len(years)-1]-years[0] == len(years)-1 && r.kinds[0] != number || len(years) == 1 && below > 0 && belowYears == 0 && r.kinds[0] != number)
}

func firstFilled(cells []string) int {
	return slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
}

func isTotal(cells []string) bool {
	first := firstFilled(cells)
	if first < 0 {
		return false
	}
	whole, _ := totalWord(cells[first])
	return whole
}

// judgeLastLine tells a footer's lines from rows, by their shape and their words.
func (p *profile) judgeLastLine(width int, cells []string) csv.LineKind {
	first := firstFilled(cells)
	if first < 0 {
		return csv.Gap
	}
	r := &row{cells: cells, kinds: make([]kind, len(cells))}
	for c, cell := range cells {
		r.kinds[c] = kindOf(cell)
	}
	fits, misfits := p.fit(r)
	filled, text := r.filled(), cells[first]
	misplaced := r.kinds[first] == word && first < len(p.kinds) && p.kinds[first].isValue()
	whole, starts := totalWord(text)
	words := len(strings.Fields(text))
	decorated := strings.ContainsAny(text[:1], "#*(`[<=\x1a") || strings.Contains(text, ": ") || strings.HasSuffix(text, ":")
	switch {
	case isRule(cells) && (p.typed > 0 || len(cells) != width):
		return csv.Closing
	case whole && p.typed > 0 && !slices.Contains(r.kinds[first+1:], word) && !slices.Contains(r.kinds, moment),
		starts && (misplaced && filled < p.used || len(cells) < width && r.kinds[first] == word):
		return csv.Closing
	case fits > 0 && (len(cells) == width || p.leads(r)) && (fits >= misfits || !misplaced), p.typed == 0 && filled*2 > width:
		return csv.Data
	case r.kinds[first] != word || filled > max(1, width/2):
		return csv.Doubtful
	case misplaced && (words > 1 || decorated || len(cells) < width && !isDigit(rune(text[0]))) && (!isDigit(rune(text[0])) || !strings.ContainsAny(text, "-/:")),
		len(cells) == 1 && (words > 3 || decorated):
		return csv.Closing
	}
	return csv.Doubtful
}
