// Package json finds the records and cells of JSON: lines, sequences, arrays,
// and arrays inside a document. Values go from the text to columns of offsets,
// with nothing built for a record.
package json

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Source is a cells.Source for JSON.
type Source struct {
	parser
	outline
	walker
	wrapper  wrapper
	feed     schema.Memory
	settings settings.Parser
	limits   settings.Limits
	stream   *input.Stream
	sizes    cells.Sizes

	root *node
	// opener is the first byte of a record: { or [, or 0 for records that are single values.
	opener  byte
	started bool // the first record has shown that
	sampled bool
	// mostRows ends the current block.
	mostRows int
	// line and column are those of the window's first byte.
	line, column int64
}

// NewSource reads JSON from a stream that is at its start.
func NewSource(stream *input.Stream, s settings.Parser, feed schema.Memory, sizes cells.Sizes) (*Source, error) {
	head, err := stream.Peek(cells.SampleBytes)
	if err != nil {
		return nil, err
	}
	src := &Source{settings: s, feed: feed, limits: s.WithDefaults(), stream: stream, sizes: sizes, line: 1, column: 1}
	src.maxDepth = src.limits.MaxDepth
	src.maxColumns = src.limits.MaxColumns
	src.outline = outlineOf(head, stream.EOF(), s.RecordsPath, src.maxDepth)
	if err := src.orient(head); err != nil {
		return nil, err
	}
	if src.lone != nil {
		src.path = src.chooseRecords(src.lone)
	}
	if src.lone != nil || src.byColumn {
		src.wrapper.wanted = src.keepsWrapper() && s.Readings == nil
	}
	src.root = src.newNode("")
	return src, nil
}

// RecordsPath is the keys that lead to the records, as set or detected.
func (s *Source) RecordsPath() []string {
	if s.byColumn {
		return nil
	}
	return s.path
}

// PinnedPath is the `records_path` that gives the same rows. A path that is set would lose the wrapper's column.
func (s *Source) PinnedPath() settings.Literals {
	if s.lone == nil || s.wrapper.column != nil {
		return s.settings.RecordsPath
	}
	path := settings.Literals{}
	for _, key := range s.path {
		path = append(path, settings.Literal(key))
	}
	return path
}

// Read implements cells.Source.
func (s *Source) Read(out *cells.Block) (err error) {
	b := blocks.For(out)
	size := cmp.Or(s.sizes.Block, cells.BlockBytes)
	s.inSample = !s.sampled
	if s.inSample {
		size = cmp.Or(s.sizes.Sample, cells.SampleBytes)
	}
	if b.data, err = s.stream.Window(b.data, size+size/64); err != nil {
		return err
	}
	b.reset(s)
	s.room = &out.Room
	s.mostRows = s.wrapper.mostRows(s.inSample)
	inFirstDocument := s.documents <= 1
	at, err := s.fill(b, cells.Pad+size)
	if err != nil {
		return err
	}
	if s.inSample {
		s.reviewMaps(s.root, len(b.starts))
	}
	s.sampled = true
	out.Last = s.endsAt(b, at)
	s.line, s.column = s.position(b, at)
	s.stream.Keep(b.data[at:], s.line)
	if out.Last && s.path != nil && !s.found && s.documents > 0 {
		return s.missingPath()
	}
	if err := b.export(s, out); err != nil {
		return err
	}
	s.wrapper.addColumn(out, inFirstDocument)
	return nil
}

// fill reads the records that start before a position, and returns where it stopped.
func (s *Source) fill(b *block, target int) (at int, err error) {
	at = cells.Pad
	s.setWindow(b.data)
	for {
		var wrong int
		at, wrong = s.steps(b, at, target)
		if s.passed != withinLimits {
			return at, s.limitError(b, at)
		}
		switch starved := wrong >= len(b.data) && !s.stream.EOF(); {
		case wrong < 0:
			return at, nil
		case min(wrong, len(b.data))-at > s.limits.MaxRecordBytes:
			return at, s.tooLong(b, at)
		case !starved && !s.lines:
			return at, s.syntaxError(b, wrong)
		case !starved && (s.stream.EOF() || bytes.IndexByte(b.data[at:], '\n') >= 0):
			at = s.rescueLine(b, at, wrong)
			continue
		case len(b.data)-at > s.limits.MaxRecordBytes:
			return at, s.tooLong(b, at)
		case s.sampled && at > cells.Pad:
			return at, nil
		}
		if b.data, err = s.stream.Extend(b.data, 2*len(b.data)); err != nil {
			return at, err
		}
		s.setWindow(b.data)
	}
}

// setWindow gives the parser a window, with the zeros that it needs after it.
func (s *Source) setWindow(window []byte) {
	padded := window[:len(window)+cells.Pad]
	clear(padded[len(window):])
	s.setText(padded)
	s.filled = cellBytes * s.mostCells(window)
}

// mostCells is about how many values a window can have. Only a long one, or the sample, is worth a count.
func (s *Source) mostCells(window []byte) int {
	if !s.inSample && len(window) <= cells.SampleBytes {
		return len(window) / 8
	}
	return bytes.Count(window, []byte(",")) + bytes.Count(window, []byte("\n"))
}

// steps goes on until the block is full, or until the step at `at` goes wrong at a position. wrong is -1 otherwise.
func (s *Source) steps(b *block, from, target int) (at, wrong int) {
	for at = from; s.passed == withinLimits; {
		at = skipSpace(s.data, at)
		if at >= target || s.hasEnoughCells(b) || s.endsAt(b, at) {
			break
		}
		s.makeRoom(s.padded)
		end := s.step(b, at)
		if end < 0 {
			return at, ^end
		}
		if end-at > s.limits.MaxRecordBytes {
			return at, end
		}
		if s.passed == withinLimits {
			at = end
		}
	}
	return at, -1
}

func (s *Source) hasEnoughCells(b *block) bool {
	return len(b.starts)*s.nodes > cells.MaxCells || s.padded > cells.MaxCells || len(b.starts) >= s.mostRows
}

// endsAt reports whether the file ends at a position, with nothing left open.
func (s *Source) endsAt(b *block, at int) bool {
	return at == len(b.data) && s.stream.EOF() && s.atTop()
}

func (s *Source) position(b *block, at int) (line, column int64) {
	before := b.data[cells.Pad:at]
	line = s.line + int64(bytes.Count(before, []byte("\n")))
	column = s.column
	if last := bytes.LastIndexByte(before, '\n'); last >= 0 {
		before = before[last+1:]
		column = 1
	}
	return line, column + int64(len(before))
}

// rescueLine makes a row of nulls for a line that does not parse, and returns its end.
func (s *Source) rescueLine(b *block, at, wrong int) int {
	line, _, _ := bytes.Cut(b.data[at:], []byte("\n"))
	reason := "the line is not valid JSON: it is cut short"
	if wrong < at+len(bytes.TrimSpace(line)) {
		reason = fmt.Sprintf("the line is not valid JSON: %s cannot be character %d", describeByte(b.data, wrong), 1+utf8.RuneCount(b.data[at:wrong]))
	}
	issue := cells.Issue{Reason: reason, Raw: string(bytes.TrimRight(line, "\r")), Broken: true}
	s.filled += issue.Bytes()
	b.addRow(at, issue)
	return at + len(line)
}

// Notices implements cells.Source.
func (s *Source) Notices() (notices []report.Notice) {
	notices = s.pathNotices()
	if s.maps != nil {
		notices = append(notices, report.Infof("objects whose keys keep changing were kept as JSON text, in %s", report.Names(slices.Compact(slices.Clone(s.maps)))))
	}
	return notices
}
