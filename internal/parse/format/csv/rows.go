package csv

import (
	"bytes"
	"fmt"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
)

// habits are the departures from the grammar that cost no value.
type habits struct {
	strayQuotes, emptySurplus, shortRows, headers, comments report.Lines
	// shortest is the fewest fields that rows of the sample commonly have; 0 if they commonly have all.
	shortest int
	footer   []report.Line
}

func (s *Source) isBlank(line []byte) bool {
	return len(cells.Trim(line)) == 0 && (s.splitter.separator == nil || !bytes.Contains(line, s.splitter.separator))
}

func (s *Source) isHeader(line []byte) bool {
	// Files that were joined end to end may each have had a byte-order mark.
	return s.Header != nil && bytes.Equal(bytes.TrimPrefix(line, []byte("\ufeff")), s.Header)
}

// place makes a row of a record, unless it is a line to skip.
func (s *Source) place(b *block, record *Record) {
	line, raw := s.line, b.data[record.Start:record.Stop]
	if b.oversize = len(raw) > s.MaxRecordBytes; b.oversize {
		return
	}
	b.spread()
	b.at, s.line = record.End, line+int64(record.Lines)
	if s.Margin > 0 {
		s.moveMargin(record)
	}
	fields, blank := record.Fields, s.isBlank(raw)
	switch {
	case blank && !s.KeepEmptyLines:
		return
	case blank:
		fields = nil
	case s.isHeader(raw):
		s.headers.Add(line)
		return
	case len(fields) != b.width || record.Flaw != Flawless:
		s.inspect(b, record, line)
	}
	for _, field := range fields[:min(len(fields), b.width)] {
		b.addCell(field, record, s.Quote)
	}
	for range b.width - len(fields) {
		b.addCell(Field{}, record, s.Quote)
	}
	b.rows, b.lines = b.rows+1, append(b.lines, line)
}

// moveMargin drops the empty fields to the left of a table. Any that has a value becomes surplus.
func (s *Source) moveMargin(record *Record) {
	margin := min(s.Margin, len(record.Fields))
	for _, field := range record.Fields[:margin] {
		if field.End > field.Start {
			record.Fields = append(record.Fields, make([]Field, max(0, margin+len(s.Names)-len(record.Fields)))...)
			record.Fields = append(record.Fields, field)
		}
	}
	record.Fields = slices.Delete(record.Fields, 0, margin)
}

// inspect decides whether an irregular record has an issue or only a habit.
func (s *Source) inspect(b *block, record *Record, line int64) {
	issue, count := cells.Issue{Row: b.rows}, len(record.Fields)
	surplus := false
	for _, field := range record.Fields[min(count, b.width):] {
		text := s.splitter.Text(b.data, field)
		issue.Extra, surplus = append(issue.Extra, string(text)), surplus || len(cells.Trim(text)) > 0
	}
	switch {
	case record.Flaw == OpenQuote:
		issue.Reason, issue.Raw, issue.Broken = "a quote is not properly closed", string(b.data[record.Start:record.Stop]), true
	case surplus:
		issue.Reason = fmt.Sprintf("the row has %d fields, and the table %d", count, b.width)
	case count > b.stride && !s.Sheet:
		s.emptySurplus.Add(line)
	case count >= b.width || s.Sheet:
	case s.shortest > 0 && count >= s.shortest:
		s.shortRows.Add(line)
	default:
		issue.Reason = fmt.Sprintf("the row is short: it has %d of %d fields", count, b.width)
		b.shorts = append(b.shorts, count)
	}
	if record.Flaw == StrayQuote {
		s.strayQuotes.Add(line)
	}
	if issue.Reason != "" {
		b.issues = append(b.issues, issue)
	}
}

// learnHabits pardons the sample's short rows if they are common.
func (s *Source) learnHabits(b *block) {
	short := len(b.shorts)
	if (short < 3 || short*20 < b.rows) && (short < 2 || short*2 < b.rows) {
		return
	}
	s.shortest = slices.Min(b.shorts)
	b.issues = slices.DeleteFunc(b.issues, func(issue cells.Issue) bool {
		pardoned := issue.Extra == nil && issue.Raw == ""
		if pardoned {
			s.shortRows.Add(b.Line(issue.Row))
		}
		return pardoned
	})
}

// Notices implements cells.Source.
func (s *Source) Notices() []string {
	var notices []string
	note := func(lines report.Lines, format string) {
		if lines.Count > 0 {
			notices = append(notices, fmt.Sprintf(format, lines))
		}
	}
	note(s.strayQuotes, "a quote that does not enclose a field was read as text on %s; set `quote` or `escape` if it means something else")
	note(s.emptySurplus, "empty fields past the last column were dropped on %s")
	note(s.shortRows, "rows leave off their last fields, which were read as null, on %s")
	note(s.headers, "the header comes again, and was skipped, on %s")
	note(s.comments, "comments were skipped on %s; set `comment` to none to read them as rows")
	if s.footer != nil {
		notices = append(notices, report.Skipped("footer", s.footer, "set `footer` to false to read it as rows"))
	}
	return notices
}
