package csv

import (
	"bytes"
	"slices"
	"strings"
)

// NamedFields returns the names in a line such as "#Fields: date time", with which a log names its columns; or nil.
func NamedFields(line []byte) []string {
	const directive = "fields"
	rest, isComment := bytes.CutPrefix(line, []byte("#"))
	rest = bytes.TrimPrefix(rest, []byte(" "))
	if !isComment || len(rest) <= len(directive) || !bytes.EqualFold(rest[:len(directive)], []byte(directive)) {
		return nil
	}
	if mark := rest[len(directive)]; mark != ':' && mark != '\t' {
		return nil
	}
	list := strings.TrimSpace(string(rest[len(directive)+1:]))
	for _, separator := range []string{"\t", ","} {
		if names := strings.Split(list, separator); len(names) > 1 {
			for i := range names {
				names[i] = strings.TrimSpace(names[i])
			}
			return names
		}
	}
	return strings.Fields(list)
}

// followDirective notes where a later directive puts each field: in the column of its name, or else past the last.
func (s *Source) followDirective(line []byte) {
	names := NamedFields(line)
	if len(names) == 0 {
		return
	}
	s.places = nil
	if slices.Equal(names, s.Names) {
		return
	}
	s.indexed = false // a shared index cannot move fields
	columns := make(map[string]int, len(s.Names))
	for c, name := range s.Names {
		columns[name] = c + 1
	}
	for _, name := range names {
		s.places = append(s.places, columns[name]-1)
		delete(columns, name)
	}
}

// rearrange moves a record's fields to their places. Those that have none are surplus, and so rescued.
func (s *Source) rearrange(record *Record) {
	s.moved = append(s.moved[:0], make([]Field, len(s.Names))...)
	for i, field := range record.Fields {
		if i < len(s.places) && s.places[i] >= 0 {
			s.moved[s.places[i]] = field
		} else {
			s.moved = append(s.moved, field)
		}
	}
	record.Fields, s.moved = s.moved, record.Fields
}
