package detect

import (
	"slices"

	"arrowfeed/internal/schema"
)

const asEarlierFiles = "the feed's earlier files have it so, and this one agrees"

// recall places a file's rows as its feed remembers them. It returns nil if the file plainly differs or a setting does.
func (d *detector) recall(h *head) *layout {
	known := d.known
	if h.isBlank() || !d.settingsAllowRecall() {
		return nil
	}
	if h.grid {
		h.padRows()
	} else {
		h.width = known.Width
	}
	l := &layout{head: h, header: -1, units: -1, recalled: true}
	var found bool
	if known.Header {
		found = l.recallHeadings(known, d.settings.Missing.Strings())
	} else {
		found = l.recallHeadless(known, d.settings.Missing.Strings())
	}
	if !found || !d.settingsAgree(l) {
		return nil
	}
	if d.settings.HeaderRow == nil && !d.headerIs("false") {
		d.because("header_row", asEarlierFiles)
	}
	return l
}

func (d *detector) settingsAllowRecall() bool {
	if d.known.Header {
		return !d.headerIs("false")
	}
	return !d.headerIs("true")
}

// settingsAgree reports whether each setting that names a line names the one that was recalled.
func (d *detector) settingsAgree(l *layout) bool {
	s := d.settings
	names := func(setting *int, i int) bool {
		if i < 0 {
			return setting == nil || *setting == 0
		}
		return setting == nil || int64(*setting) == l.rows[i].line
	}
	sameNameRows := s.HeaderRows == d.known.NameRows || s.HeaderRows == 0 && (s.HeaderRow == nil || d.known.NameRows <= 1)
	sameData := s.FirstDataRow == 0 || int64(s.FirstDataRow) == l.lineOf(l.data)
	return names(s.HeaderRow, l.header) && names(s.UnitsRow, l.units) && sameNameRows && sameData
}

// recallHeadings finds the remembered headings, cell for cell, between a preamble and rows that suit them.
func (l *layout) recallHeadings(known *schema.TableLayout, missing []string) bool {
	for i := range l.count() {
		if !l.placeHeadings(i, known) {
			continue
		}
		l.profile = newProfile(l.head, l.lineOf(l.data), missing)
		return !l.hasRowsAbove(known) && !l.hasNewHeading() && !l.hasOtherWidth()
	}
	return false
}

// placeHeadings reports whether the remembered headings start at a row.
func (l *layout) placeHeadings(start int, known *schema.TableLayout) bool {
	i := start
	for n, heading := range known.Headings {
		for n > 0 && i < l.count() && !l.at(i).hasCells(heading) && l.isFiller(i) {
			i++
		}
		if i == l.count() || !l.at(i).hasCells(heading) {
			return false
		}
		if n+1 == known.NameRows {
			l.lastHeader = i
		}
		if n+1 == known.UnitsRow {
			l.units = i
		}
		i++
	}
	l.header = start
	for l.data = i; i < l.count() && l.isFiller(i); i++ {
		if !l.rows[i].blank {
			l.data = i + 1
		}
	}
	return true
}

func (r *row) hasCells(cells []string) bool { return slices.Equal(withoutEmptyEnd(r.cells), cells) }

// isFiller reports whether a line among the headings is one that may differ from file to file.
func (l *layout) isFiller(i int) bool {
	r := l.at(i)
	return r.blank || l.isDrawnLine(r) || r.comment && !l.markMayBeData(r)
}

// hasRowsAbove reports whether the lines above the header are more than a preamble.
func (l *layout) hasRowsAbove(known *schema.TableLayout) bool {
	for i := range l.header {
		r := l.at(i)
		if r.comment || r.isGap() {
			continue
		}
		if known.Preamble && l.isData(i) && !l.mayBePreamble(i) {
			return true
		}
		spansTable := r.width >= l.width && r.filled() >= min(l.width, 2)
		if !known.Preamble && spansTable {
			return true
		}
	}
	return false
}

// hasNewHeading reports whether the first row is units, types or the names again, rather than a row with bad values.
func (l *layout) hasNewHeading() bool {
	first := l.data
	for first < l.count() && l.at(first).filled() == 0 {
		first++
	}
	if first == l.count() {
		return false
	}
	r := l.at(first)
	if r.repeats(l.at(l.header)) || l.units < 0 && l.isUnits(first) {
		return true
	}
	return l.isHeading(first) && (describesTypes(r) || l.isNewHeader(first))
}

// hasOtherWidth reports whether several rows agree on more fields than the table had, or on far fewer.
func (l *layout) hasOtherWidth() bool {
	width := l.commonWidth(l.lineOf(l.data))
	differs := width > l.width || width*2 <= l.width && len(l.picked) == 0
	return differs && l.count()-l.data >= severalRows
}
