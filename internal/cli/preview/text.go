package preview

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/schema"
)

const (
	indent       = "  "
	widestCell   = 32
	mostColumns  = 60
	narrowestFit = 40
)

// page is text that fits a terminal's width.
type page struct {
	strings.Builder
	width int
}

// WriteText prints the view for a terminal of a width.
func (v *View) WriteText(w io.Writer, width int) error {
	p := &page{width: max(width, narrowestFit)}
	v.writeSettings(p)
	v.writeColumns(p)
	v.writeRows(p)
	if len(v.Notices) > 0 {
		p.WriteString("\nNotices\n")
	}
	for _, notice := range v.Notices {
		p.wrap(indent+"- ", notice)
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (v *View) writeSettings(p *page) {
	p.WriteString("Read as\n")
	show := func(key, value string) {
		if reason := v.Reasons[key]; reason != "" {
			value += " (" + reason + ")"
		}
		if value != "" {
			p.wrap(fmt.Sprintf("%s%-15s ", indent, key), render.Safe(value))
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
	show("encoding", v.Encoding)
	show("sheet", v.Sheet)
	show("records_path", strings.Join(v.RecordsPath, " > "))
	show("delimiter", mark(v.Delimiter))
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

func (v *View) writeColumns(p *page) {
	fmt.Fprintf(&p.Builder, "\nColumns (%d)\n", len(v.Columns))
	rows := [][]string{{"name", "type", "unit", "from", "format"}}
	for _, c := range v.Columns[:min(len(v.Columns), mostColumns)] {
		from := ""
		if c.SourceName != nil {
			from = strconv.Quote(*c.SourceName)
		}
		rows = append(rows, []string{render.Safe(c.Name), render.Safe(c.Type), render.Safe(c.Unit), from, render.Safe(c.Format)})
	}
	p.table(rows)
	if more := len(v.Columns) - mostColumns; more > 0 {
		p.wrap(indent, fmt.Sprintf("and %d more; --json lists them all", more))
	}
}

func (v *View) writeRows(p *page) {
	if v.Complete {
		fmt.Fprintf(&p.Builder, "\nRows (%d of %d)\n", len(v.Rows), v.RowsRead)
	} else {
		fmt.Fprintf(&p.Builder, "\nRows (%d of the first %d)\n", len(v.Rows), v.RowsRead)
	}
	shown := min(len(v.Columns), mostColumns)
	names := []string{"line", "as written"}
	for _, c := range v.Columns[:shown] {
		names = append(names, render.Safe(c.Name))
	}
	rows := [][]string{names}
	for _, row := range v.Rows {
		rows = append(rows, slices.Concat([]string{strconv.FormatInt(row.Line, 10), render.Safe(row.Written)}, row.cells[:shown]))
	}
	p.table(rows)
	for _, row := range v.Rows {
		if rescued := row.cells[len(row.cells)-1]; rescued != render.Null {
			p.wrap(fmt.Sprintf("%sline %d %s: ", indent, row.Line, schema.Rescued), runewidth.Truncate(rescued, 4*p.width, "…"))
		}
	}
}

// table prints rows under their first, leaving out empty columns. Those that do not fit go on below, beside the first again.
func (p *page) table(rows [][]string) {
	widths := make([]int, len(rows[0]))
	var columns []int
	for c := range widths {
		for _, row := range rows {
			widths[c] = max(widths[c], min(render.Width(row[c]), widestCell, p.width/2-len(indent)))
		}
		if slices.ContainsFunc(rows[1:], func(row []string) bool { return row[c] != "" }) {
			columns = append(columns, c)
		}
	}
	for rest := columns[min(1, len(columns)):]; len(rest) > 0; {
		count := 0
		for used := len(indent) + widths[0]; count < len(rest) && (count == 0 || used+2+widths[rest[count]] <= p.width); count++ {
			used += 2 + widths[rest[count]]
		}
		for _, row := range rows {
			var line string
			for _, c := range append([]int{0}, rest[:count]...) {
				line += indent + runewidth.FillRight(runewidth.Truncate(row[c], widths[c], "…"), widths[c])
			}
			p.WriteString(strings.TrimRight(line, " ") + "\n")
		}
		if rest = rest[count:]; len(rest) > 0 {
			p.WriteByte('\n')
		}
	}
}

// wrap prints text after a label, breaking it between words.
func (p *page) wrap(label, text string) {
	room, line := p.width-len(label), ""
	end := func() {
		p.WriteString(label + line + "\n")
		label, line = strings.Repeat(" ", len(label)), ""
	}
	for word := range strings.SplitSeq(text, " ") {
		for part := range strings.SplitSeq(runewidth.Wrap(word, room), "\n") {
			if line != "" && render.Width(line)+1+render.Width(part) > room {
				end()
			}
			if line != "" {
				line += " "
			}
			line += part
		}
	}
	end()
}
