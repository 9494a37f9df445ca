package preview

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

const (
	mostColumns  = 60
	narrowestFit = 40
)

// WriteText prints the view for a terminal of a width.
func (v *View) WriteText(w io.Writer, width int) error {
	p := &render.Page{Width: max(width, narrowestFit)}
	v.writeSettings(p)
	v.writeParts(p)
	v.writeColumns(p)
	v.writeRows(p)
	v.writeNotices(p, report.Info)
	v.writeNotices(p, report.Warning)
	return p.Print(w)
}

func (v *View) writeNotices(p *render.Page, level report.Level) {
	if !slices.Contains(v.NoticeLevels, level) {
		return
	}
	p.Row()
	p.Line("Notices (%s)", level)
	for i, notice := range v.Notices {
		if v.NoticeLevels[i] == level {
			p.Wrap(render.Indent+"- ", notice)
		}
	}
}

func (v *View) writeSettings(p *render.Page) {
	p.Line("Read as")
	show := func(key, value string) {
		if reason := v.Reasons[key]; reason != "" {
			value += " (" + reason + ")"
		}
		if value != "" {
			p.Wrap(fmt.Sprintf("%s%-15s ", render.Indent, key), value)
		}
	}
	mark := func(text string) string {
		if text == "" {
			return ""
		}
		return strconv.Quote(text)
	}
	line := func(number int) string {
		if number == 0 {
			return "none"
		}
		return strconv.Itoa(number)
	}
	show("format", v.Format)
	show("compression", v.Compression)
	show("archive", v.Archive)
	if v.Part != v.Sheet {
		show("part", v.Part)
	}
	show("encoding", v.Encoding)
	show("sheet", v.Sheet)
	show("records_path", strings.Join(v.RecordsPath, " > "))
	if v.Widths == nil {
		show("delimiter", mark(v.Delimiter))
	} else {
		show("widths", strings.ReplaceAll(fmt.Sprint(v.Widths), " ", ", "))
	}
	show("quote", v.Quote)
	show("escape", v.Escape)
	show("comment", v.Comment)
	if v.FirstDataRow > 0 {
		show("header_row", line(v.HeaderRow))
		show("units_row", line(v.UnitsRow))
		show("first_data_row", line(v.FirstDataRow))
	}
	show("decimal", v.Decimal)
	show("thousands", mark(v.Thousands))
	show("date_order", v.DateOrder)
}

func (v *View) writeParts(p *render.Page) {
	if v.Parts == nil {
		return
	}
	p.Row()
	p.Line("Parts (%d)", len(v.Parts))
	for _, line := range render.Parts(v.Parts) {
		p.Wrap(render.Indent, line)
	}
}

func (v *View) writeColumns(p *render.Page) {
	p.Row()
	p.Line("Columns (%d)", len(v.Columns))
	rows := [][]string{{"name", "type", "unit", "from", "format"}}
	for _, c := range v.Columns[:min(len(v.Columns), mostColumns)] {
		from := ""
		if c.SourceName != nil {
			from = strconv.Quote(*c.SourceName)
		}
		rows = append(rows, []string{c.Name, c.Type, c.Unit, from, c.Format})
	}
	p.Fit(rows)
	if more := len(v.Columns) - mostColumns; more > 0 {
		p.Wrap(render.Indent, fmt.Sprintf("and %d more; --json lists them all", more))
	}
}

func (v *View) writeRows(p *render.Page) {
	p.Row()
	if v.Complete {
		p.Line("Rows (%d of %d)", len(v.Rows), v.RowsRead)
	} else {
		p.Line("Rows (%d of the first %d)", len(v.Rows), v.RowsRead)
	}
	shown := min(len(v.Columns), mostColumns)
	names := []string{"line"}
	for _, c := range v.Columns[:shown] {
		names = append(names, c.Name, render.AsWritten)
	}
	rows := [][]string{names}
	for _, row := range v.Rows {
		cells := []string{strconv.FormatInt(row.Line, 10)}
		for _, c := range v.Columns[:shown] {
			cell, had := row.cells[c.Name]
			if !had {
				cell = render.Null
			}
			cells = append(cells, cell, row.Written[c.Name])
		}
		rows = append(rows, cells)
	}
	p.Fit(rows)
	for _, row := range v.Rows {
		if rescued := row.cells[schema.Rescued]; rescued != render.Null {
			p.Wrap(fmt.Sprintf("%sline %d %s: ", render.Indent, row.Line, schema.Rescued), render.Shorten(rescued, 4*p.Width))
		}
	}
}
