// Package csv finds the records and cells of delimited text.
//
// The Splitter, which goes a field at a time, defines the grammar. A Source
// takes whatever it can from a vector index instead, and gives the Splitter
// only the records that the index cannot vouch for.
package csv

import (
	"bytes"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Flaw is how a record departs from the grammar.
type Flaw uint8

// From harmless to harmful.
const (
	Flawless   Flaw = iota
	StrayQuote      // a quote that is plainly text
	OpenQuote       // a quote that opens a field and does not close it
	Straddle        // a word that lies across a cut of aligned columns
)

// Field is a cell's place.
type Field struct {
	Start, End int
	Quoted     bool
	// Copied says that the place is in Record.Copies, and holds the bare text.
	// Otherwise it is in the data, and is a cell as package cells defines one.
	Copied bool
}

// Record is the result of a split.
type Record struct {
	Fields []Field
	Copies []byte
	Flaw   Flaw
	// Loose says that an aligned line has text outside its columns' spans.
	Loose bool
	// The record's text is from Start to Stop, and the next one starts at End.
	Start, Stop, End int
	Lines            int
}

// Splitter splits records. The data that it is given must not end inside a line unless more may come.
type Splitter struct {
	Dialect
	Record
	separator []byte // the delimiter, unless it is a pattern or runs of blanks
	blankRuns bool
	scratch   []byte
	spans     []schema.ColumnSpan
}

// NewSplitter returns a splitter for a dialect.
func NewSplitter(d Dialect) *Splitter {
	s := &Splitter{Dialect: d, blankRuns: d.Delimiter.Text == settings.Whitespace}
	if pattern := d.Delimiter.Pattern; pattern == nil && !s.blankRuns {
		s.separator = []byte(d.Delimiter.Text)
	} else if pattern != nil {
		if literal, whole := pattern.LiteralPrefix(); whole {
			s.separator = []byte(literal)
		}
	}
	return s
}

// Text returns a field of the last record without its quotes. It is valid until the next call.
func (s *Splitter) Text(data []byte, f Field) []byte {
	if f.Copied {
		return s.Copies[f.Start:f.End]
	}
	text, _ := cells.Unquote(data[f.Start:f.End], s.Quote, &s.scratch)
	return text
}

// Strings returns the fields of the last record, trimmed.
func (s *Splitter) Strings(data []byte, fields []string) []string {
	fields = fields[:0]
	record := string(data[s.Start:s.Stop]) // most fields are a part of it
	for _, field := range s.Fields {
		if field.Copied || field.Quoted {
			fields = append(fields, string(cells.Trim(s.Text(data, field))))
		} else {
			fields = append(fields, strings.Trim(record[field.Start-s.Start:field.End-s.Start], " \t"))
		}
	}
	return fields
}

// mostFields is past any table's width. The rest of such a line stays in one piece, which bounds its cost.
const mostFields = 1 << 18

// policy is a way to read quotes.
type policy uint8

const (
	byTheBook policy = iota
	// The others keep to one line, and differ in what they make of a quote that does not close.
	innerQuotesAreText
	openingQuoteIsText
	quotesAreNotDoubled
)

type outcome uint8

const (
	split outcome = iota
	malformed
	needsMore
)

// Split reads the record at a position, in a table of a width (0 if unknown).
// It returns false if the data ends too soon to tell where the record does.
//
// A record that breaks the grammar, or runs over lines to another width, is
// read again within its first line. So a bad quote costs only that line.
func (s *Splitter) Split(data []byte, at int, eof bool, width int) bool {
	first := s.read(data, at, eof, byTheBook, width)
	if first == needsMore {
		return false
	}
	if first == split && (s.Lines == 1 || s.hasWidth(width)) {
		return true
	}
	if !s.SplitLine(data, at, width) && first == split {
		s.read(data, at, eof, byTheBook, width)
	}
	return true
}

func (s *Splitter) hasWidth(width int) bool { return width == 0 || len(s.Fields) == width }

// SplitLine reads one whole line as a record, and reports whether some reading of its quotes gives it the width.
func (s *Splitter) SplitLine(data []byte, at, width int) bool {
	for _, p := range [...]policy{innerQuotesAreText, openingQuoteIsText, quotesAreNotDoubled} {
		s.read(data, at, true, p, width)
		if s.hasWidth(width) {
			return true
		}
	}
	s.read(data, at, true, openingQuoteIsText, width)
	if s.Flaw == StrayQuote {
		s.Flaw = OpenQuote
	}
	return false
}

func (s *Splitter) read(data []byte, at int, eof bool, p policy, width int) outcome {
	s.Record = Record{Fields: s.Fields[:0], Copies: s.Copies[:0], Start: at, Lines: 1}
	s.Stop, s.End = s.LineEnd(data, at, eof)
	if s.End < 0 {
		return needsMore
	}
	if s.blankRuns {
		if s.Aligned != nil {
			s.cutLine(data)
			return split
		}
		at = s.skipBlanks(data, at)
	}
	for more := true; more; {
		var result outcome
		if open := s.skipBlanks(data, at); open < s.Stop && data[open] == s.Quote && s.Quote != 0 {
			at, more, result = s.quotedField(data, at, open, eof, p)
		} else {
			at, more, result = s.bareField(data, at, eof, p)
		}
		if result != split {
			return result
		}
		if more && len(s.Fields) == mostFields {
			s.Fields = append(s.Fields, s.copied(data[at:s.Stop], false))
			more = false
		}
		if s.runsAway(width) {
			return malformed
		}
	}
	return split
}

// runsAway reports whether a record of several lines has far too many fields.
// Unchecked, lines that each close one quote and open another would be read over and over.
func (s *Splitter) runsAway(width int) bool {
	return s.Lines > 1 && len(s.Fields) > 2*width+16 && (width > 0 || s.Lines > 256)
}

// skipBlanks passes the blanks that are not part of a delimiter.
func (s *Splitter) skipBlanks(data []byte, at int) int {
	for at < s.Stop && cells.IsBlank(data[at]) && (s.separator == nil || !bytes.HasPrefix(data[at:s.Stop], s.separator)) {
		at++
	}
	return at
}

// nextDelimiter returns the bounds of the line's next delimiter, and false if there is none.
func (s *Splitter) nextDelimiter(data []byte, at int) (start, end int, found bool) {
	switch line := data[at:s.Stop]; {
	case s.separator != nil:
		if i := bytes.Index(line, s.separator); i >= 0 {
			return at + i, at + i + len(s.separator), true
		}
	case s.blankRuns:
		for start = at; start < s.Stop && !cells.IsBlank(data[start]); {
			start++
		}
		end = s.skipBlanks(data, start)
		return start, end, end < s.Stop
	default:
		if match := s.Delimiter.Pattern.FindIndex(line); match != nil {
			return at + match[0], at + match[1], true
		}
	}
	return s.Stop, s.Stop, false
}

// nextLine takes the record on to the line at a position.
func (s *Splitter) nextLine(data []byte, eof bool) outcome {
	if s.End == len(data) && eof {
		return malformed
	}
	s.Lines++
	s.Stop, s.End = s.LineEnd(data, s.End, eof)
	if s.End < 0 {
		return needsMore
	}
	return split
}
