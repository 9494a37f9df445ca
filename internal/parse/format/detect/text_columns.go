package detect

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/schema"
)

// alignedTable is lines whose words stand in columns, with gutters of blanks between them.
type alignedTable struct {
	header  *printedLine // or nil
	body    []*printedLine
	columns []column
}

// column has a cell for each line of the body. An empty cell or name is zero.
type column struct {
	extent
	name  printedWord
	cells []printedWord
	// filled counts the cells, and values those that look like values.
	filled, values int
}

// alignUnder finds the columns of the lines under a header, which may be nil. It returns nil if they have none.
func alignUnder(header *printedLine, lines []*printedLine) *alignedTable {
	body := bodyOf(lines)
	unplaced := countFunc(body, func(line *printedLine) bool { return line.unplaced })
	if len(body) == 0 || unplaced*2 > len(body) {
		return nil
	}
	table := align(header, lines[0], body)
	if kept := withoutStrays(header, body); len(kept) < len(body) {
		finer := align(header, lines[0], kept)
		if finer != nil && (table == nil || len(finer.columns) > len(table.columns)) {
			return finer
		}
	}
	return table
}

// align is alignUnder for the lines of a body. The line below the header may be a rule.
func align(header, below *printedLine, body []*printedLine) *alignedTable {
	t := &alignedTable{header: header, body: body}
	if header != nil && t.followRule(below) {
		return t
	}
	t.setColumns(extentsOver(inkOf(withHeader(header, t.body)), 0))
	t.joinFragments()
	if !t.isConvincing() {
		return nil
	}
	return t
}

func countFunc[T any](items []T, counts func(T) bool) (count int) {
	for _, item := range items {
		if counts(item) {
			count++
		}
	}
	return count
}

func (t *alignedTable) setColumns(extents []extent) {
	t.columns = nil
	for _, e := range extents {
		t.columns = append(t.columns, t.columnAt(e))
	}
}

func (t *alignedTable) columnAt(e extent) column {
	c := column{extent: e, cells: make([]printedWord, len(t.body))}
	if t.header != nil {
		c.name = phrase(t.header.within(e))
	}
	for i, line := range t.body {
		c.cells[i] = phrase(line.within(e))
		if c.cells[i].text != "" {
			c.filled++
		}
		if kindOf(c.cells[i].text).isValue() {
			c.values++
		}
	}
	return c
}

func (c *column) isNamed() bool { return c.name.text != "" }

// holdsValues allows for a line of units over one row.
func (c *column) holdsValues() bool { return c.values > 0 && c.values*2 >= c.filled }

// followRule takes the columns from a rule that is drawn under each of them, if no line crosses its gaps.
func (t *alignedTable) followRule(rule *printedLine) bool {
	if !rule.isRule || len(rule.words) < 2 {
		return false
	}
	var extents []extent
	for _, e := range extentsOver(inkOf(append(withHeader(t.header, t.body), rule)), 0) {
		switch last := len(extents) - 1; {
		case len(rule.within(e)) > 0:
			extents = append(extents, e)
		case last >= 0 && e.start-extents[last].end == 1:
			extents[last].end = e.end
		default:
			return false
		}
	}
	t.setColumns(extents)
	return len(extents) == len(rule.words)
}

// joinFragments joins the columns that are only a word of a name or of some cells to the ones they belong to.
func (t *alignedTable) joinFragments() {
	for c := 0; c < len(t.columns) && len(t.columns) > 1; {
		left := t.joinedAt(c)
		if left < 0 {
			c++
			continue
		}
		joined := t.columnAt(extent{t.columns[left].start, t.columns[left+1].end})
		t.columns = slices.Replace(t.columns, left, left+2, joined)
		c = left
	}
}

// joinedAt returns the left of two columns that are one, of which c is a fragment; or -1.
func (t *alignedTable) joinedAt(c int) int {
	this := &t.columns[c]
	before, after := t.gutterBefore(c), t.gutterBefore(c+1)
	switch {
	case this.filled == 0:
		return t.ownerOfName(c)
	case c > 0 && t.continues(c):
		return c - 1
	case t.header == nil || this.isNamed():
		return -1
	case c > 0 && after < before && t.isPhrase(c+1), c == 0 && after == 1 && t.isPhrase(1) && !this.isCounter():
		return c
	case c > 0 && (before == 1 && t.isPhrase(c) || !this.holdsValues() && !t.columns[c-1].holdsValues()):
		return c - 1
	}
	return -1
}

