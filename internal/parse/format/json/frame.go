package json

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"slices"
	"strconv"
	"time"
)

// The keys of a split frame, which has its names beside its rows.
const (
	namesKey = "columns"
	rowsKey  = "data"
	indexKey = "index"
)

// frame is a document seen as a data frame. It holds positions in the text, and nothing for each row.
type frame struct {
	*parser
	members []series
	// stop is where the document ends, or the complement of where it goes wrong.
	stop int
}

// series is one of the document's values. An object's keys are its labels, and so are an index's elements.
type series struct {
	name       string
	start, end int
	opener     byte
	count      int
	labels     uint64 // their hash
	// counted says that the labels are 0, 1, 2 and so on, and ordinal that all are integers or dates.
	counted, ordinal bool
	// lists and objects count the values of those kinds.
	lists, objects int
}

func (s *series) isFlat() bool { return s.lists+s.objects == 0 }

var labelSeed = maphash.MakeSeed()

func readFrame(p *parser) *frame {
	f := &frame{parser: p}
	f.stop = p.eachMember(skipSpace(p.data, 0), func(name []byte, at int) int {
		f.members = append(f.members, p.readSeries(string(name), at))
		return f.members[len(f.members)-1].end
	})
	return f
}

func (p *parser) readSeries(name string, start int) series {
	s := series{name: name, start: start, opener: p.data[start], counted: true, ordinal: true}
	var labels maphash.Hash
	labels.SetSeed(labelSeed)
	var digits [20]byte
	add := func(label []byte, at, end int) int {
		if reach(end) >= p.end() {
			return end // the text stops in this value
		}
		s.counted = s.counted && bytes.Equal(label, strconv.AppendInt(digits[:0], int64(s.count), 10))
		s.count++
		switch p.data[at] {
		case '[':
			s.lists++
		case '{':
			s.objects++
		}
		return end
	}
	switch s.opener {
	case '{':
		s.end = p.eachMember(start, func(label []byte, at int) int {
			s.ordinal = s.ordinal && (isInteger(label) || startsWithDate(label))
			_, _ = labels.Write(label) // a hash takes any bytes
			_ = labels.WriteByte(0xff)
			return add(label, at, p.skip(at, 2))
		})
	case '[':
		s.end = p.eachElement(start, func(at int) int {
			end := p.skip(at, 2)
			return add(p.data[at:max(at, end)], at, end)
		})
	default:
		s.end = p.skip(start, 1)
	}
	s.labels = labels.Sum64()
	return s
}

// isInteger reports whether a label is an integer as JSON writes one.
func isInteger(label []byte) bool {
	digits := bytes.TrimPrefix(label, []byte("-"))
	isOther := func(b byte) bool { return b < '0' || b > '9' }
	return len(digits) > 0 && !slices.ContainsFunc(digits, isOther) && (digits[0] != '0' || len(label) == 1)
}

func startsWithDate(label []byte) bool {
	_, err := time.Parse(time.DateOnly, string(label[:min(len(label), len(time.DateOnly))]))
	return err == nil
}

func (f *frame) member(name string) *series {
	if at := slices.IndexFunc(f.members, func(s series) bool { return s.name == name }); at >= 0 {
		return &f.members[at]
	}
	return nil
}

// isSplit reports whether the document has a list of names, and a list of rows whose first is as long.
func (f *frame) isSplit() bool {
	names, rows := f.member(namesKey), f.member(rowsKey)
	if names == nil || rows == nil || names.opener != '[' || names.objects > 0 || rows.opener != '[' {
		return false
	}
	return rows.count == 0 || rows.lists > 0 && f.readSeries("", skipSpace(f.data, rows.start+1)).count == names.count
}

// index is a split frame's list with a label for each row, or nil.
func (f *frame) index() *series {
	index := f.member(indexKey)
	if index == nil || index.opener != '[' || index.count != f.member(rowsKey).count {
		return nil
	}
	return index
}

// isEven reports whether the values are all objects with the same keys, or all lists of one length.
// One that the text stops in is not judged.
func (f *frame) isEven(opener byte) bool {
	if len(f.members) == 0 || f.members[0].opener != opener {
		return false
	}
	first := f.members[0]
	return !slices.ContainsFunc(f.members, func(s series) bool {
		return s.end >= 0 && (s.opener != opener || s.count != first.count || s.labels != first.labels)
	})
}

// hasRowLabels reports whether the keys of even objects are plainly those of rows, and not a record's names or ids.
func (f *frame) hasRowLabels() bool {
	first := f.members[0]
	if first.counted {
		return first.count > 0
	}
	mayHaveSeveral := len(f.members) > 1 || f.stop < 0
	return first.ordinal && first.count > 1 && first.isFlat() && mayHaveSeveral
}

// names are those of the frame's columns.
func (f *frame) names() (names []string) {
	if !f.isSplit() {
		for _, s := range f.members {
			names = append(names, s.name)
		}
		return names
	}
	f.eachElement(f.member(namesKey).start, func(at int) int {
		end := f.skip(at, 2)
		names = append(names, textOf(f.data[at:max(at, end)]))
		return end
	})
	return names
}

// textOf is what a string holds, or any other value as it is written.
func textOf(value []byte) string {
	text := string(value)
	_ = json.Unmarshal(value, &text) // which leaves it alone unless the value is a string
	return text
}
