package detect

import (
	"slices"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/settings"
)

// directive is a line such as "#Fields: date time", with which a log names its columns.
type directive struct {
	names []string
	line  int64
}

// findDirective returns the last one among the comments that start the text.
func (d *textDetector) findDirective() (found directive) {
	dialect := csv.Dialect{Newline: d.newline}
	for at, line := d.start, d.startLine; at < len(d.data); line++ {
		stop, next := dialect.LineEnd(d.data, at, true)
		if stop > at && d.data[at] != '#' {
			break
		}
		if names := csv.NamedFields(d.data[at:stop]); len(names) > 1 {
			found = directive{names, line}
		}
		at = next
	}
	return found
}

// mayFollow is false if a setting puts the header elsewhere, or if the feed has such rows under no names.
func (d *textDetector) mayFollow(found directive) bool {
	if row := d.settings.HeaderRow; row != nil {
		return int64(*row) == found.line
	}
	storedUnnamed := d.known != nil && !d.known.Header && d.known.Width == len(found.names)
	return !d.headerIs("false") && !storedUnnamed
}

// placeLog reads a text under its directive. The layout is nil if it has none that fits its rows.
func (d *textDetector) placeLog() (*text, *layout) {
	found := d.findDirective()
	if found.names == nil || !d.mayFollow(found) {
		return nil, nil
	}
	for _, dialect := range d.logDialects() {
		t, _ := d.bestQuoting(dialect, 1)
		t.width = len(found.names)
		l := &layout{head: &t.head, header: t.rowAt(int(found.line)), units: -1, data: t.count()}
		if first := slices.IndexFunc(t.rows, func(r row) bool { return r.counts(found.line + 1) }); first >= 0 {
			l.data = first
		}
		if l.header == t.count() || !l.startsLog(found.names) {
			continue
		}
		l.lastHeader = l.header
		l.data = max(l.data, t.rowAt(d.settings.FirstDataRow))
		l.profile = newProfile(l.head, l.lineOf(l.data), d.settings.Missing.Strings())
		t.rows[l.header].setCells(found.names)
		t.isLog = true
		d.because("header_row", "it is a #Fields line")
		return t, l
	}
	return nil, nil
}

// logDialects have comments among the rows, since a server writes its directives again whenever it starts.
func (d *textDetector) logDialects() (dialects []csv.Dialect) {
	base := d.baseDialect()
	if d.settings.Comment == nil {
		base.Comment = "#"
	}
	if d.delimiterIsGiven() {
		base.Delimiter = d.chooseDialect().splitter.Delimiter
		return []csv.Dialect{base}
	}
	for _, delimiter := range []string{"\t", " ", settings.Whitespace, ",", ";", "|"} {
		base.Delimiter.Text = delimiter
		dialects = append(dialects, base)
	}
	return dialects
}

// startsLog reports whether the first row, or else most, have a field for each name, with no header of their own.
func (l *layout) startsLog(names []string) bool {
	if l.data == l.count() {
		return true
	}
	first := l.at(l.data)
	overValues := l.data+1 < l.count() && l.at(l.data+1).hasValues()
	isHeader := first.hasCells(names) || first.isNames() && overValues
	return !isHeader && (first.width == l.width || l.commonWidth(first.line) == l.width)
}
