package detect

import (
	"slices"
	"strings"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/totals"
)

// rowsJudged is how many rows are read below a line of names.
const rowsJudged = 2 * severalRows

// headed is a line of names and the first few rows below it.
type headed struct {
	*profile
	splitter *csv.Splitter
	header   *row
	names    []string
	rows     []*row
	// start and firstRow are positions in the text.
	start, firstRow int
}

func (t *headed) width() int { return len(t.names) }

// readTable returns nil unless a line has names, with rows that line up below them.
func (s *stack) readTable(at int) *headed {
	stop, _ := s.dialect.LineEnd(s.data, at, true)
	dialect := s.dialect
	if delimiter := s.delimiterOf(s.data[at:stop]); delimiter != dialect.Delimiter.Text {
		dialect.Delimiter = settings.Delimiter{Text: delimiter}
	}
	if dialect.Aligned == nil {
		return s.readTableIn(dialect, at)
	}
	// Each table has positions of its own, so one that the text's do not suit is split at its blanks.
	if t := s.readTableIn(dialect, at); t != nil && t.typed > 0 {
		return t
	}
	dialect.Aligned = nil
	return s.readTableIn(dialect, at)
}

func (s *stack) readTableIn(dialect csv.Dialect, at int) *headed {
	splitter := csv.NewSplitter(dialect)
	header := s.rowAt(splitter, at)
	t := &headed{splitter: splitter, start: at, header: header, names: withoutEmptyEnd(header.cells)}
	if !areNames(t.names, len(yearsInOrder(header)) > 1) {
		return nil
	}
	t.firstRow = splitter.End
	for skipped := 0; len(t.rows) < rowsJudged && splitter.End < len(s.data) && splitter.Split(s.data, splitter.End, true, 0); {
		r := s.lastRow(splitter)
		if t.rows == nil && skipped < severalRows && isUnderHeader(r) {
			t.firstRow = splitter.End
			skipped++
			continue
		}
		if !t.linesUp(r) || t.rows != nil && t.rows[0].hasValues() && !r.hasValues() {
			break
		}
		t.rows = append(t.rows, r)
	}
	t.profile = &profile{kinds: make([]kind, t.width()), picked: t.rows}
	for c := range t.kinds {
		t.setKind(c, t.columnKind(c))
	}
	// Prose has blanks and commas too, but no columns of values.
	mayBeProse := dialect.Delimiter.Text != s.dialect.Delimiter.Text || !isUsualDelimiter(dialect.Delimiter.Text)
	lacksValues := mayBeProse && t.typed*severalRows < t.width()
	if t.rows == nil || lacksValues || t.typed > 0 && !t.rows[0].hasValues() || header.hasValues() && !t.namesYears(header) {
		return nil
	}
	return t
}

// areNames asks for a different word or year over each of several columns. The first may have none.
func areNames(cells []string, hasYears bool) bool {
	seen := map[string]bool{}
	for c, cell := range cells {
		isWord := kindOf(cell) == word && !isFault(cell) && !strings.HasSuffix(cell, ":")
		isName := isWord || hasYears && kindOf(cell) == number
		if seen[cell] || !isName && (c > 0 || cell != "") {
			return false
		}
		seen[cell] = true
	}
	return len(cells) > 1 && !isRule(cells) && !isTotal(cells) && !hasMarkApart([]byte(cells[0]))
}

func isUnderHeader(r *row) bool {
	units := 0
	for _, cell := range r.cells {
		if isUnit(cell) {
			units++
		}
	}
	isHeading := 2*units > r.filled() || r.startsEmpty() && r.filled() > 0
	return r.isRule() || isHeading && !r.hasValues()
}

func (t *headed) linesUp(r *row) bool {
	return r.width >= t.width() && len(withoutEmptyEnd(r.cells)) <= t.width() && r.filled() > 1
}

// holds reports whether a line could be one of the table's rows.
func (t *headed) holds(r *row) bool {
	fits, misfits := t.fit(r)
	return t.linesUp(r) && fits >= misfits || t.leads(r) && r.filled() > 1
}

