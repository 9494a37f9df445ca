package detect

import "arrowfeed/internal/parse/report"

// noteSkipped names the lines above the data, after any of the preamble that are not in the head.
func (d *detector) noteSkipped(l *layout, preamble []report.Line) {
	var headings, joined []report.Line
	for i, r := range l.rows[:l.data] {
		switch {
		case r.blank, l.isInHeader(i):
		case l.isInPreamble(i):
			preamble = append(preamble, r.quote())
		default:
			headings = append(headings, r.quote())
		}
		if r.comment {
			d.CommentMark = l.commentMark
		}
	}
	if d.HeaderRows > 1 && d.settings.HeaderRows == 0 {
		for _, r := range l.rows[l.header : l.lastHeader+1] {
			joined = append(joined, r.quote())
		}
	}
	d.noteLines("preamble", preamble, "set `header_row` or `first_data_row` if the table starts elsewhere")
	d.noteLines("units or other headings", headings, "set `units_row` and `first_data_row` if one is a row")
	d.noteLines("rows of one header, joined into names", joined, "set `header_row` and `first_data_row` if that is wrong")
	if sought := d.Reasons["header_row"] != ""; sought && !l.hasHeader() && d.Names != nil {
		d.notice(report.Infof("no header was found, so line %d is the first row and columns are col_0 onwards; set `header` to true if it has the names", d.Line))
	}
}

func (d *detector) noteLines(as string, lines []report.Line, cure string) {
	if lines != nil {
		d.Notices = append(d.Notices, report.Skipped(as, lines, cure))
	}
}

func (r *row) quote() report.Line { return report.Line{Number: r.line, Text: string(r.written)} }

func (l *layout) isInHeader(i int) bool { return l.hasHeader() && i >= l.header && i <= l.lastHeader }

func (l *layout) isInPreamble(i int) bool {
	if l.hasHeader() {
		return i < l.header
	}
	return i != l.units
}