// gutterBefore is the number of blanks between a column and the one before it.
func (t *alignedTable) gutterBefore(c int) int {
	if c == 0 || c == len(t.columns) {
		return math.MaxInt
	}
	return t.columns[c].start - t.columns[c-1].end
}

// ownerOfName places a word of the header that has no cells under it. One that stands apart names an empty column.
func (t *alignedTable) ownerOfName(c int) int {
	name := t.columns[c].name
	var left, right column
	if c > 0 {
		left = t.columns[c-1]
	}
	if c+1 < len(t.columns) {
		right = t.columns[c+1]
	}
	endsLeft := !t.header.named && left.isNamed() && name.start-left.name.end == 1
	startsRight := !t.header.named && right.isNamed() && right.name.start-name.end == 1
	switch {
	case endsLeft && (!startsRight || isLaterWord(left.name.text, name.text) || right.startsWithName()):
		return c - 1
	case startsRight, right.filled > 0 && !right.isNamed():
		return c
	case left.filled > 0 && !left.isNamed():
		return c - 1
	}
	return -1
}

// startsWithName reports whether a column's cells all start where its name does.
func (c *column) startsWithName() bool {
	return c.filled > 0 && !slices.ContainsFunc(c.cells, func(cell printedWord) bool { return cell.text != "" && cell.start != c.name.start })
}

// isLaterWord reports whether a word cannot start a name of its own after another: "Wind dir", "Temp (C)".
func isLaterWord(name, next string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	second, _ := utf8.DecodeRuneInString(next)
	return unicode.IsUpper(first) && unicode.IsLower(second) || second == '(' || second == '['
}

// continues reports whether a column is the later words of the text before it, which line up by chance.
func (t *alignedTable) continues(c int) bool {
	left, this := &t.columns[c-1], &t.columns[c]
	if t.gutterBefore(c) > 1 || left.holdsValues() || !t.isPhrase(c) {
		return false
	}
	if t.header == nil {
		return this.filled < left.filled || !this.holdsValues() && t.hasMostlyWideGutters()
	}
	oneName := left.isNamed() && this.isNamed() && this.name.start-left.name.end == 1
	if !oneName || t.header.named || this.holdsValues() {
		return false
	}
	return isLaterWord(left.name.text, this.name.text) || t.hasMostlyWideGutters() && !t.hasEvenWords()
}

func (t *alignedTable) hasMostlyWideGutters() bool {
	wide := 0
	for c := 1; c < len(t.columns); c++ {
		if t.gutterBefore(c) > 1 {
			wide++
		}
	}
	return wide*2 >= len(t.columns)-1
}

// isPhrase reports whether a column's cells and those before them read as one: a blank apart, and not two numbers.
func (t *alignedTable) isPhrase(c int) bool {
	if c == len(t.columns) {
		return false
	}
	pairs, phrases := 0, 0
	for i, cell := range t.columns[c].cells {
		left := t.columns[c-1].cells[i]
		if left.text == "" || cell.text == "" {
			continue
		}
		pairs++
		if cell.start-left.end == 1 && !isNumbers(left.text+" "+cell.text) {
			phrases++
		}
	}
	return pairs > 0 && phrases == pairs
}

// isCounter reports whether a column is whole numbers, as the row names are that data frames print.
func (c *column) isCounter() bool {
	return !slices.ContainsFunc(c.cells, func(cell printedWord) bool { return strings.TrimFunc(cell.text, isDigit) != "" })
}

// isNumbers reports whether a cell is several numbers, and not the groups of one.
func isNumbers(cell string) bool {
	if !strings.Contains(cell, " ") || kindOf(cell) != word {
		return false
	}
	return !slices.ContainsFunc(strings.Fields(cell), func(text string) bool { return kindOf(text) != number })
}

// isConvincing tells columns from words that happen to leave a gap in every line.
func (t *alignedTable) isConvincing() bool {
	if len(t.columns) < 2 || !t.isPadded() {
		return false
	}
	if slices.ContainsFunc(t.columns, func(c column) bool { return !c.isStraight() || c.holdsSeveral() }) {
		return false
	}
	if t.mayBeProse() {
		return false
	}
	if t.header == nil {
		return t.standsWithoutNames() && !t.gluesEvenWords()
	}
	return t.namesEveryColumn() && !t.gluesEvenWords()
}

