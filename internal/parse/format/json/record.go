package json

import (
	"bytes"
	"fmt"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// record adds a row, or leaves no trace if it goes wrong.
func (s *Source) record(b *block, at int) (end int) {
	row := len(b.starts)
	before := mark{nodes: s.nodes, copies: len(s.copies), copied: len(s.copied)}
	s.decidedNow = s.decidedNow[:0]
	s.trouble = ""
	s.halfPair = false
	opener := s.data[at]
	if !isOpener(opener) {
		opener = 0
	}
	if !s.started && s.data[at] != 'n' {
		if end = s.whole(b, s.skip(at, 0)); end < 0 {
			return end
		}
		if header := s.start(opener, at); header {
			return end
		}
		before.nodes = s.nodes
	}
	var issue cells.Issue
	switch {
	case opener != s.opener || !s.started:
		end = s.skip(at, 0)
		issue = cells.Issue{Reason: "the record is not of the same kind as the first", Broken: true}
	case opener == '{':
		end = s.object(s.root, row, at, 1)
	case opener == '[':
		end = s.positional(row, at, &issue)
	default:
		s.root.members[0].pad(row)
		end = s.value(s.root.members[0], at, 0)
	}
	if end = s.whole(b, end); end < 0 {
		s.undo(row, before)
		return end
	}
	if s.halfPair {
		s.trouble = "a string has half of a surrogate pair, which was read as U+FFFD"
	}
	if s.trouble != "" || issue.Broken {
		issue.Reason = joinReasons(issue.Reason, s.trouble)
		issue.Raw = string(s.data[at:end])
	}
	b.addRow(at, issue)
	return end
}

func joinReasons(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "; " + b
}

// mark is how much the parser had made before a record.
type mark struct{ nodes, copies, copied int }

func (s *Source) undo(row int, before mark) {
	for _, n := range s.decidedNow {
		*n = node{bounds: n.bounds, name: n.name, id: n.id, next: n.next}
	}
	s.root.truncate(row, before.nodes)
	s.nodes = before.nodes
	s.copies = s.copies[:before.copies]
	s.copied = s.copied[:before.copied]
}

// start learns from the first record, which is valid, what records are. It reports whether that one is a header.
func (s *Source) start(opener byte, at int) (header bool) {
	s.started = true
	s.opener = opener
	s.root.kind = schema.Struct
	s.root.decided = true
	if opener == 0 {
		s.root.members = []*node{s.newNode("value")}
	}
	if opener != '[' {
		return false
	}
	names, allText := s.elementTexts(at)
	mode := strings.ToLower(string(s.settings.Header))
	header = mode == "true" || mode != "false" && allText
	if len(names) > s.maxColumns {
		s.passed = columnLimit
		return true
	}
	for i, name := range names {
		if !header {
			name = schema.Unnamed(i)
		}
		s.root.members = append(s.root.members, s.newNode(name))
	}
	return header
}

// elementTexts reads a valid array as names, and reports whether they are all strings.
func (s *Source) elementTexts(at int) (names []string, allText bool) {
	var scratch []byte
	allText = true
	s.eachElement(at, func(at int) int {
		end := s.skip(at, 1)
		name := s.data[at:end]
		if name[0] == '"' {
			aside := lexer{data: s.data, stringEnds: s.stringEnds}
			aside.appendString(at)
			name, _ = cells.Unquote(aside.copies, '"', &scratch)
		} else {
			allText = false
		}
		names = append(names, string(bytes.TrimSpace(name)))
		return end
	})
	return names, allText
}

// positional reads an array as a row of a table.
func (s *Source) positional(row, at int, issue *cells.Issue) int {
	count := 0
	columns := s.root.members
	end := s.eachElement(at, func(at int) int {
		count++
		if count <= len(columns) {
			columns[count-1].pad(row)
			return s.value(columns[count-1], at, 1)
		}
		end := s.skip(at, 1)
		issue.Extra = append(issue.Extra, string(s.data[at:max(at, end)]))
		return end
	})
	if count != len(columns) {
		issue.Reason = fmt.Sprintf("the row has %d fields, and the table %d", count, len(columns))
	}
	return end
}
