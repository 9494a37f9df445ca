package detect

import (
	"bytes"
	"slices"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/settings"
)

// splitAligned reads the first rows by position.
func (d *textDetector) splitAligned(alignment *csv.Alignment) *text {
	dialect := d.baseDialect()
	dialect.Delimiter.Text = settings.Whitespace
	dialect.Quote = 0
	dialect.Aligned = alignment
	t := d.split(dialect)
	t.width = len(alignment.Spans)
	return t
}

// preferAligned returns the text cut by position, if its words stand in columns; or else its usual reading.
func (d *textDetector) preferAligned(usual *text) *text {
	if d.delimiterIsGiven() || !usual.mayBeAligned(d.tableLine) {
		return usual
	}
	table := d.findAligned(usual, nil)
	if table == nil || usual.explains(table, d.tableLine) {
		return usual
	}
	t := d.splitAligned(table.alignment())
	if table.header != nil && !t.hasCellsAbove(table.header.number) {
		t.top = table.header.number
	}
	delete(d.Reasons, "delimiter")
	d.because("widths", "the words of the lines stand in columns, so they are cut by position")
	return t
}

// mayBeAligned spares the search for a table whose usual delimiter leaves no padding inside its cells.
func (t *text) mayBeAligned(from int64) bool {
	if t.width == 1 || !isUsualDelimiter(t.delimiter()) {
		return bytes.Contains(t.data, []byte(padding))
	}
	for i := t.count() / 2; i < min(t.count(), t.count()/2+severalRows); i++ {
		if r := &t.rows[i]; r.counts(from) && bytes.Contains(r.written, []byte(padding)) {
			return slices.ContainsFunc(t.body(from), func(i int) bool { return slices.ContainsFunc(t.at(i).cells, isPadded) })
		}
	}
	return false
}

// explains reports whether a mark splits an aligned table's lines evenly, its header included.
func (t *text) explains(table *alignedTable, from int64) bool {
	if t.width == 1 || written(t.delimiter()) == " " {
		return false
	}
	if table.header == nil {
		return t.regularity(from) > 0.9
	}
	return t.rows[t.rowAt(int(table.header.number))].width == t.width
}

// hasCellsAbove reports whether the line above one keeps to the columns too, and so may belong to the table.
func (t *text) hasCellsAbove(line int64) bool {
	i := t.rowAt(int(line)) - 1
	if i < 0 || t.at(i).isRule() {
		return false
	}
	filled := t.at(i).filled()
	return filled == t.width || filled > 1 && !t.splits[i].loose
}

// findAligned looks for columns under each line that may be their header, and then under none.
// The names, unless nil, are those that a header is known to have.
func (d *textDetector) findAligned(t *text, names []string) *alignedTable {
	const mostTried = 16
	lines := t.printedLines(d.tableLine)
	if slices.ContainsFunc(lines, (*printedLine).hasWideCharacters) {
		return nil
	}
	tried := 0
	for i := 0; i < min(len(lines), mostFacts) && tried < mostTried && !d.headerIs("false"); i++ {
		if !lines[i].mayBeHeader() {
			continue
		}
		tried++
		if table := alignUnder(lines[i].withNames(names), lines[i+1:]); table != nil {
			return table
		}
	}
	table := alignUnder(nil, lines)
	if table == nil {
		return nil
	}
	// Headings that are out of line are best split as the rows can be.
	underHeadings := table.body[0].number > d.startLine && d.tableLine == 0
	if underHeadings && table.hasWordPerColumn() {
		return nil
	}
	return table
}

// recallAligned tries the remembered positions if every line keeps to them, then the file's own, and then
// the remembered ones if at least the table's first line does.
func (d *textDetector) recallAligned() (*text, *layout) {
	var remembered *text
	var placed *layout
	if len(d.known.Spans) > 0 {
		remembered = d.splitAligned(&csv.Alignment{Spans: d.known.Spans})
		placed = d.recall(&remembered.head)
	}
	if placed != nil && remembered.keepsToColumns(placed.firstRow(), remembered.count()) {
		return remembered, placed
	}
	if own := d.ownAlignment(); own != nil {
		t := d.splitAligned(own)
		if l := d.recall(&t.head); l != nil {
			return t, l
		}
	}
	if placed != nil && remembered.keepsToColumns(placed.firstRow(), placed.firstRow()+1) {
		return remembered, placed
	}
	return nil, nil
}

// ownAlignment is nil unless the file shows as many columns as its feed has.
func (d *textDetector) ownAlignment() *csv.Alignment {
	if !bytes.Contains(d.data, []byte(padding)) {
		return nil
	}
	var names []string
	if len(d.known.Headings) > 0 {
		names = d.known.Headings[0]
	}
	dialect := d.baseDialect()
	dialect.Delimiter.Text = settings.Whitespace
	table := d.findAligned(d.split(dialect), names)
	if table == nil || len(table.columns) != d.known.Width {
		return nil
	}
	return table.alignment()
}

func (l *layout) firstRow() int {
	if l.hasHeader() {
		return l.header
	}
	return l.data
}

func (t *text) keepsToColumns(from, to int) bool {
	for i := from; i < min(to, t.count()); i++ {
		if t.splits[i].loose && !t.rows[i].comment && !t.at(i).isRule() {
			return false
		}
	}
	return true
}
