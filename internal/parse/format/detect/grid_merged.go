package detect

import (
	"slices"
	"strings"

	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/schema"
)

// A table is placed by the cells that were typed, so a merged title is one cell
// and no header. Merges only say how far the headings of that table reach.

// mergedHeader is a header's rows, with the merges around them.
type mergedHeader struct {
	*layout
	merges []records.Merge
	// first and last are its rows. The table's columns are from left until end.
	first, last, left, end int
}

// nameByMerges names each column by the merged headings that stand over it, unless the feed knows it by another name.
func (d *detector) nameByMerges(l *layout, sheet Sheet) (err error) {
	if !l.hasHeader() {
		return nil
	}
	left, end := d.usedColumns(l)
	if left >= end || !l.mayHaveMergedHeadings(left, end) {
		return nil
	}
	h := mergedHeader{layout: l, first: l.header, last: l.lastHeader, left: left, end: end}
	if h.merges, err = sheet.Merges(); err != nil {
		return err
	}
	if !l.recalled && !d.settingsPlaceRows() {
		h.dropTitle()
		h.extend()
	}
	moved := h.first != l.header || h.last != l.lastHeader
	if !moved && !h.spansColumns() {
		return nil
	}
	names := h.names(d)
	if knownNames(sheet.Feed, names[left:end]) < knownNames(sheet.Feed, d.Names[left:end]) {
		return nil
	}
	d.Names = names
	if moved {
		d.moveHeader(l, h.first, h.last)
	}
	return nil
}

func (d *detector) settingsPlaceRows() bool {
	s := d.settings
	return s.HeaderRow != nil || s.HeaderRows > 0 || s.FirstDataRow > 0 || s.UnitsRow != nil && *s.UnitsRow > 0
}

// moveHeader places the units and the data anew, under other rows of names.
func (d *detector) moveHeader(l *layout, first, last int) {
	l.header, l.lastHeader = first, last
	l.units, d.UnitsRow = -1, 0
	clear(d.Units)
	delete(d.Reasons, "units_row")
	l.findBelowHeader(l.count(), d.settings.UnitsRow == nil, false)
	d.Line = l.lineOf(l.data)
	d.describeHeader(l)
	if l.units >= 0 {
		d.readUnits(l)
	}
}

// mayHaveMergedHeadings reports whether the header has a gap, or more than a title just above it.
func (l *layout) mayHaveMergedHeadings(left, end int) bool {
	for i := l.header; i <= l.lastHeader; i++ {
		if cells := l.at(i).cells; len(cells) < end || slices.Contains(cells[left:end], "") {
			return true
		}
	}
	return l.header > 0 && len(withoutEmptyEnd(l.at(l.header-1).cells)) > left+1
}

func knownNames(feed schema.Schema, names []string) (count int) {
	for _, at := range FeedColumns(feed, names) {
		if at >= 0 {
			count++
		}
	}
	return count
}

// dropTitle moves the header from a title to the names below it.
func (h *mergedHeader) dropTitle() {
	next := h.first + 1
	for next < h.count() && h.at(next).filled() == 0 {
		next++
	}
	if next < h.count() && h.isTitle(h.first) && h.at(next).isNames() {
		h.first = next
		h.last = max(h.last, next)
	}
}

// extend takes in the rows of groups above the header, and the rows of their members below it.
func (h *mergedHeader) extend() {
	for h.first > 0 && h.namesGroups(h.first-1) {
		h.first--
	}
	for h.last+1 < h.count() && h.namesMembers(h.last+1) {
		h.last++
	}
}

// namesGroups reports whether all of a row's cells are merged, and it is no title from the table's edge nor a fact.
func (h *mergedHeader) namesGroups(i int) bool {
	r := h.at(i)
	merged := 0
	for _, m := range h.within(i, i) {
		if int(m.Left) < len(r.cells) && r.cells[m.Left] != "" && !strings.Contains(r.cells[m.Left], ":") {
			merged++
		}
	}
	return merged == r.filled() && len(withoutEmptyEnd(r.cells)) > h.left+1
}

// isTitle reports whether a row is one cell, merged across the whole table.
func (h *mergedHeader) isTitle(i int) bool {
	spansTable := func(m records.Merge) bool { return int(m.Left) <= h.left && int(m.Right) >= h.end-1 }
	return h.at(i).filled() == 1 && slices.ContainsFunc(h.within(i, i), spansTable)
}

// namesMembers reports whether the row under the header tells apart the columns of a group.
func (h *mergedHeader) namesMembers(i int) bool {
	r := h.at(i)
	var mergedInto, tellsApart bool
	for _, m := range h.within(h.first, h.last) {
		mergedInto = mergedInto || int64(m.Bottom) >= r.line
		if int64(m.Bottom) == r.line-1 && m.Left < m.Right && int(m.Left)+1 < len(r.cells) {
			tellsApart = tellsApart || r.cells[m.Left] != r.cells[m.Left+1]
		}
	}
	// A row that may be data needs more of a sign than one heading over two columns.
	return tellsApart && (i < h.data || mergedInto || !r.hasValues() && h.namesGroups(h.last))
}

// within returns the merges that start in some rows.
func (h *mergedHeader) within(first, last int) (found []records.Merge) {
	for _, m := range h.merges {
		if top := int64(m.Top); top >= h.rows[first].line && top <= h.rows[last].line {
			found = append(found, m)
		}
	}
	return found
}

func (h *mergedHeader) spansColumns() bool {
	return slices.ContainsFunc(h.within(h.first, h.last), func(m records.Merge) bool { return m.Right > m.Left })
}

// names joins the headings over each column, from the top down.
func (h *mergedHeader) names(d *detector) []string {
	names := make([]string, len(d.Names))
	for i := h.first; i <= h.last; i++ {
		headings := make([]string, len(names))
		copy(headings, d.headingCells(h.layout, i))
		for _, m := range h.within(i, i) {
			for c := int(m.Left) + 1; c <= min(int(m.Right), len(names)-1) && headings[c] == ""; c++ {
				headings[c] = headings[m.Left]
			}
		}
		for c, heading := range headings {
			if names[c] != "" && heading != "" {
				names[c] += " "
			}
			names[c] += heading
		}
	}
	return names
}
