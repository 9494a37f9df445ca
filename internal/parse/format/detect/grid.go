package detect

import (
	"slices"

	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Sheet is what a format knows of its cells beyond their values, and the feed that they are for.
type Sheet struct {
	// Merges, unless nil, returns the merged ranges near the top. It may be slow.
	Merges func() ([]records.Merge, error)
	Feed   schema.Schema
}

// Records detects the layout of a format that has cells of its own. It leaves the stream at its start.
func Records(stream *records.Stream, s settings.Parser, known *schema.TableLayout, sheet Sheet) (*Result, error) {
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
	if sheet.Merges != nil {
		if err := d.nameByMerges(l, sheet); err != nil {
			return nil, err
		}
	}
	d.Proved = d.prove(l)
	d.cutMargins(l)
	d.noteDurations(first[min(l.data, len(first)):], sheet.Feed)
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

// cut leaves out what a merge repeats, so that a heading or a title counts once.
func (g grid) cut(i int) []string {
	cells := g[i].Strings()
	for _, c := range g[i].Repeats() {
		cells[c] = ""
	}
	return cells
}

func (g grid) heading(l *layout, i int, trim bool) []string {
	names := slices.Clone(l.at(i).cells)
	if !trim {
		for c := range g[i].Len() {
			names[c], _ = g[i].Cell(c)
		}
		for _, c := range g[i].Repeats() {
			names[c] = ""
		}
	}
	return names
}

func (g grid) unnamedColumn(_ *layout, names int) int { return names }

// usedColumns returns the first column of the table that has anything in it, and the one after the last.
func (d *detector) usedColumns(l *layout) (first, end int) {
	top := l.data
	if l.hasHeader() {
		top = min(top, l.header)
	}
	first = len(d.Names)
	for i := top; i < l.count(); i++ {
		cells := l.at(i).cells
		for c, cell := range cells[:min(len(cells), len(d.Names))] {
			if cell != "" {
				first, end = min(first, c), max(end, c+1)
			}
		}
	}
	return first, end
}

// cutMargins leaves out the columns on either side of the table that have nothing in them.
func (d *detector) cutMargins(l *layout) {
	first, end := d.usedColumns(l)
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

// noteDurations gives the unit to each column whose numbers are all durations, unless the feed has another for it.
func (d *detector) noteDurations(rows grid, feed schema.Schema) {
	durations := map[int]int{}
	for _, record := range rows {
		for _, c := range record.Days() {
			durations[c]++
		}
	}
	if len(durations) == 0 {
		return
	}
	for c, at := range FeedColumns(feed, d.Names) {
		count := durations[d.Margin+c]
		hasOtherUnit := at >= 0 && feed[at].Unit != "" && feed[at].Unit != daysUnit
		if count > 0 && count >= rows.countNumbers(d.Margin+c) && !hasOtherUnit {
			d.Units[c] = daysUnit
		}
	}
}

const daysUnit = "days"

// countNumbers leaves out zeros, which are the same in any unit.
func (g grid) countNumbers(column int) (count int) {
	for _, record := range g {
		if record.IsEmpty(column) || record.IsText(column) {
			continue
		}
		if cell, _ := record.Cell(column); cell != "0" && cell[0] != '#' {
			count++
		}
	}
	return count
}

// FeedColumns returns the position in a feed of each of a file's columns, or -1.
func FeedColumns(feed schema.Schema, names []string) []int {
	var namer schema.Namer
	unique := make([]string, len(names))
	for c, name := range names {
		unique[c] = namer.Next(name)
	}
	found := feed.Match(unique)
	for c, name := range names {
		if found[c] < 0 && name != "" && len(feed) > 0 { // perhaps renamed
			found[c] = slices.IndexFunc(feed, func(f schema.Field) bool { return f.Source() == name })
		}
	}
	return found
}
