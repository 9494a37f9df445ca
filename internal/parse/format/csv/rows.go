package csv

import (
	"bytes"
	"fmt"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/report"
)

// habits are the departures from the grammar that cost no value.
type habits struct {
	strayQuotes, emptySurplus, shortRows report.Lines
	// shortest is the fewest fields that rows of the sample commonly have; 0 if they commonly have all.
	shortest int
}

func (s *Source) isBlank(line []byte) bool {
	return len(cells.Trim(line)) == 0 && (s.splitter.separator == nil || !bytes.Contains(line, s.splitter.separator))
}

// place makes a row of a record, unless it is a line to skip.
func (s *Source) place(b *block, record *Record) {
	line, raw := s.line, b.data[record.Start:record.Stop]
	b.oversize = len(raw) > s.MaxRecordBytes
	if b.oversize {
		return
	}
	b.spread()
	b.at = record.End
	s.line += int64(record.Lines)
	fields, blank := record.Fields, s.isBlank(raw)
	switch {
	case blank && !s.KeepEmptyLines:
		return
	case blank:
		fields = nil
	case s.IsHeader(raw):
		s.skipped.Headers.Add(line)
		return
	case len(fields) != b.width || record.Flaw != Flawless:
		s.inspect(b, record, line)
	}
	b.makeRoom(len(b.index), b.rows+1)
	for _, field := range fields[:min(len(fields), b.width)] {
		b.addCell(field, record, s.Quote)
	}
	for range b.width - len(fields) {
		b.addCell(Field{}, record, s.Quote)
	}
	b.rows++
	b.lines = append(b.lines, line)
}

// inspect decides whether an irregular record has an issue or only a habit.
func (s *Source) inspect(b *block, record *Record, line int64) {
	issue, count := cells.Issue{Row: b.rows}, len(record.Fields)
	for _, field := range record.Fields[min(count, b.width):] {
		issue.Extra = append(issue.Extra, string(s.splitter.Text(b.data, field)))
	}
	switch {
	case record.Flaw == OpenQuote:
		issue.Reason = "a quote is not properly closed"
		issue.Raw = string(b.data[record.Start:record.Stop])
		issue.Broken = true
	case records.HasValue(issue.Extra):
		issue.Reason = records.TooWide(count, b.width)
	case count > b.stride:
		s.emptySurplus.Add(line)
	case count >= b.width:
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
		b.issueBytes += issue.Bytes()
		b.issues = append(b.issues, issue)
	}
}

// learnHabits pardons the sample's short rows if they are common.
func (s *Source) learnHabits(b *block) {
	short := len(b.shorts)
	several := short >= 3 && short*20 >= b.rows
	half := short >= 2 && short*2 >= b.rows
	if !several && !half {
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
func (s *Source) Notices() []report.Notice {
	notices := records.Note(nil, s.strayQuotes, "a quote that does not enclose a field was read as text on %s; set `quote` or `escape` if it means something else")
	notices = records.Note(notices, s.emptySurplus, "empty fields past the last column were dropped on %s")
	notices = records.Note(notices, s.shortRows, "rows leave off their last fields, which were read as null, on %s")
	return append(notices, s.skipped.Notices()...)
}
