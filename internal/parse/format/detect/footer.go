package detect

import (
	"slices"
	"strings"

	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/totals"
)

// lastLine is one of a file's last lines, beside the table that it may belong to.
type lastLine struct {
	row
	body       *profile
	tableWidth int
	// first is its first filled cell, and label the text there.
	first int
	label string
}

// judgeLastLine tells a footer's lines from rows, by their shape and their words.
func (p *profile) judgeLastLine(width int, cells []string) records.LineKind {
	first := firstFilled(cells)
	if first < 0 {
		return records.Gap
	}
	line := lastLine{body: p, tableWidth: width, first: first, label: cells[first]}
	line.setCells(cells)
	switch {
	case line.mayBeRowOrTotal():
		return records.Total
	case line.isClosingRule(), line.isTotal():
		return records.Closing
	case line.isRow():
		return records.Data
	case line.isNote():
		return records.Closing
	}
	return records.Doubtful
}

func (l *lastLine) startsWithWord() bool { return l.kinds[l.first] == word }

// isMisplaced reports whether the line starts with a word where the body has values.
func (l *lastLine) isMisplaced() bool { return l.startsWithWord() && l.body.isTyped(l.first) }

func (l *lastLine) isShort() bool { return l.width < l.tableWidth }

// isClosingRule leaves out dashes that fill a row of text, since they may be its values.
func (l *lastLine) isClosingRule() bool {
	return l.isRule() && (l.body.typed > 0 || l.width != l.tableWidth)
}

func (l *lastLine) isTotal() bool {
	label := totals.LabelOf(l.label)
	if label.Whole && l.body.typed > 0 && l.hasOnlySums() {
		return true
	}
	hasGaps := l.filled() < l.body.used
	return label.Starts && (l.isMisplaced() && hasGaps || l.isShort() && l.startsWithWord())
}

// hasOnlySums is false for a firm called Total, whose row has other words or a date.
func (l *lastLine) hasOnlySums() bool {
	return !slices.Contains(l.kinds[l.first+1:], word) && !slices.Contains(l.kinds, moment) && !slices.Contains(l.kinds, truth)
}

// mayBeRowOrTotal reports whether a line has a total's label, and fits the table in every cell.
func (l *lastLine) mayBeRowOrTotal() bool {
	fits, misfits := l.body.fit(&l.row)
	return fits > 0 && misfits == 0 && l.hasOnlySums() && totals.LabelOf(l.label).Starts
}

func (l *lastLine) isRow() bool {
	if l.body.typed == 0 {
		return l.filled()*2 > l.tableWidth
	}
	fits, misfits := l.body.fit(&l.row)
	linesUp := l.width == l.tableWidth || l.body.leads(&l.row)
	return fits > 0 && linesUp && (fits >= misfits || !l.isMisplaced())
}

// isNote reports whether the line is a few cells of prose.
func (l *lastLine) isNote() bool {
	if !l.startsWithWord() || l.filled() > max(1, l.tableWidth/2) {
		return false
	}
	words := len(strings.Fields(l.label))
	decorated := isDecorated(l.label)
	if l.width == 1 && (words > 3 || decorated) {
		return true
	}
	startsWithDigit := isDigit(rune(l.label[0]))
	halfWrittenMoment := startsWithDigit && strings.ContainsAny(l.label, "-/:")
	if !l.isMisplaced() || halfWrittenMoment {
		return false
	}
	return words > 1 || decorated || l.isShort() && !startsWithDigit
}

// isDecorated reports whether text starts with a mark or has a label, as in "* estimate" or "Source: the yard".
func isDecorated(text string) bool {
	return strings.ContainsAny(text[:1], "#*(`[<=\x1a") || strings.Contains(text, ": ") || strings.HasSuffix(text, ":")
}

func isTotal(cells []string) bool {
	first := firstFilled(cells)
	if first < 0 {
		return false
	}
	return totals.LabelOf(cells[first]).Whole
}

func firstFilled(cells []string) int {
	return slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
}