// isPadded asks for padding in the header or in half the rows, since a few have two blanks by chance.
func (t *alignedTable) isPadded() bool {
	return t.header != nil && t.header.isPadded() || countFunc(t.body, (*printedLine).isPadded)*2 >= len(t.body)
}

// mayBeProse reports whether a table with no values has narrow gutters, or is just the last lines of a paragraph.
func (t *alignedTable) mayBeProse() bool {
	if slices.ContainsFunc(t.columns, func(c column) bool { return c.holdsValues() }) {
		return false
	}
	endsParagraph := t.header != nil && !t.header.startsBlock && len(t.body) < severalRows
	return endsParagraph || !t.hasMostlyWideGutters()
}

// standsWithoutNames asks for several lines, and no column that rests on one cell of a few.
func (t *alignedTable) standsWithoutNames() bool {
	hasLoneCell := slices.ContainsFunc(t.columns, func(c column) bool { return c.filled < 2 })
	return len(t.body) >= severalRows && (!hasLoneCell || len(t.body) > 2*severalRows)
}

// namesEveryColumn allows a first column of row names to have none.
func (t *alignedTable) namesEveryColumn() bool {
	named := countFunc(t.columns, func(c column) bool { return c.isNamed() })
	return named >= 2 && !slices.ContainsFunc(t.columns[1:], func(c column) bool { return !c.isNamed() })
}

// isStraight reports whether most cells share a left edge, a right edge, a middle or a decimal point.
func (c *column) isStraight() bool {
	edges := []func(printedWord) int{
		func(w printedWord) int { return w.start },
		func(w printedWord) int { return w.end },
		func(w printedWord) int { return (w.start + w.end) / 2 },
		func(w printedWord) int { return (w.start + w.end + 1) / 2 },
		func(w printedWord) int { return w.start + strings.IndexAny(w.text+".", ".,") },
	}
	return c.filled == 0 || slices.ContainsFunc(edges, func(edge func(printedWord) int) bool {
		counts := map[int]int{}
		most := 0
		for _, cell := range c.cells {
			if cell.text != "" {
				counts[edge(cell)]++
				most = max(most, counts[edge(cell)])
			}
		}
		return most*2 > c.filled
	})
}

// holdsSeveral reports whether a column is really several, whose gutters are crooked or filled by a title.
func (c *column) holdsSeveral() bool {
	several := countFunc(c.cells, func(cell printedWord) bool { return isPadded(cell.text) || isNumbers(cell.text) })
	return several*2 > c.filled || isPadded(c.name.text)
}

// gluesEvenWords reports whether lines that all have as many words would lose a column that blanks alone would give them.
func (t *alignedTable) gluesEvenWords() bool {
	if !t.hasEvenWords() || len(t.body[0].words) <= len(t.columns) {
		return false
	}
	for c := range t.columns {
		if t.gutterBefore(c) == 1 || slices.ContainsFunc(t.columns[c].cells, mixesValueAndWords) {
			return true
		}
	}
	return false
}

func (t *alignedTable) hasEvenWords() bool {
	words := len(t.body[0].words)
	return !slices.ContainsFunc(withHeader(t.header, t.body), func(line *printedLine) bool { return len(line.words) != words })
}

func mixesValueAndWords(cell printedWord) bool {
	isValue := func(text string) bool { return kindOf(text).isValue() }
	return !isValue(cell.text) && slices.ContainsFunc(strings.Fields(cell.text), isValue)
}

func (t *alignedTable) hasWordPerColumn() bool {
	return !slices.ContainsFunc(t.body, func(line *printedLine) bool { return len(line.words) != len(t.columns) })
}

func (t *alignedTable) alignment() *csv.Alignment {
	a := &csv.Alignment{}
	for _, c := range t.columns {
		hasPhrases := slices.ContainsFunc(c.cells, func(cell printedWord) bool { return strings.Contains(cell.text, " ") })
		a.Spans = append(a.Spans, schema.ColumnSpan{Start: c.start, End: c.end, Values: c.holdsValues() && !hasPhrases})
	}
	return a
}
