package json

import (
	"slices"
	"strings"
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

func (w *walker) enter() {
	w.entered++
	w.opening = true
}

// step reads one record, or one piece of the document around the records.
func (s *Source) step(b *block, at int) int {
	switch {
	case s.inArray:
		return s.stepInArray(b, at)
	case s.entered > 0:
		return s.stepInObject(b, at)
	case s.path != nil && s.data[at] == '{':
		s.documents++
		s.enter()
		return at
	case s.path != nil:
		s.documents++
		return s.whole(b, s.skip(at, 0))
	case s.unwrap && s.data[at] == '[':
		s.inArray = true
		s.opening = true
		return at + 1
	case !isOpener(s.data[at]) && s.lines:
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
		s.inArray = false
		s.opening = false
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
	opener := byte(',')
	if s.opening {
		opener = '{'
	}
	key, at, closed := s.keyName(at, opener)
	name := string(key)
	last := s.entered == len(s.path)
	onPath := name == s.path[s.entered-1]
	switch {
	case at < 0:
		return at
	case closed:
		s.entered--
		s.opening = false
		return at
	case onPath && last && s.data[at] == '[':
		s.inArray = true
		s.opening = true
		s.found = true
		return at + 1
	case onPath && last && s.data[at] == '{':
		if at = s.record(b, at); at >= 0 {
			s.opening = false
			s.found = true
		}
		return at
	case onPath && s.data[at] == '{':
		s.enter()
		return at
	}
	if at = s.whole(b, s.skip(at, s.entered)); at >= 0 {
		s.opening = false
		s.leaveOut(name)
	}
	return at
}

// leaveOut notes a key beside the path, in the innermost open object.
func (s *Source) leaveOut(key string) {
	const mostListed = 100
	name := strings.Join(append(slices.Clone(s.path[:s.entered-1]), key), ".")
	if len(s.left) < mostListed && !slices.Contains(s.left, name) {
		s.left = append(s.left, name)
	}
}
