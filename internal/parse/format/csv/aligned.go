package csv

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// Alignment cuts lines by position. The characters between two spans are a gutter.
type Alignment struct {
	Spans []schema.ColumnSpan
	// Exact says that the spans were set, so they touch, and a cut may fall inside a word.
	Exact bool
}

// Widths returns the alignment that the setting of that name describes.
func Widths(widths []int) *Alignment {
	a := &Alignment{Exact: true}
	at := 0
	for _, width := range widths {
		a.Spans = append(a.Spans, schema.ColumnSpan{Start: at, End: at + width})
		at += width
	}
	return a
}

// Widths are the distances from each column's start to the next one's, and the last column's own.
func (a *Alignment) Widths() (widths []int) {
	at := 0
	for _, span := range a.Spans[1:] {
		widths = append(widths, span.Start-at)
		at = span.Start
	}
	return append(widths, a.Spans[len(a.Spans)-1].End-at)
}

// spansIn returns the spans in the bytes of a line, and whether it has a tab. They are valid until the next call.
func (s *Splitter) spansIn(line []byte) (spans []schema.ColumnSpan, hasTab bool) {
	if isPlain(line) {
		return s.Aligned.Spans, false
	}
	at, characters := 0, 0
	offset := func(position int) int {
		for ; characters < position && at < len(line); characters++ {
			for at++; at < len(line) && !utf8.RuneStart(line[at]); {
				at++
			}
		}
		return at
	}
	s.spans = s.spans[:0]
	for _, span := range s.Aligned.Spans {
		span.Start = offset(span.Start)
		span.End = offset(span.End)
		s.spans = append(s.spans, span)
	}
	return s.spans, bytes.IndexByte(line, '\t') >= 0
}

// cutLine makes the fields of an aligned line. One with nothing past its first cell has one field, as a title does.
func (s *Splitter) cutLine(data []byte) {
	spans, hasTab := s.spansIn(data[s.Start:s.Stop])
	switch {
	case s.Aligned.Exact:
		s.cutExactly(data, spans)
	case hasTab: // which leaves positions unknown
		s.Flaw = Straddle
		s.addTrimmed(data, s.Start, s.Stop)
	default:
		s.cutInGutters(data, spans)
	}
	if s.isOutOfLine(data, spans) && countWords(data[s.Start:s.Stop]) == len(spans) {
		s.splitWords(data)
	}
	if s.Fields[0].End == trimmed(data, s.Start, s.Stop).End {
		s.Fields = s.Fields[:1]
	}
}

// cutExactly makes a surplus field of any text past the last span.
func (s *Splitter) cutExactly(data []byte, spans []schema.ColumnSpan) {
	at := s.Start
	for _, span := range spans {
		end := min(s.Start+span.End, s.Stop)
		s.addTrimmed(data, at, end)
		at = end
	}
	if rest := trimmed(data, at, s.Stop); rest.Start < rest.End {
		s.Fields = append(s.Fields, rest)
	}
}

// cutInGutters stops at a gutter that a word fills, and leaves the rest of the line in one field.
func (s *Splitter) cutInGutters(data []byte, spans []schema.ColumnSpan) {
	at := s.Start
	for c := 1; c < len(spans); c++ {
		cut, found := s.cutIn(data, s.Start+spans[c-1].End, s.Start+spans[c].Start)
		if !found {
			s.Flaw = Straddle
			break
		}
		s.addTrimmed(data, at, cut)
		at = cut
	}
	s.addTrimmed(data, at, s.Stop)
	last := s.Fields[len(s.Fields)-1]
	if spills(spans, last.End-s.Start) && bytes.Contains(data[last.Start:last.End], []byte("  ")) {
		s.Flaw = Straddle // a further column
	}
}

// spills reports whether a line's text ends past a last column of values.
func spills(spans []schema.ColumnSpan, end int) bool {
	last := &spans[len(spans)-1]
	return last.Values && end > last.End
}

// cutIn finds the widest run of blanks that reaches into a gutter, so that a long cell on either side keeps its words.
func (s *Splitter) cutIn(data []byte, from, to int) (cut int, found bool) {
	if from >= s.Stop {
		return s.Stop, true
	}
	widest := 0
	for at := from; at < to; at++ {
		start, end := at, s.skipBlanks(data, at)
		if end == s.Stop {
			return at, true
		}
		for end > at && start > s.Start && cells.IsBlank(data[start-1]) {
			start--
		}
		if end-start > widest {
			cut, widest = at, end-start
		}
		s.Loose = s.Loose || end < to
		at = end
	}
	return cut, widest > 0
}

// isOutOfLine reports whether a word lies across a cut, or a cell is empty because its word lies elsewhere:
// beside another in a column of single values, or in text that starts too early.
func (s *Splitter) isOutOfLine(data []byte, spans []schema.ColumnSpan) bool {
	if s.Flaw == Straddle {
		return true
	}
	for c, span := range spans {
		field := s.Fields[c]
		startsEarly := field.Start < s.Start+span.Start
		cell := data[field.Start:field.End]
		if (startsEarly || span.Values && startsWithValue(cell)) && countWords(cell) > 1 {
			return s.hasEmptyField()
		}
	}
	return false
}

// startsWithValue tells a row from the header, whose names may have several words.
func startsWithValue(cell []byte) bool {
	first, _, _ := bytes.Cut(cell, []byte(" "))
	return bytes.ContainsAny(first, "0123456789")
}

func (s *Splitter) hasEmptyField() bool {
	return slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Start == f.End })
}

func (s *Splitter) splitWords(data []byte) {
	s.Fields = s.Fields[:0]
	s.Flaw = Flawless
	s.Loose = true
	for at := s.skipBlanks(data, s.Start); at < s.Stop; {
		end, next, _ := s.nextDelimiter(data, at)
		s.Fields = append(s.Fields, Field{Start: at, End: end})
		at = next
	}
}

func countWords(text []byte) (count int) {
	for i, b := range text {
		if !cells.IsBlank(b) && (i == 0 || cells.IsBlank(text[i-1])) {
			count++
		}
	}
	return count
}

func (s *Splitter) addTrimmed(data []byte, start, end int) {
	s.Fields = append(s.Fields, trimmed(data, start, end))
}

func trimmed(data []byte, start, end int) Field {
	for end > start && cells.IsBlank(data[end-1]) {
		end--
	}
	for start < end && cells.IsBlank(data[start]) {
		start++
	}
	return Field{Start: start, End: end}
}