// isPairs reports whether the rows could be keys and values.
func (t *headed) isPairs() bool { return t.width() == 2 && t.kinds[0] == word }

// isFacts reports whether the rows are labels, or keys with values of no one kind.
func (t *headed) isFacts() bool {
	isLabelled := func(r *row) bool { return strings.HasSuffix(r.cells[0], ":") }
	isOtherKind := func(r *row) bool { return r.kinds[1] != t.kinds[1] && r.kinds[1] != marker }
	return slices.ContainsFunc(t.rows, isLabelled) || t.isPairs() && slices.ContainsFunc(t.rows, isOtherKind)
}

// isFactsAbove reports whether the rows are keys and values that say where the table below comes from:
// words above anything, or a few numbers above dated rows or a longer run of readings.
func (t *headed) isFactsAbove(below *headed) bool {
	mayBeSettings := len(t.rows) < rowsJudged || strings.EqualFold(t.names[1], "value")
	hasReadings := slices.Contains(below.kinds, moment) || below.typed == below.used && len(below.rows) > len(t.rows)
	return t.isPairs() && (t.typed == 0 || mayBeSettings && hasReadings) || hasReadings && t.describesColumnsOf(below)
}

// describesColumnsOf finds a logger's list of its channels.
func (t *headed) describesColumnsOf(below *headed) bool {
	namesColumn := func(r *row) bool {
		return slices.ContainsFunc(r.cells, func(cell string) bool { return slices.Contains(below.names, cell) })
	}
	return strings.EqualFold(t.names[0], "channel") && len(t.rows) < below.width() || namesColumn(t.rows[0]) && namesColumn(t.rows[len(t.rows)-1])
}

// isSummary reports whether one row under names is better taken for a footer.
func (t *headed) isSummary() bool {
	namesTotal := func(name string) bool { return totals.LabelOf(name).Starts }
	return t.isPairs() || t.typed == 0 || t.typed == t.width() && t.kinds[0] == number || slices.ContainsFunc(t.names, namesTotal)
}

// differsFrom reports whether the rows have another shape than those of a table above.
func (t *headed) differsFrom(above *headed) bool {
	switch {
	case t.typed == 0 && above.typed == 0:
		return t.width() > above.width() // rows of words may leave off their last
	case t.typed == 0:
		return !t.isPairs() || len(t.rows) > 1 && !slices.ContainsFunc(t.rows, isNotePair)
	}
	return t.width() != above.width() || above.typed == 0 || !slices.ContainsFunc(t.rows, above.holds)
}

// isNotePair finds a line such as "Checked by,A. Example", whose key is a phrase.
func isNotePair(r *row) bool { return strings.Contains(r.cells[0], " ") }

// breaksInto reports whether the names cannot be one bad row of a table above, though nothing sets them apart.
func (t *headed) breaksInto(above *headed) bool {
	if t.width() != above.width() {
		return t.width() > above.width() || !above.holds(t.rows[0]) || t.rows[0].width < above.width()
	}
	sharesName := slices.ContainsFunc(t.names, func(name string) bool { return slices.Contains(above.names, name) })
	return sharesName || above.typed >= severalRows || !slices.ContainsFunc(t.rows, above.holds)
}

// noValueWords stand in a row for a value that there is not.
var noValueWords = strings.Fields("absent pending unknown missing none tbd tba tbc cancelled canceled closed void withdrawn dnf dns")

// isBadRowOf reports whether the names, over rows that the table above would hold, are one more of those:
// a name comes again as a value of its column, or says that there is no value.
func (t *headed) isBadRowOf(above *headed) bool {
	if t.width() != above.width() || !slices.Equal(t.kinds, above.kinds) {
		return false
	}
	for c, name := range t.names {
		hasName := func(r *row) bool { return r.cells[c] == name }
		comesAgain := slices.ContainsFunc(t.rows, hasName) || slices.ContainsFunc(above.rows, hasName)
		if comesAgain || t.isTyped(c) && slices.Contains(noValueWords, strings.ToLower(name)) {
			return true
		}
	}
	return false
}
