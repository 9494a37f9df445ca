package detect

import (
	"slices"

	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Records detects the layout of a format that has cells of its own. It leaves the stream at its start.
func Records(stream *records.Stream, s settings.Parser, known *schema.TableLayout) (*Result, error) {
	d := newDetector(s, known)
	first, eof, err := d.lookAtRecords(stream)
	if err != nil {
		return nil, err
	}
	l, err := d.placeGrid(first, eof)
	if err != nil {
		return nil, err
	}
	if err := d.describeTable(l); err != nil {
		return nil, err
	}
	d.Proved = d.prove(l)
	d.cutMargins(l)
	d.noteSkipped(l, nil)
	return &d.Result, nil
}

func (d *detector) placeGrid(g grid, eof bool) (*layout, error) {
	h := g.head(eof, d.tableLine)
	if err := d.checkWidth(h.width); err != nil {
		return nil, err
	}
	if d.known != nil && d.known.Delimiter == "" {
		if l := d.recall(g.head(eof, d.tableLine)); l != nil {
			return l, nil
		}
	}
	if reach := d.reachOfFacts(h); reach > 0 {
		h.startAt(h.lineUnderFacts(h, reach))
	}
	return d.findLayout(h)
}

func (d *detector) lookAtRecords(stream *records.Stream) (first []*records.Record, eof bool, err error) {
	for size := firstLook; ; size *= 4 {
		first, eof, err = stream.Peek(size)
		if err != nil || eof || d.seenEnough(len(first), size) {
			return first, eof, err
		}
		if err := d.checkLook(size); err != nil {
			return nil, false, err
		}
	}
}

// grid is a source of records whose cells need no splitting.
type grid []*records.Record

func (g grid) head(eof bool, tableLine int64) *head {
	h := &head{source: g, firstLine: 1, eof: eof, width: 1, grid: true}
	var taken quota
	for _, record := range g {
		if taken.met() {
			break
		}
		r := row{written: record.Written(), line: record.Line, lines: 1, width: max(record.Len(), 1), blank: record.Len() == 0}
		taken.add(&r, tableLine)
		h.rows = append(h.rows, r)
		h.width = max(h.width, r.width)
	}
	return h
}

func (g grid) cut(i int) []string { return g[i].Strings() }

func (g grid) heading(l *layout, i int, trim bool) []string {
	names := slices.Clone(l.at(i).cells)
	if !trim {
		for c := range g[i].Len() {
			names[c], _ = g[i].Cell(c)
		}
	}
	return names
}

func (g grid) unnamedColumn(_ *layout, names int) int { return names }

// cutMargins leaves out the columns on either side of the table that have nothing in them.
func (d *detector) cutMargins(l *layout) {
	top := l.data
	if l.hasHeader() {
		top = min(top, l.header)
	}
	first, end := len(d.Names), 0
	for i := top; i < l.count(); i++ {
		cells := l.at(i).cells
		for c, cell := range cells[:min(len(cells), len(d.Names))] {
			if cell != "" {
				first, end = min(first, c), max(end, c+1)
			}
		}
	}
	if first >= end {
		return
	}
	d.Margin = first
	d.Units = d.Units[first:end]
	if l.hasHeader() {
		d.Names = d.Names[first:end]
	} else {
		d.Names = d.Names[:end-first] // numbered from the table's own first column
	}
}
