package json

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
)

// A file's one object may be a data frame, written by column or with its names beside its rows.
// `orient` decides, then the feed, and then the object alone.

func (s *Source) setByColumn() bool { return s.settings.Orient == "columns" }

func (s *Source) feedIsByColumn() bool {
	return s.feed.Layout.JSON != nil && s.feed.Layout.JSON.ByColumn
}

// orient makes the source read the rows of a frame, if the file is one. head is the start of the file.
func (s *Source) orient(head []byte) error {
	switch {
	case s.setByColumn() && s.lone == nil && len(bytes.TrimSpace(head)) > 0:
		return notAFrame()
	case s.lone == nil, s.settings.Orient == "records", !s.setByColumn() && !s.mayBeFrame():
		return nil
	}
	f := readFrame(probe(head, s.maxDepth))
	if s.lone.cut {
		if !s.mayGoOnAsFrame(f) {
			return nil
		}
		var err error
		if f, err = s.readWholeFrame(); err != nil {
			return err
		}
	}
	switch {
	case f.stop < 0 && f.passed == withinLimits && s.isFrame(f):
		return s.syntaxError(&block{data: append(make([]byte, cells.Pad), f.data[:f.end()]...)}, cells.Pad+^f.stop)
	case f.stop < 0: // reading it as a record tells where it goes wrong
	case skipSpace(f.data, f.stop) == f.end() && s.isFrame(f):
		s.stream = input.NewStream(newTransposer(f, columnsOf(s.feed.Columns)), s.stream.Encoding, s.stream.Memory)
		s.outline = outline{path: []string{rowsKey}, byColumn: true}
		s.settings.Header = "true"
	case s.setByColumn():
		return notAFrame()
	default:
		s.evenLists = f.isEven('[') && len(f.members) > 1 && f.members[0].count > 1
	}
	return nil
}

// mayBeFrame spares most records and wrappers a second look.
func (s *Source) mayBeFrame() bool {
	d := s.lone
	if d.openers[namesKey] == '[' {
		return true
	}
	isScalar := func(key string) bool { return d.openers[key] != 0 && !isOpener(d.openers[key]) }
	hasRecords := func(l list) bool { return len(l.path) == 1 && l.path[0] != indexKey }
	return !slices.ContainsFunc(d.keys, isScalar) && (s.feedIsByColumn() || !slices.ContainsFunc(d.lists, hasRecords))
}

// mayGoOnAsFrame reports whether the start of a document is reason enough to hold all of it.
func (s *Source) mayGoOnAsFrame(f *frame) bool {
	if s.setByColumn() || s.isFrame(f) {
		return true
	}
	if len(f.members) == 0 {
		return false
	}
	last := f.members[len(f.members)-1]
	if last.opener != '[' {
		return false
	}
	namesMayFollow := s.feedIsByColumn() && last.name == rowsKey && last.lists > 0
	rowsMayFollow := last.name == indexKey && last.objects == 0 && f.member(rowsKey) == nil
	return namesMayFollow || rowsMayFollow
}

// readWholeFrame leaves the stream at the start of the text, in case that is no frame after all.
func (s *Source) readWholeFrame() (*frame, error) {
	limit := int(s.limits.MaxPivotBytes)
	text, err := s.stream.Peek(limit + 2*utf8.UTFMax)
	if err != nil {
		return nil, err
	}
	if len(text) > limit || !s.stream.EOF() {
		return nil, &report.Error{
			Cause: fmt.Sprintf("the JSON is a data frame of more than %d bytes, and all of it must be held to make rows", limit),
			Cure:  "write it as JSON lines, or raise `max_pivot_bytes`; set `orient` to records if it is no data frame",
		}
	}
	s.stream = input.NewStream(bytes.NewReader(text), s.stream.Encoding, s.stream.Memory)
	padded := text[:len(text)+cells.Pad]
	clear(padded[len(text):])
	p := &parser{maxDepth: s.maxDepth}
	p.setText(padded)
	return readFrame(p), nil
}

func (s *Source) isFrame(f *frame) bool {
	split, keyed := f.isSplit(), f.isEven('{')
	switch {
	case s.setByColumn():
		return split || keyed || f.isEven('[')
	case !split && !keyed:
		return false
	}
	plain := split || f.hasRowLabels()
	layout := s.feed.Layout
	switch {
	case len(s.feed.Columns) == 0:
		return plain
	case s.feedIsByColumn():
		return plain || s.feedHasColumnsOf(f)
	case s.settings.Readings == nil:
		return plain && s.feedHasColumnsOf(f)
	// The columns of readings need not be named after any key, so only a layout tells that the rows were not read by position.
	case split && layout.JSON != nil:
		return !slices.Equal(layout.JSON.RecordsPath, []string{rowsKey})
	}
	return plain && (keyed || layout.Table != nil)
}

// feedHasColumnsOf reports whether the feed has a frame's columns as plain values, and has not stored such a document as one row.
func (s *Source) feedHasColumnsOf(f *frame) bool {
	columns := columnsOf(s.feed.Columns)
	isStoredWhole := func(m series) bool { return columns[strings.ToLower(m.name)].Type.IsNested() }
	hasPlainValues := func(name string) bool {
		field, ok := columns[strings.ToLower(name)]
		return ok && !field.Type.IsNested()
	}
	return !slices.ContainsFunc(f.members, isStoredWhole) && slices.ContainsFunc(f.names(), hasPlainValues)
}

func notAFrame() error {
	return &report.Error{
		Cause: "`orient` is columns, but the file is not one object of equally long lists, of objects with the same keys in the same order, or of `columns` and `data`",
		Cure:  "correct the file, or remove `orient`",
	}
}
