package csv

import (
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
)

// A footer lies within this many bytes and lines of the end.
const (
	footerBytes = 8 << 10
	footerLines = 100
)

// LineKind is what one of a file's last lines looks like.
type LineKind uint8

// A footer starts at a gap or a Closing line, and no Data comes after that.
const (
	Data     LineKind = iota
	Gap               // it has no values
	Closing           // a total or a note
	Doubtful          // a damaged row, unless a footer has begun
)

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

// footerStart returns where the footer starts in the rest of a file: at its end, if it has none.
func (s *Source) footerStart(data []byte, from int) int {
	footer := len(data)
	if s.Footer == nil {
		return footer
	}
	var fields []string
	hasText, earliest := false, max(from, len(data)-footerBytes)
	for end, lines := len(data), 0; end > earliest && lines < footerLines; lines++ {
		start := end - 1
		if start > earliest && s.Newline == '\r' && data[start] == '\n' && data[start-1] == '\r' {
			start--
		}
		for start > earliest && data[start-1] != s.Newline && (s.Newline != '\r' || data[start-1] != '\n') {
			start--
		}
		if start == earliest && start > from {
			break
		}
		s.splitter.SplitLine(data, start, 0)
		fields = s.splitter.Strings(data, fields)
		kind, blank := s.Footer(fields), s.isBlank(data[start:s.splitter.Stop])
		if kind == Data && !s.isComment(data[start:]) {
			break
		}
		if hasText = hasText || !blank; kind == Closing || kind == Gap && hasText {
			footer = start
		}
		end = start
	}
	return footer
}

func (s *Source) skipFooter(b *block) {
	for ; b.at < len(b.data); s.line++ {
		stop, next := s.LineEnd(b.data, b.at, true)
		if line := b.data[b.at:stop]; !s.isBlank(line) {
			s.footer = append(s.footer, report.Line{Number: s.line, Text: string(line)})
		}
		b.at = next
	}
}
