package detect

import (
	"bytes"
	"slices"

	"arrowfeed/internal/parse/format/csv"
)

// suspects returns where the lines start that may be headers: of a run of lines with no number, the first and the last;
// and after a gap, a line that may name years. It is all that a text of one table pays for, so it splits nothing.
func (s *stack) suspects() (starts []int) {
	const most, mostHeadings = 2000, 16
	wordy, last := 0, 0 // how many such lines have come in a row, and where the last starts
	setApart := true
	blanksPart := written(s.dialect.Delimiter.Text) == " "
	for at := 0; at < len(s.data) && len(starts) < most; {
		length := bytes.IndexByte(s.data[at:], s.dialect.Newline)
		if length < 0 {
			length = len(s.data) - at
		}
		line := s.data[at : at+length]
		switch {
		case wordy > mostHeadings && !isGapLine(line): // a table of text, which only a gap ends
		case HasNumber(line), blanksPart && slices.ContainsFunc(bytes.Fields(line), HasNumber):
			if wordy > 1 {
				starts = append(starts, last)
			}
			if setApart && endsInYear(line) {
				starts = append(starts, at)
			}
			wordy = 0
			setApart = false
			length += numberedLength(s.data[min(at+length+1, len(s.data)):], s.dialect.Newline)
		case isGapLine(line), s.delimiterOf(line) == "":
			wordy = 0
			setApart = true
		default:
			if wordy == 0 {
				starts = append(starts, at)
			}
			wordy++
			last = at
			setApart = false
		}
		at += length + 1
	}
	return starts
}

// numberedLength is that of the lines with numbers that a text starts with.
func numberedLength(text []byte, newline byte) int {
	rest := text
	for {
		end := bytes.IndexByte(rest, newline)
		if end < 0 || !HasNumber(rest[:end]) {
			return len(text) - len(rest)
		}
		rest = rest[end+1:]
	}
}

// HasNumber reports whether a field may start with a digit. Those in names, as in "PM2.5" or "Sales 2025", do not count.
func HasNumber(line []byte) bool {
	for i, b := range line {
		if b-'0' <= 9 && (i == 0 || line[i-1] == ',' || startsField(line[:i])) {
			return true
		}
	}
	return false
}

// startsField reports whether a text ends with a delimiter, and then only what may come before a number's digits.
func startsField(text []byte) bool {
	const longestSign = 4
	for i := len(text) - 1; i >= max(0, len(text)-1-longestSign); i-- {
		switch b := text[i]; {
		case b < ' ', b == ',', b == ';', b == '|':
			return true
		case b-'0' <= 9, (b|0x20)-'a' < 26:
			return false
		}
	}
	return len(text) <= longestSign
}

func endsInYear(line []byte) bool {
	line = bytes.TrimRight(line, "\r\",;\t")
	_, isYear := asYear(string(line[max(0, len(line)-4):]))
	return isYear
}

func isGapLine(line []byte) bool {
	for _, b := range line {
		if b > ' ' && b != ',' && b != ';' && b != '|' {
			return false
		}
	}
	return true
}

func (s *stack) isGapBefore(at int) bool { return isGapLine(s.data[s.lineBefore(at):at]) }

// delimiterOf is the text's own if a line has that, and else any usual one that it has.
func (s *stack) delimiterOf(line []byte) string {
	for _, delimiter := range [...]string{s.dialect.Delimiter.Text, ",", ";", "\t", "|"} {
		if bytes.Contains(line, []byte(written(delimiter))) {
			return delimiter
		}
	}
	return ""
}

// lineBefore returns where the line starts that ends at a position.
func (s *stack) lineBefore(at int) int {
	return bytes.LastIndexByte(s.data[:at-1], s.dialect.Newline) + 1
}

// rowAt reads one line, and leaves its end in the splitter.
func (s *stack) rowAt(splitter *csv.Splitter, at int) *row {
	splitter.SplitLine(s.data, at, 0)
	return s.lastRow(splitter)
}

func (s *stack) lastRow(splitter *csv.Splitter) *row {
	r := &row{written: s.data[splitter.Start:splitter.Stop]}
	r.setCells(splitter.Strings(s.data, nil))
	return r
}
