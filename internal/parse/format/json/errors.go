package json

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
)

func (s *Source) syntaxError(b *block, at int) error {
	line, column := s.position(b, min(at, len(b.data)))
	if at >= len(b.data) {
		return &report.Error{
			Line:  line,
			Cause: fmt.Sprintf("the JSON is truncated: it ends at column %d, in the middle of a value", column),
			Cure:  "upload the whole file again",
		}
	}
	before := bytes.ToValidUTF8(b.data[max(cells.Pad, at-30):at], nil)
	return &report.Error{
		Line:  line,
		Cause: fmt.Sprintf("the JSON is not valid at column %d: %s cannot come after %s", column, describeByte(b.data, at), report.Excerpt(string(before))),
		Cure:  "correct the file (JSON has no comments, single quotes or trailing commas), or set `format` if it is not JSON",
	}
}

func (s *Source) tooLong(b *block, at int) error {
	line, _ := s.position(b, at)
	return &report.Error{
		Line:  line,
		Cause: fmt.Sprintf("the value that starts here is longer than %d bytes", s.limits.MaxRecordBytes),
		Cure:  "set `records_path` if the records are inside it, or raise `max_record_bytes`",
	}
}

func (s *Source) limitError(b *block, at int) error {
	line, _ := s.position(b, at)
	e := &report.Error{Line: line}
	switch s.passed {
	case depthLimit:
		e.Cause = fmt.Sprintf("the JSON is nested more than %d deep", s.maxDepth)
		e.Cure = "raise `max_depth` if the file is genuine"
	case columnLimit:
		e.Cause = fmt.Sprintf("the records have more than %d different keys", s.maxColumns)
		e.Cure = "set `records_path` if the records are further in, or raise `max_columns`"
	default:
		e.Cause = "the record has too many objects with too many different keys to make columns of"
		e.Cure = "set `records_path` if the records are inside it"
	}
	return e
}

func describeByte(data []byte, at int) string {
	r, _ := utf8.DecodeRune(data[at:])
	return strconv.QuoteRune(r)
}

func (s *Source) missingPath() error {
	return &report.Error{
		Cause: fmt.Sprintf("the document has no array of records under %s; its keys are: %s", report.Names(s.path), report.Names(namesOf(s.wrapper.unkept()))),
		Cure:  "set `records_path` to the list of keys that lead to the array, such as [data, items]",
	}
}
