package render

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Indent starts the lines under a heading.
const Indent = "  "

// AsWritten heads a column that gives the text of the one before it. Fit keeps the two together.
const AsWritten = "(as written)"

// Page is text for people. Whatever is put on it is made safe for a terminal.
type Page struct {
	// Width is the room that Wrap and Fit have.
	Width int

	text []byte
	rows [][]string // waiting to be aligned with one another
}

// Row adds cells, aligned with the neighbouring rows that have as many. With none it adds an empty line.
func (p *Page) Row(cells ...any) {
	if len(p.rows) > 0 && len(p.rows[0]) != len(cells) {
		p.align()
	}
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = Safe(fmt.Sprint(cell))
	}
	p.rows = append(p.rows, texts)
}

// Line adds a line.
func (p *Page) Line(format string, args ...any) { p.Row(fmt.Sprintf(format, args...)) }

func (p *Page) align() {
	if len(p.rows) == 0 {
		return
	}
	widths := measure(p.rows, math.MaxInt)
	for _, row := range p.rows {
		p.text = widths.appendRow(p.text, row)
	}
	p.rows = nil
}

func measure(rows [][]string, widest int) columns {
	widths := make(columns, len(rows[0]))
	for _, row := range rows {
		widths.widen(row, widest)
	}
	return widths
}

// Print writes the page.
func (p *Page) Print(w io.Writer) error {
	p.align()
	_, err := w.Write(p.text)
	return err
}

// Wrap adds text after a label, breaking it between words.
func (p *Page) Wrap(label, text string) {
	room := p.Width - len(label)
	var line string
	for word := range strings.SplitSeq(Safe(text), " ") {
		for part := range strings.SplitSeq(runewidth.Wrap(word, room), "\n") {
			switch {
			case line == "":
				line = part
			case width(line)+1+width(part) <= room:
				line += " " + part
			default:
				p.Row(label + line)
				label = strings.Repeat(" ", len(label))
				line = part
			}
		}
	}
	p.Row(label + line)
}

// Fit adds a table whose first row is its heading, cutting long cells and leaving out
// empty columns. Columns that do not fit go on below, beside the first again.
func (p *Page) Fit(table [][]string) {
	const widestCell = 32
	rows := make([][]string, len(table))
	for r, row := range table {
		for _, cell := range row {
			rows[r] = append(rows[r], Safe(cell))
		}
	}
	widths := measure(rows, min(widestCell, p.Width/2-len(Indent)))
	for i, panel := range p.panels(rows[0], widths, filledColumns(rows[1:], len(widths))) {
		if i > 0 {
			p.Row()
		}
		p.addPanel(rows, widths, panel)
	}
}

// filledColumns lists the columns after the first that hold some text.
func filledColumns(rows [][]string, count int) (filled []int) {
	for c := 1; c < count; c++ {
		if slices.ContainsFunc(rows, func(row []string) bool { return row[c] != "" }) {
			filled = append(filled, c)
		}
	}
	return filled
}

// panels splits columns into groups that fit the page, each led by the table's first column.
func (p *Page) panels(heading []string, widths columns, shown []int) (panels [][]int) {
	whole := p.Width - len(Indent) - widths[0]
	var room int
	for i, c := range shown {
		own := gap + widths[c]
		needed := own
		if i+1 < len(shown) && heading[shown[i+1]] == AsWritten {
			needed += gap + widths[shown[i+1]]
		}
		if needed > room {
			panels = append(panels, []int{0})
			room = whole
		}
		last := len(panels) - 1
		panels[last] = append(panels[last], c)
		room -= own
	}
	return panels
}

func (p *Page) addPanel(rows [][]string, widths columns, panel []int) {
	shown := make(columns, len(panel))
	cells := make([]string, len(panel))
	for _, row := range rows {
		for i, c := range panel {
			shown[i] = widths[c]
			cells[i] = Shorten(row[c], widths[c])
		}
		line := shown.appendRow([]byte(Indent), cells)
		p.Row(strings.TrimRight(string(line), " \n"))
	}
}
