package csv

import (
	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/report"
)

// footerStart returns where the footer starts in the rest of a file: at its end, if it has none.
func (s *Source) footerStart(data []byte, from int) int {
	footer := len(data)
	if s.Footer == nil {
		return footer
	}
	var fields []string
	var search records.FooterSearch
	earliest := max(from, len(data)-records.FooterBytes)
	for end, lines := len(data), 0; end > earliest && lines < records.FooterLines; lines++ {
		start := s.lineStart(data, earliest, end)
		if start == earliest && start > from {
			break
		}
		s.splitter.SplitLine(data, start, 0)
		fields = s.splitter.Strings(data, fields)
		kind, blank := s.Footer(fields), s.isBlank(data[start:s.splitter.Stop])
		if kind == records.Data && !s.isComment(data[start:]) {
			break
		}
		if search.Reaches(kind, blank) {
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
			s.splitter.SplitLine(b.data, b.at, 0)
			s.skipped.AddFooter(&s.Table, report.Line{Number: s.line, Text: string(line)}, s.splitter.Strings(b.data, nil))
		}
		b.at = next
	}
}
