package csv

import "bytes"

// quotedField reads the field that starts at `at` and has a quote at `open`.
func (s *Splitter) quotedField(data []byte, at, open int, eof bool, p policy) (next int, more bool, result outcome) {
	copyStart := len(s.Copies)
	var copying, stray bool
	for i := open + 1; ; {
		i = s.nextSpecial(data, i)
		if i == s.Stop {
			if p != byTheBook {
				return s.unclosedField(data, at, open, eof, p)
			}
			i = s.End
			result = s.nextLine(data, eof)
			if result != split {
				return 0, false, result
			}
			continue
		}
		pair := i+1 < s.Stop && (data[i+1] == s.Quote || data[i+1] == data[i])
		if data[i] != s.Quote || pair && p != quotesAreNotDoubled {
			copying = copying || pair && data[i] != s.Quote
			i++
			if pair {
				i++
			}
			continue
		}
		if next, more, closes := s.closes(data, i+1); closes {
			field := Field{Start: open, End: i + 1, Quoted: true}
			if copying || stray {
				s.unescape(data[open+1:i], p)
				field = Field{copyStart, len(s.Copies), true, true}
			}
			s.Fields = append(s.Fields, field)
			if stray {
				s.Flaw = max(s.Flaw, StrayQuote)
			}
			return next, more, split
		}
		switch p {
		case byTheBook:
			return 0, false, malformed
		case openingQuoteIsText:
			return s.unclosedField(data, at, open, eof, p)
		default:
			stray = true
			i++
		}
	}
}

// nextSpecial finds the line's next quote or escape, or else its end.
func (s *Splitter) nextSpecial(data []byte, at int) int {
	if s.Escape != 0 {
		for at < s.Stop && data[at] != s.Quote && data[at] != s.Escape {
			at++
		}
		return at
	}
	if i := bytes.IndexByte(data[at:s.Stop], s.Quote); i >= 0 {
		return at + i
	}
	return s.Stop
}

// closes reports whether only blanks lie between a position and a delimiter or the end of the line.
func (s *Splitter) closes(data []byte, at int) (next int, more, closes bool) {
	after := s.skipBlanks(data, at)
	switch {
	case after == s.Stop && (at == after || s.Delimiter.Pattern == nil):
		return after, false, true
	case s.separator != nil && after < s.Stop:
		return after + len(s.separator), true, bytes.HasPrefix(data[after:s.Stop], s.separator)
	case s.blankRuns:
		return after, true, after > at
	}
	start, next, more := s.nextDelimiter(data, at)
	return next, more, start <= after
}

func (s *Splitter) unescape(text []byte, p policy) {
	for i := 0; i < len(text); i++ {
		b := text[i]
		hides := b == s.Escape && b != 0 || b == s.Quote && p != quotesAreNotDoubled
		if hides && i+1 < len(text) && (text[i+1] == s.Quote || text[i+1] == b) {
			i++
		}
		s.Copies = append(s.Copies, text[i])
	}
}

// unclosedField reads a field as bare although it starts with a quote.
func (s *Splitter) unclosedField(data []byte, at, open int, eof bool, p policy) (next int, more bool, result outcome) {
	next, more, result = s.bareField(data, at, eof, p)
	if result == split {
		if field := s.Text(data, s.Fields[len(s.Fields)-1]); bytes.Count(field, data[open:open+1])%2 == 1 {
			s.Flaw = OpenQuote
		}
	}
	return next, more, result
}
