package render

import "github.com/mattn/go-runewidth"

// gap is the space between two columns.
const gap = 2

// columns holds the width of each column of a table.
type columns []int

// widen makes room for a row's cells, but for no more than most places of any.
func (c columns) widen(cells []string, most int) {
	for i, cell := range cells {
		c[i] = max(c[i], min(width(cell), most))
	}
}

// appendRow adds a line. A cell that is too long pushes the rest along.
func (c columns) appendRow(text []byte, cells []string) []byte {
	for i, cell := range cells {
		text = append(text, cell...)
		if i == len(cells)-1 {
			break
		}
		for range max(c[i]-width(cell), 0) + gap {
			text = append(text, ' ')
		}
	}
	return append(text, '\n')
}

// width is how many places text takes on a terminal.
func width(text string) int {
	for i := range len(text) {
		if text[i] >= 0x80 {
			return runewidth.StringWidth(text)
		}
	}
	return len(text)
}

// Shorten cuts text to a number of places on a terminal, and marks the cut.
func Shorten(text string, places int) string { return runewidth.Truncate(text, places, "…") }
