package detect

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// nameColumns joins the header's rows into names.
func (d *detector) nameColumns(l *layout) {
	if l.header < 0 {
		for i := 0; i < l.width && slices.ContainsFunc(l.head.rows, func(r row) bool { return !r.blank }); i++ {
			d.Names = append(d.Names, schema.Unnamed(i))
		}
	}
	for i := max(l.header, 0); i <= l.lastHeader && l.header >= 0; i++ {
		names := d.headingCells(l, i)
		d.Names = append(d.Names, make([]string, max(len(names)-len(d.Names), 0))...)
		for c, name := range names {
			// A name over a group of columns is written only above the first.
			if name == "" && c > 0 && i < l.lastHeader && c < l.at(l.lastHeader).width && l.at(l.lastHeader).cells[c] != "" {
				name, names[c] = names[c-1], names[c-1]
			}
			if d.Names[c] != "" && name != "" {
				name = " " + name
			}
			d.Names[c] += name
		}
	}
	if missing := l.width - len(d.Names); missing > 0 && l.header >= 0 && l.allUseLastField() {
		at := l.unnamedColumn(len(d.Names))
		d.Notices = append(d.Notices, fmt.Sprintf("the header on line %d has %d names, but every row has %d fields, so column %d was taken to have none; set `columns` to rename them if that is wrong",
			l.at(l.header).line, len(d.Names), l.width, at+1))
		d.Names = slices.Insert(d.Names, at, make([]string, missing)...)
	}
	d.Units = make([]string, len(d.Names))
	if l.units >= 0 {
		d.UnitsRow = int(l.at(l.units).line)
		for c, unit := range d.headingCells(l, l.units) {
			if unit = strings.TrimSpace(unit); c == 0 && l.at(l.units).comment {
				unit = strings.TrimPrefix(unit, d.CommentMark)
			}
			if bracketed(unit) {
				unit = unit[1 : len(unit)-1]
			}
			if c < len(d.Units) && unit != "-" {
				d.Units[c] = unit
			}
		}
		if d.settings.UnitsRow == nil {
			d.because("units_row", "its cells are units of measure")
		}
	}
	if l.header >= 0 {
		r := l.at(l.header)
		d.HeaderRow, d.HeaderRows = int(r.line), l.lastHeader-l.header+1
		if l.typed > 0 && r.lines == 1 && !l.isData(l.header) {
			d.Header = bytes.Clone(d.data[r.start:r.stop])
		}
	}
}

// cutMargins leaves out the columns of a sheet, on either side of its table, that have nothing in them.
func (d *detector) cutMargins(l *layout) {
	first, end := len(d.Names), 0
	for i := range l.count() {
		if r := l.at(i); r.filled() > 0 && (i >= l.data || l.header >= 0 && i >= l.header) {
			first = min(first, firstFilled(r.cells))
			for c := end; c < min(len(r.cells), len(d.Names)); c++ {
				if r.kinds[c] != empty {
					end = c + 1
				}
			}
		}
	}
	if first >= end {
		return
	}
	if d.Margin, d.Units = first, d.Units[first:end]; l.header < 0 {
		first, end = 0, end-first
	}
	d.Names = d.Names[first:end]
}

// cutSpare leaves out the columns that a delimiter at the end of every line makes.
func (d *detector) cutSpare(l *layout) {
	width := len(d.Names)
	for width > 1 && d.Names[width-1] == "" && d.Units[width-1] == "" {
		width--
	}
	for i := l.data; i < l.count() && width < len(d.Names); i++ {
		for c, k := range l.at(i).kinds {
			if k != empty {
				width = max(width, min(c+1, len(d.Names)))
			}
		}
	}
	if d.Spare = len(d.Names) - width; d.Spare > 0 {
		d.Names, d.Units = d.Names[:width], d.Units[:width]
		d.Notices = append(d.Notices, "lines end with empty fields that have no name, which were dropped; a value in one of them is rescued")
	}
}

// headingCells returns a row of names or units, without a comment mark that stands apart.
func (d *detector) headingCells(l *layout, i int) []string {
	r := l.at(i)
	names := slices.Clone(r.cells)
	if !settings.On(d.settings.Trim) {
		l.resplit(i)
		for c, field := range l.splitter.Fields {
			names[c] = string(l.splitter.Text(d.data, field))
		}
	}
	if l.splitter.Delimiter.Text == settings.Whitespace && r.quoted == 0 && !r.comment {
		names = l.namesWithSpaces(r, names)
	}
	if r.comment {
		d.CommentMark = cmp.Or(d.Comment, leadingComment(d.data[d.start:], d.Dialect))
		if names[0] == d.CommentMark && len(names) == l.width+1 {
			return names[1:]
		}
		names[0] = strings.TrimPrefix(names[0], d.CommentMark+" ")
	}
	return names
}

// namesWithSpaces splits the heading of an aligned table at wider gaps only, if that is what fits its columns.
func (l *layout) namesWithSpaces(r *row, words []string) []string {
	var names []string
	for name := range strings.SplitSeq(strings.ReplaceAll(string(l.head.data[r.start:r.stop]), "\t", "  "), "  ") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	if len(names) == l.width {
		return names
	}
	if time := l.timeAfterDate(); len(names) == l.width-1 && len(words) > len(names) && time > 0 && !strings.Contains(names[time-1], " ") {
		return slices.Insert(names, time, "")
	}
	return words
}

func (d *detector) noteSkipped(l *layout) {
	var above, between []report.Line
	if d.announced != "" {
		above = append(above, report.Line{Number: 1, Text: strings.TrimRight(string(d.data[:d.start]), "\r\n")})
	}
	for i, r := range l.head.rows[:l.data] {
		line := report.Line{Number: r.line, Text: string(d.data[r.start:r.stop])}
		switch {
		case r.blank || l.header >= 0 && i >= l.header && i <= l.lastHeader:
		case i < l.header || l.header < 0 && i != l.units:
			above = append(above, line)
		default:
			between = append(between, line)
		}
		if r.comment && d.CommentMark == "" {
			d.CommentMark = cmp.Or(d.Comment, leadingComment(d.data[d.start:], d.Dialect))
		}
	}
	if above != nil {
		d.Notices = append(d.Notices, report.Skipped("preamble", above, "set `header_row` or `first_data_row` if the table starts elsewhere"))
	}
	if between != nil {
		d.Notices = append(d.Notices, report.Skipped("units or other headings", between, "set `units_row` and `first_data_row` if one is a row"))
	}
	if d.HeaderRows > 1 && d.settings.HeaderRows == 0 {
		var joined []report.Line
		for _, r := range l.head.rows[l.header : l.lastHeader+1] {
			joined = append(joined, report.Line{Number: r.line, Text: string(d.data[r.start:r.stop])})
		}
		d.Notices = append(d.Notices, report.Skipped("rows of one header, joined into names", joined, "set `header_row` and `first_data_row` if that is wrong"))
	}
	if l.header < 0 && d.Names != nil && d.Reasons["header_row"] != "" {
		d.Notices = append(d.Notices, fmt.Sprintf("no header was found, so line %d is the first row and columns are col_0 onwards; set `header` to true if it has the names", d.Line))
	}
}
