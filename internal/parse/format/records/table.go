package records

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
)

// Table says where a file's rows start, and what its columns are.
type Table struct {
	Names, Units []string
	// Line is that of the first row.
	Line int64
	// Header, unless nil, is the text of a line to skip wherever it comes again.
	Header []byte
	// Footer, unless nil, judges the last lines of the file.
	Footer func(fields []string) LineKind
	// MayTotal says that the table has a column for a total's label, and one for its number.
	MayTotal bool
	// Dated says that it has a column of dates or times, which such a line leaves empty.
	Dated bool
	// Margin is how many cells of a Record lie to the left of the table.
	Margin int
}

// Options are the settings that apply while blocks are filled.
type Options struct {
	KeepEmptyLines bool
	MaxRecordBytes int
	cells.Sizes
}

// IsHeader reports whether a line is the header over again.
func (t *Table) IsHeader(line []byte) bool {
	// Files that were joined end to end may each have had a byte-order mark.
	return t.Header != nil && bytes.Equal(bytes.TrimPrefix(line, []byte("\ufeff")), t.Header)
}

// BlockSizes fills in the sizes that are not given.
func (t *Table) BlockSizes(given cells.Sizes) cells.Sizes {
	// Enough rows of a wide table to pay for a visit to each column.
	block := min(max(cells.BlockBytes, 512*len(t.Names)), cells.SampleBytes)
	return cells.Sizes{Sample: cmp.Or(given.Sample, cells.SampleBytes), Block: cmp.Or(given.Block, block)}
}

// Label gives a block the table's columns, unless it has them.
func (t *Table) Label(block *cells.Block) {
	if len(block.Columns) == len(t.Names) {
		return
	}
	block.Columns = make([]cells.Member, len(t.Names))
	for i := range block.Columns {
		block.Columns[i].Name, block.Columns[i].Unit = t.Names[i], t.Units[i]
	}
}

// HasValue reports whether any of a row's surplus cells is more than blanks.
func HasValue(extra []string) bool {
	return slices.ContainsFunc(extra, func(text string) bool { return strings.Trim(text, " \t") != "" })
}

// TooWide is the reason to rescue a row that has a value outside the table.
func TooWide(fields, width int) string {
	return fmt.Sprintf("the row has %d fields, and the table %d", fields, width)
}

// TooLong is the error for a record past the limit.
func TooLong(line int64, limit int) error {
	return &report.Error{
		Line:  line,
		Cause: fmt.Sprintf("the record that starts here is longer than %d bytes", limit),
		Cure:  "look for a quote that is never closed or for missing line ends, or raise `max_record_bytes`",
	}
}

// Skipped is the lines from the first row on that are not rows.
type Skipped struct {
	Headers, Comments report.Lines
	Footer            []report.Line
	// Totals are for the table's shape to judge.
	Totals []cells.Line
	// afterTotal says that the last line of the footer was one of those.
	afterTotal bool
}

// AddFooter takes the lines of a footer from the top down. One that may be a row is left undecided.
func (s *Skipped) AddFooter(t *Table, line report.Line, fields []string) {
	kind := t.Footer(fields)
	own := fields[min(t.Margin, len(fields)):]
	width := min(len(own), len(t.Names))
	mayBeRow := kind == Total || kind == Doubtful && s.afterTotal
	s.afterTotal = t.MayTotal && mayBeRow && !HasValue(own[width:])
	if s.afterTotal {
		s.Totals = append(s.Totals, cells.Line{Number: line.Number, Text: line.Text, Fields: own[:width]})
	} else {
		s.Footer = append(s.Footer, line)
	}
}

// Notices names those lines.
func (s *Skipped) Notices() []report.Notice {
	notices := Note(nil, s.Headers, "the header comes again, and was skipped, on %s")
	notices = Note(notices, s.Comments, "comments were skipped on %s; set `comment` to none to read them as rows")
	if s.Footer != nil {
		notices = append(notices, report.Skipped("footer", s.Footer, report.FooterCure))
	}
	return notices
}

// Note appends a notice about some lines, if there are any.
func Note(notices []report.Notice, lines report.Lines, format string) []report.Notice {
	if lines.Count == 0 {
		return notices
	}
	return append(notices, report.Infof(format, lines))
}
