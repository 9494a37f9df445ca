package detect

import (
	"strings"

	"arrowfeed/internal/parse/report"
)

// layout is which rows of a head are what. Each is a position in its rows, or -1.
type layout struct {
	*head
	*profile
	header, lastHeader, units, data int
	// recalled says that the feed's memory placed them.
	recalled bool
}

func (l *layout) hasHeader() bool { return l.header >= 0 }

// placeRows finds the header, the units and the data, as far as the settings leave them open.
func (d *detector) placeRows(l *layout) error {
	s := d.settings
	until := l.count()
	if s.FirstDataRow > 0 {
		until = l.rowAt(s.FirstDataRow)
	}
	if s.UnitsRow != nil && *s.UnitsRow > 0 && l.rowAt(*s.UnitsRow) < l.count() {
		l.units = l.rowAt(*s.UnitsRow)
	}
	if err := d.placeHeader(l, until); err != nil {
		return err
	}
	switch {
	case l.hasHeader():
		l.lastHeader = max(l.lastHeader, l.header) // lower, if groups were found above it
		if s.HeaderRows > 0 {
			l.lastHeader = min(l.header+s.HeaderRows, l.count()) - 1
		}
		l.findBelowHeader(until, s.UnitsRow == nil, s.HeaderRows == 0 && s.HeaderRow == nil)
		l.data = max(l.data, l.units+1)
	case l.units >= 0:
		l.data = l.units + 1
	case l.grid && d.headerIs("false"):
		l.data = 0
	default:
		l.data = l.firstHeadless()
	}
	if s.FirstDataRow > 0 {
		l.data = until
	}
	return nil
}

func (d *detector) headerIs(mode string) bool {
	return strings.EqualFold(string(d.settings.Header), mode)
}

func (d *detector) placeHeader(l *layout, until int) error {
	line := d.settings.HeaderRow
	if d.headerIs("false") || line != nil && *line == 0 {
		return nil
	}
	if line == nil {
		d.detectHeader(l, until)
		return nil
	}
	if i := l.rowAt(*line); i < l.count() && !l.rows[i].blank {
		l.header = i
	} else if !l.isBlank() {
		return &report.Error{
			Line:  int64(*line),
			Cause: "`header_row` names this line, but the file has nothing there",
			Cure:  "correct `header_row`, or leave it out to have it detected",
		}
	}
	return nil
}

func (d *detector) detectHeader(l *layout, until int) {
	if l.typed > 0 {
		l.findHeader(until)
		d.because("header_row", "it has words where the rows below have values")
	} else {
		l.findUntypedHeader(until)
		d.doubtUntypedHeader(l)
		d.because("header_row", "it is the first full row, and is not plainly data")
	}
	switch first := l.firstHeadless(); {
	case l.hasHeader():
		l.lastHeader = l.header
		l.takeGroupsAbove()
	case d.headerIs("true") && first < until:
		l.header = first
	default:
		d.because("header_row", "the first row is plainly data")
	}
}

// firstHeadless returns the first row of a table with no header.
func (l *layout) firstHeadless() int {
	for i := range l.count() {
		if l.startsHeadless(i) {
			return i
		}
	}
	return 0
}

func (l *layout) startsHeadless(i int) bool {
	r := l.at(i)
	fits, _ := l.fit(r)
	if r.comment {
		numbered := len(r.cells[0]) > 1 && isDigit(rune(r.cells[0][1])) // such as #1042
		return l.isData(i) || numbered && r.width == l.width && fits > 0
	}
	if r.filled() == 0 {
		return false
	}
	isTitle := r.width*2 <= l.width || r.filled() == 1 && l.used > 2
	return l.leads(r) && fits > 0 || !isTitle && !r.isRule()
}
