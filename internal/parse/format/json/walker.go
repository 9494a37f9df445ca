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
		s.startDocument()
		s.enter()
		return at
	case s.path != nil:
		s.startDocument()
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
	end := s.whole(b, s.skip(at, s.entered))
	if end < 0 {
		return end
	}
	s.opening = false
	// Many programs write an empty list as null.
	if onPath && last && s.lone != nil && s.data[at] == 'n' {
		s.found = true
	} else {
		s.setAside(name, s.data[at:end])
	}
	return end
}

// setAside takes a key beside the path, in the innermost open object.
func (s *Source) setAside(key string, value []byte) {
	name := strings.Join(append(slices.Clone(s.path[:s.entered-1]), key), ".")
	if s.found || s.documents > 1 || !s.wrapper.keep(name, value) {
		s.wrapper.leaveOut(name, value)
		return
	}
	s.mostRows = s.wrapper.mostRows(s.inSample)
}

// startDocument ends the block after the first document, since the wrapper's column is true of its rows alone.
func (s *Source) startDocument() {
	s.documents++
	if s.documents == 2 && s.wrapper.kept != nil {
		s.mostRows = 0
	}
}
