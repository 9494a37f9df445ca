package detect

import (
	"slices"
	"strings"
)

// profile is what the columns of a table's body look like.
type profile struct {
	kinds   []kind // word for text, empty for a column with no values
	typed   int    // how many are values
	used    int    // how many are not empty
	missing []string
	picked  []*row // the rows that it is drawn from
}

func newProfile(h *head, from int64, missing []string) *profile {
	p := &profile{kinds: make([]kind, h.width), missing: missing, picked: pickRows(h, from)}
	for c := range p.kinds {
		p.setKind(c, p.columnKind(c))
	}
	return p
}

// rememberedProfile is drawn from the names of kinds, and from no row.
func rememberedProfile(h *head, names, missing []string) *profile {
	p := &profile{kinds: make([]kind, h.width), missing: missing}
	for c, name := range names[:min(len(names), h.width)] {
		p.setKind(c, kind(max(slices.Index(kindNames[:], name), 0)))
	}
	return p
}

func (p *profile) setKind(c int, k kind) {
	p.kinds[c] = k
	if k != empty {
		p.used++
	}
	if k.isValue() {
		p.typed++
	}
}

func pickRows(h *head, from int64) (picked []*row) {
	isOrdinary := func(r *row) bool { return r.filled() > 0 && !r.isRule() && !isTotal(r.cells) }
	for _, i := range h.body(from) {
		if r := h.at(i); isOrdinary(r) {
			picked = append(picked, r)
		}
	}
	// A small table may have nothing but its total and notes in its later half.
	for i := h.count() - 1; i > 0 && picked == nil; i-- {
		if r := h.at(i); r.width == h.width && r.line >= from && isOrdinary(r) {
			picked = append(picked, r)
		}
	}
	return picked
}

func (p *profile) columnKind(c int) kind {
	var counts [kinds]int
	for _, r := range p.picked {
		counts[p.kindAt(r, c)]++
	}
	commonest := number + kind(slices.Index(counts[number:], slices.Max(counts[number:])))
	mostlyValues := counts[commonest] > 0 && counts[commonest] >= counts[word]
	deadSensor := counts[marker] > 0 && counts[word] == 0
	switch {
	case mostlyValues, deadSensor:
		return commonest
	case counts[word] > 0:
		return word
	}
	return empty
}

func (p *profile) isTyped(c int) bool { return c < len(p.kinds) && p.kinds[c].isValue() }

// firstTyped returns a column, or -1.
func (p *profile) firstTyped() int { return slices.IndexFunc(p.kinds, kind.isValue) }

func (p *profile) kindAt(r *row, c int) kind {
	switch {
	case c >= len(r.cells):
		return empty
	case r.kinds[c] == word && slices.Contains(p.missing, r.cells[c]):
		return marker
	}
	return r.kinds[c]
}

// fit counts a row's cells in typed columns that are values of the column's kind, and those that are something else.
func (p *profile) fit(r *row) (fits, misfits int) {
	for c, want := range p.kinds {
		if !want.isValue() {
			continue
		}
		switch got := p.kindAt(r, c); {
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
	c := p.firstTyped()
	return c >= 0 && c < len(r.kinds) && r.kinds[c] == p.kinds[c]
}

// alwaysLeads reports whether the body never leaves its first typed column empty.
func (p *profile) alwaysLeads() bool {
	return !slices.ContainsFunc(p.picked, func(r *row) bool { return !p.leads(r) })
}

// timeAfterDate returns the first column of times that follows one of dates, or 0.
func (p *profile) timeAfterDate() int {
	if p.picked == nil {
		return 0
	}
	cells := p.picked[0].cells
	for c := 1; c < min(len(p.kinds), len(cells)); c++ {
		bothMoments := p.kinds[c-1] == moment && p.kinds[c] == moment
		if bothMoments && !strings.Contains(cells[c-1], ":") && strings.Contains(cells[c], ":") {
			return c
		}
	}
	return 0
}
