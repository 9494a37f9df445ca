package detect

import (
	"bytes"
	"slices"
	"strings"

	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// nameColumns gives the table its names and units.
func (d *detector) nameColumns(l *layout) {
	if l.hasHeader() {
		d.joinNames(l)
		d.fillShortHeader(l)
		d.describeHeader(l)
	} else if !l.isBlank() {
		for c := range l.width {
			d.Names = append(d.Names, schema.Unnamed(c))
		}
	}
	d.Units = make([]string, len(d.Names))
	if l.units >= 0 {
		d.readUnits(l)
	}
}

func (d *detector) headingCells(l *layout, i int) []string {
	if l.at(i).comment {
		d.CommentMark = l.commentMark
	}
	return l.heading(l, i, settings.On(d.settings.Trim))
}

// joinNames joins the header's rows, from the top down.
func (d *detector) joinNames(l *layout) {
	for i := l.header; i <= l.lastHeader; i++ {
		names := d.headingCells(l, i)
		if i < l.lastHeader {
			spreadGroups(names, l.at(l.lastHeader).cells)
		}
		d.Names = append(d.Names, make([]string, max(len(names)-len(d.Names), 0))...)
		for c, name := range names {
			if d.Names[c] != "" && name != "" {
				d.Names[c] += " "
			}
			d.Names[c] += name
		}
	}
}

// spreadGroups repeats the name of a group of columns, which is written only above the first.
func spreadGroups(groups, names []string) {
	for c := 1; c < min(len(groups), len(names)); c++ {
		if groups[c] == "" && names[c] != "" {
			groups[c] = groups[c-1]
		}
	}
}

// fillShortHeader adds columns with no name, if every row has more fields than the header.
func (d *detector) fillShortHeader(l *layout) {
	missing := l.width - len(d.Names)
	if missing <= 0 || !l.allUseLastField() {
		return
	}
	at := l.unnamedColumn(l, len(d.Names))
	d.notice(report.Warnf("the header on line %d has %d names, but every row has %d fields, so column %d was taken to have none; set `columns` to rename them if that is wrong",
		l.at(l.header).line, len(d.Names), l.width, at+1))
	d.Names = slices.Insert(d.Names, at, make([]string, missing)...)
}

// allUseLastField reports whether there are several rows, and all have the common width and a value at its end.
// One will do where the feed's earlier files had that width.
func (l *layout) allUseLastField() bool {
	count := 0
	for i := l.data; i < min(l.count(), l.data+enoughRows); i++ {
		if r := l.at(i); !r.blank {
			count++
			if r.width != l.width || r.kinds[r.width-1] == empty {
				return false
			}
		}
	}
	return count >= severalRows || l.recalled && count > 0
}

func (d *detector) describeHeader(l *layout) {
	r := l.at(l.header)
	d.HeaderRow = int(r.line)
	d.HeaderRows = l.lastHeader - l.header + 1
	// Only a header that cannot be a row is safe to skip where it comes again.
	if l.typed > 0 && r.lines == 1 && !l.isData(l.header) {
		d.Header = bytes.Clone(r.written)
	}
}

func (d *detector) readUnits(l *layout) {
	r := l.at(l.units)
	d.UnitsRow = int(r.line)
	for c, unit := range d.headingCells(l, l.units) {
		unit = strings.TrimSpace(unit)
		if c == 0 && r.comment {
			unit = strings.TrimPrefix(unit, l.commentMark)
		}
		if bracketed(unit) {
			unit = unit[1 : len(unit)-1]
		}
		if c < len(d.Units) && unit != "-" {
			d.Units[c] = unit
		}
	}
	switch {
	case d.settings.UnitsRow != nil:
	case l.recalled:
		d.because("units_row", asEarlierFiles)
	default:
		d.because("units_row", "its cells are units of measure")
	}
}
