package detect

import (
	"slices"

	"arrowfeed/internal/schema"
)

// prove returns the layout to remember, without its dialect, or nil if it was a close call.
func (d *detector) prove(l *layout) *schema.TableLayout {
	rows, others := l.countRows()
	switch {
	case rows == 0:
		return nil
	case l.recalled:
		return new(*d.known)
	case !l.hasPlainTop():
		return nil
	case l.isLongAndEven(rows, others), d.known == nil && l.isShortAndPlain(rows, others):
		return l.memory()
	}
	return nil
}

// countRows counts, among the first lines of the data, those that look like the body and those that do not.
func (l *layout) countRows() (rows, others int) {
	mostCounted := 2 * severalRows
	if l.mayBeFacts() {
		mostCounted = mostFacts
	}
	for i := l.data; i < min(l.count(), l.data+mostCounted); i++ {
		switch r := l.at(i); {
		case l.isData(i), l.typed == 0 && r.width == l.width && l.isMostlyFilled(r):
			rows++
		case r.filled() > 1 && !isTotal(r.cells):
			others++
		}
	}
	return rows, others
}

// hasPlainTop reports whether the table starts with what can only be names, or only a row.
func (l *layout) hasPlainTop() bool {
	switch {
	case !l.hasHeader():
		return l.isData(l.data)
	case l.at(l.header).isFaulty(), l.units >= 0 && l.units <= l.lastHeader:
		return false
	case l.typed > 0:
		return l.isWordy(l.lastHeader)
	}
	// Over text, names are a default. They count if they are all there, and none comes again as a value.
	distinct := l.width > 1 && l.nameScore(l.header) > 0.9
	return distinct && !l.anyNameAndCell(func(name, cell string) bool { return name == cell })
}

// mayBeFacts reports whether a table is keys and values, and so perhaps a preamble with its table still to come.
func (l *layout) mayBeFacts() bool { return l.used <= 2 && l.kinds[0] == word }

func (l *layout) isLongAndEven(rows, others int) bool {
	if l.mayBeFacts() && (others > 0 || l.typed == 0) {
		return false
	}
	return rows >= severalRows && rows >= 2*others
}

// isShortAndPlain reports whether a file is a table and nothing else, with more than the one number of an error page.
func (l *layout) isShortAndPlain(rows, others int) bool {
	return others == 0 && !l.hasPreamble() && l.width > 1 && rows*l.typed > 1
}

func (l *layout) hasPreamble() bool {
	top := l.data
	if l.hasHeader() {
		top = l.header
	}
	return slices.ContainsFunc(l.rows[:top], func(r row) bool { return !r.blank })
}

func (l *layout) memory() *schema.TableLayout {
	m := &schema.TableLayout{Preamble: l.hasPreamble(), Width: l.width, Header: l.hasHeader()}
	if !l.hasHeader() {
		for _, k := range l.kinds {
			m.Kinds = append(m.Kinds, kindNames[k])
		}
		return m
	}
	for i := l.header; i < l.data; i++ {
		if l.isInHeader(i) || i == l.units || !l.isFiller(i) {
			m.Headings = append(m.Headings, cloneCells(withoutEmptyEnd(l.at(i).cells)))
		}
		if i == l.lastHeader {
			m.NameRows = len(m.Headings)
		}
		if i == l.units {
			m.UnitsRow = len(m.Headings)
		}
	}
	return m
}

// cloneCells is never nil, so that a layout equals itself once it has been stored.
func cloneCells(cells []string) []string {
	return append([]string{}, cells...)
}
