package csv

import "bytes"

func (s *Splitter) bareField(data []byte, at int, eof bool, p policy) (next int, more bool, result outcome) {
	end, next, more := s.nextDelimiter(data, at)
	if s.Escape != 0 && bytes.IndexByte(data[at:end], s.Escape) >= 0 {
		return s.escapedField(data, at, eof, p)
	}
	field := Field{Start: at, End: end}
	if s.Quote != 0 && bytes.IndexByte(data[at:end], s.Quote) >= 0 {
		s.Flaw = max(s.Flaw, StrayQuote)
		field = s.copied(data[at:end], false)
	}
	s.Fields = append(s.Fields, field)
	return next, more, split
}

func (s *Splitter) copied(text []byte, quoted bool) Field {
	s.Copies = append(s.Copies, text...)
	return Field{len(s.Copies) - len(text), len(s.Copies), quoted, true}
}

// escapedField reads a bare field in which the escape may hide a delimiter, a line end, a quote or itself.
func (s *Splitter) escapedField(data []byte, at int, eof bool, p policy) (next int, more bool, result outcome) {
	start := len(s.Copies)
	end, next, more := s.nextDelimiter(data, at)
	for ; at < end; at++ {
		switch {
		case data[at] != s.Escape:
		case at+1 < end && (data[at+1] == s.Escape || data[at+1] == s.Quote):
			at++
		case at+1 == end && (more || s.mayGoOn(data, eof, p)):
			if !more {
				next = s.End
				if result = s.nextLine(data, eof); result != split {
					return 0, false, result
				}
			}
			s.Copies = append(s.Copies, data[end:next]...)
			at = next - 1
			end, next, more = s.nextDelimiter(data, next)
			continue
		}
		s.Copies = append(s.Copies, data[at])
	}
	s.Fields = append(s.Fields, Field{start, len(s.Copies), false, true})
	return next, more, split
}

// mayGoOn reports whether the record can take in another line.
func (s *Splitter) mayGoOn(data []byte, eof bool, p policy) bool {
	return p == byTheBook && (s.End < len(data) || !eof)
}
