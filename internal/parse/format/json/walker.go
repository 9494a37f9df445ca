package json

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// walker is how far into a document the source is. It changes only when a step succeeds.
type walker struct {
	// entered counts the objects on the records' path that are open.
	entered int
	inArray bool
	// opening says that the innermost of those has had no member or element yet.
	opening   bool
	found     bool
	documents int
	left      []string // keys beside the path
}

func (w *walker) atTop() bool { return w.entered == 0 && !w.inArray }

// step reads one record, or one piece of the document around the records.
func (s *Source) step(b *block, at int) int {
	switch {
	case s.inArray:
		return s.stepInArray(b, at)
	case s.entered > 0:
		return s.stepInObject(b, at)
	case s.path != nil && s.data[at] == '{':
		s.entered, s.opening, s.documents = 1, true, s.documents+1
		return at
	case s.path != nil:
		s.documents++
		return s.whole(b, s.skip(at, 0))
	case s.unwrap && s.data[at] == '[':
		s.inArray, s.opening = true, true
		return at + 1
	case s.data[at] != '{' && s.data[at] != '[' && s.lines:
		return ^at
	}
	return s.record(b, at)
}

// whole turns a value that touches the end of the window, and so may go on, into a call for more text.
func (s *Source) whole(b *block, end int) int {
	if end == len(b.data) && !s.stream.EOF() {
		return ^end
	}
	return end
}

func (s *Source) stepInArray(b *block, at int) int {
	if s.data[at] == ']' {
		s.inArray, s.opening = false, false
		return at + 1
	}
	if !s.opening {
		if s.data[at] != ',' {
			return ^at
		}
		at = skipSpace(s.data, at+1)
	}
	end := s.record(b, at)
	s.opening = s.opening && end < 0
	return end
}

func (s *Source) stepInObject(b *block, at int) int {
	const mostListed = 100
	opener := byte(',')
	if s.opening {
		opener = '{'
	}
	key, at, closed := s.keyName(at, opener)
	name, last := string(key), s.entered == len(s.path)
	switch onPath := name == s.path[s.entered-1]; {
	case at < 0:
		return at
	case closed:
		s.entered, s.opening = s.entered-1, false
		return at
	case onPath && last && s.data[at] == '[':
		s.inArray, s.opening, s.found = true, true, true
		return at + 1
	case onPath && last && s.data[at] == '{':
		if at = s.record(b, at); at >= 0 {
			s.opening, s.found = false, true
		}
		return at
	case onPath && s.data[at] == '{':
		s.entered, s.opening = s.entered+1, true
		return at
	}
	if at = s.whole(b, s.skip(at, s.entered)); at >= 0 {
		name = strings.Join(append(slices.Clone(s.path[:s.entered-1]), name), ".")
		if s.opening = false; len(s.left) < mostListed && !slices.Contains(s.left, name) {
			s.left = append(s.left, name)
		}
	}
	return at
}

func (s *Source) missingPath() error {
	return &report.Error{
		Cause: fmt.Sprintf("the document has no array of records under %s; its keys are: %s", report.Names(s.path), report.Names(s.left)),
		Cure:  "set `records_path` to the list of keys that lead to the array, such as [data, items]",
	}
}

// record adds a row, or leaves no trace if it goes wrong.
func (s *Source) record(b *block, at int) (end int) {
	row, nodes, copies, copied := len(b.starts), s.nodes, len(s.copies), len(s.copied)
	s.decidedNow, s.trouble, s.halfPair = s.decidedNow[:0], "", false
	opener := s.data[at]
	if opener != '{' && opener != '[' {
		opener = 0
	}
	if !s.started && s.data[at] != 'n' {
		if end = s.whole(b, s.skip(at, 0)); end < 0 || s.start(opener, at) {
			return end
		}
		nodes = s.nodes
	}
	var issue cells.Issue
	switch {
	case opener != s.opener || !s.started:
		end, issue = s.skip(at, 0), cells.Issue{Reason: "the record is not of the same kind as the first", Broken: true}
	case opener == '{':
		end = s.object(s.root, row, at, 1)
	case opener == '[':
		end = s.positional(row, at, &issue)
	default:
		s.root.members[0].pad(row)
		end = s.value(s.root.members[0], at, 0)
	}
	if end = s.whole(b, end); end < 0 {
		s.undo(row, nodes, copies, copied)
		return end
	}
	if s.halfPair {
		s.trouble = "a string has half of a surrogate pair, which was read as U+FFFD"
	}
	if s.trouble != "" || issue.Broken {
		issue.Reason, issue.Raw = strings.TrimPrefix(issue.Reason+"; ", "; ")+s.trouble, string(s.data[at:end])
		issue.Reason = strings.TrimSuffix(issue.Reason, "; ")
	}
	b.addRow(at, issue)
	return end
}

func (s *Source) undo(row, nodes, copies, copied int) {
	for _, n := range s.decidedNow {
		*n = node{bounds: n.bounds, name: n.name, id: n.id, next: n.next}
	}
	s.root.truncate(row, nodes)
	s.nodes, s.copies, s.copied = nodes, s.copies[:copies], s.copied[:copied]
}

// start learns from the first record, which is valid, what records are. It reports whether that one is a header.
func (s *Source) start(opener byte, at int) (header bool) {
	s.started, s.opener, s.root.kind, s.root.decided = true, opener, schema.Struct, true
	if opener == 0 {
		s.root.members = []*node{s.newNode("value")}
	}
	if opener != '[' {
		return false
	}
	var names []string
	var scratch []byte
	allText := true
	s.eachElement(at, func(at int) int {
		end := s.skip(at, 1)
		name, u := s.data[at:end], lexer{data: s.data, stringEnds: s.stringEnds}
		if allText = allText && name[0] == '"'; name[0] == '"' {
			u.appendString(at)
			name, _ = cells.Unquote(u.copies, '"', &scratch)
		}
		names = append(names, string(bytes.TrimSpace(name)))
		return end
	})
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

// positional reads an array as a row of a table.
func (s *Source) positional(row, at int, issue *cells.Issue) int {
	count, columns := 0, s.root.members
	end := s.eachElement(at, func(at int) int {
		if count++; count <= len(columns) {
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
