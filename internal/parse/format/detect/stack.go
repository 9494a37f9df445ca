package detect

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/parse/format/csv"
)

// Stacked is one of the tables in a text, with its own preamble and footer.
type Stacked struct {
	// Name is its title, or else its position from 1.
	Name       string
	Start, End int
	Line       int64
}

// stack is the search for the tables of a text.
type stack struct {
	data    []byte
	dialect csv.Dialect
	tables  []*headed
	// headings are the lines that have stood above the rows of the last table, and may come again among them.
	headings map[string]bool
	// recordAt is where a record is known to start.
	recordAt int
}

// Stack cuts whole lines of text where a header with other names heads rows of its own.
// It returns nil for one table, unless that is wanted by name and has a title.
func Stack(data []byte, dialect csv.Dialect, byName bool) []Stacked {
	s := &stack{data: data, dialect: dialect}
	suspects := s.outsideQuotes(s.suspects())
	if len(suspects) < 2 && !byName {
		return nil
	}
	s.headings = map[string]bool{}
	for _, at := range suspects {
		s.consider(at)
	}
	found := s.cut()
	if len(found) > 1 || byName && len(found) == 1 && found[0].Name != "1" {
		return found
	}
	return nil
}

// outsideQuotes spares the lines of fields that have several a closer look. It goes by counting, and startsRecord by the grammar.
func (s *stack) outsideQuotes(starts []int) []int {
	if s.dialect.Quote == 0 || s.dialect.Escape != 0 {
		return starts
	}
	quotes, counted := 0, 0
	lastQuote := -1
	if len(starts) > 1 {
		lastQuote = bytes.LastIndexByte(s.data[starts[1]:min(len(s.data), starts[len(starts)-1]+firstLook)], s.dialect.Quote) + starts[1]
	}
	return slices.DeleteFunc(starts, func(at int) bool {
		quotes += bytes.Count(s.data[counted:max(at, counted)], []byte{s.dialect.Quote})
		counted = max(at, counted)
		return quotes%2 == 1 && at < lastQuote
	})
}

// consider starts a table at a line, if that is the header of a new one.
func (s *stack) consider(at int) {
	heading := s.headingAt(at)
	if s.headings[heading] {
		return
	}
	var above *headed
	if s.tables != nil {
		above = s.tables[len(s.tables)-1]
	}
	if above != nil && at <= above.firstRow {
		s.headings[heading] = true
		return
	}
	table := s.readTable(at)
	if table == nil || !s.isNew(table, above) || !s.startsRecord(at) {
		return
	}
	if above != nil && above.isFactsAbove(table) {
		s.tables = s.tables[:len(s.tables)-1]
	}
	s.tables = append(s.tables, table)
	s.headings = map[string]bool{heading: true}
}

func (s *stack) headingAt(at int) string {
	stop, _ := s.dialect.LineEnd(s.data, at, true)
	return strings.ToLower(strings.Map(func(r rune) rune {
		if strings.ContainsRune("\"' \t\ufeff", r) {
			return -1
		}
		return r
	}, string(s.data[at:stop])))
}

// isNew reports whether a table is more than facts, a footer, or further rows of the one above it.
func (s *stack) isNew(table, above *headed) bool {
	switch {
	case table.isFacts():
		return false
	case above == nil:
		mayBeAmongFacts := table.typed == 0 || table.isPairs()
		return len(table.rows) > 1 && (!mayBeAmongFacts || s.isSetApart(table))
	case table.header.hasValues() && slices.Equal(table.names[1:], above.names[1:]):
		return s.isSetApart(table) // the same years, under another first name
	case table.isBadRowOf(above):
		return false
	case table.header.hasValues() && above.linesUp(table.header) && above.holds(table.header):
		return false
	case len(table.rows) == 1 && (!s.isSetApart(table) || table.isSummary()):
		return false
	case !s.isSetApart(table):
		return table.typed > 0 && above.typed > 0 && table.breaksInto(above)
	}
	return table.differsFrom(above) || table.typed > 0 && (table.breaksInto(above) || s.followsFirstGap(table, above))
}

// isSetApart reports whether a header comes first, or after a gap or a title.
func (s *stack) isSetApart(table *headed) bool {
	return table.start == 0 || s.rowAt(table.splitter, s.lineBefore(table.start)).filled() <= 1 || s.isGapBefore(table.start)
}

// followsFirstGap reports whether the table above has no gaps among its own rows, so that one means something.
func (s *stack) followsFirstGap(table, above *headed) bool {
	gapSeen := false
	for at := above.firstRow; at < table.start; {
		stop, next := s.dialect.LineEnd(s.data, at, true)
		if gapSeen && above.holds(s.rowAt(above.splitter, at)) {
			return false
		}
		gapSeen = gapSeen || isGapLine(s.data[at:stop])
		at = next
	}
	return gapSeen
}

// startsRecord reports whether a line is outside any quoted field.
func (s *stack) startsRecord(at int) bool {
	splitter := csv.NewSplitter(s.dialect)
	for s.recordAt < at && splitter.Split(s.data, s.recordAt, true, 0) {
		s.recordAt = splitter.End
	}
	return s.recordAt == at
}

// cut gives each table its lines and its name.
func (s *stack) cut() (found []Stacked) {
	for i, table := range s.tables {
		next := Stacked{End: len(s.data), Line: 1}
		if i > 0 {
			last := &found[i-1]
			next.Start = s.preambleStart(table, s.tables[i-1])
			last.End = next.Start
			next.Line = last.Line + int64(bytes.Count(s.data[last.Start:last.End], []byte{s.dialect.Newline}))
		}
		next.Name = s.titleOf(table, next.Start)
		position := strconv.Itoa(i + 1)
		isTaken := slices.ContainsFunc(found, func(other Stacked) bool { return strings.EqualFold(other.Name, next.Name) })
		if next.Name == "" || isTaken {
			next.Name = strings.TrimSpace(next.Name + " " + position)
		}
		found = append(found, next)
	}
	return found
}

// preambleStart is at the first gap below the rows and totals of the table above, or else at a title.
func (s *stack) preambleStart(table, above *headed) int {
	start := table.start
	for at := table.start; at > above.firstRow; {
		touchesHeader := at == table.start
		at = s.lineBefore(at)
		r := s.rowAt(above.splitter, at)
		switch {
		case r.filled() == 0, touchesHeader && r.filled() == 1 && !r.hasValues():
			start = at
		case above.holds(r), isTotal(r.cells):
			return start
		}
	}
	return start
}

// titleOf is the first of the lines of one cell that stand together nearest above a header.
func (s *stack) titleOf(table *headed, from int) (title string) {
	for at := table.start; at > from; {
		at = s.lineBefore(at)
		r := s.rowAt(table.splitter, at)
		switch {
		case r.isGap() && title != "":
			return title
		case r.isGap():
		case r.filled() == 1:
			title = asTitle(r.cells[firstFilled(r.cells)])
		case !isUsualDelimiter(table.splitter.Delimiter.Text) || r.width < table.width() && !r.hasValues():
			title = asTitle(string(r.written))
		}
	}
	return title
}

func asTitle(text string) string {
	const longest = 100
	text = strings.ToValidUTF8(text[:min(len(text), longest)], "")
	return strings.Trim(strings.ReplaceAll(text, "*", ""), "#=-_:[]<> \t")
}
