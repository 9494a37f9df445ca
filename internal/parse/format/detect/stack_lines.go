package detect

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"arrowfeed/internal/parse/format/csv"
)

// suspects returns where the lines start that may be headers: of a run of lines with no number, the first and the last.
// It is all that a text of one table pays for, so it splits nothing.
func (s *stack) suspects() (starts []int) {
	const most, mostHeadings = 2000, 16
	wordy, last := 0, 0 // how many such lines have come in a row, and where the last starts
	for at := 0; at < len(s.data) && len(starts) < most; {
		length := bytes.IndexByte(s.data[at:], s.dialect.Newline)
		if length < 0 {
			length = len(s.data) - at
		}
		line := s.data[at : at+length]
		switch {
		case wordy > mostHeadings && !isGapLine(line): // a table of text, which only a gap ends
		case HasNumber(line), s.hasNumberAfterBlank(line):
			if wordy > 1 {
				starts = append(starts, last)
			}
			wordy = 0
		case isGapLine(line) || s.delimiterOf(line) == "":
			wordy = 0
		default:
			if wordy == 0 {
				starts = append(starts, at)
			}
			wordy++
			last = at
		}
		at += length + 1
	}
	return starts
}

// HasNumber reports whether a field may start with a digit. Those in names, as in "PM2.5" or "Sales 2025", do not count.
func HasNumber(line []byte) bool {
	inName := false
	for _, b := range line {
		switch class := byteClasses[b]; {
		case class == digitByte && !inName:
			return true
		case class == letterByte:
			inName = true
		case class == partingByte:
			inName = false
		}
	}
	return false
}

// hasNumberAfterBlank is for a text whose fields are parted by blanks.
func (s *stack) hasNumberAfterBlank(line []byte) bool {
	return written(s.dialect.Delimiter.Text) == " " && slices.ContainsFunc(bytes.Fields(line), HasNumber)
}

const (
	letterByte = iota + 1
	digitByte
	partingByte
)

var byteClasses = func() (classes [256]uint8) {
	for b := range classes {
		switch lower := b | 0x20; {
		case isDigit(rune(b)):
			classes[b] = digitByte
		case lower >= 'a' && lower <= 'z', b >= utf8.RuneSelf && strings.IndexByte("€£¥", byte(b)) < 0:
			classes[b] = letterByte
		case b < ' ', b == ',', b == ';', b == '|':
			classes[b] = partingByte
		}
	}
	return classes
}()

func isGapLine(line []byte) bool { return len(bytes.TrimLeft(line, " \t\r\n,;|")) == 0 }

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
