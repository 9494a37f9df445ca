package csv

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// Each of these is one byte eight times over, for looking at a word of text at once.
const (
	eightSpaces = 0x2020202020202020
	lowBits     = 0x0101010101010101
	highBits    = 0x8080808080808080
)

// takeAligned adds the lines that start before limit, until one of them needs the Splitter.
func (s *Source) takeAligned(b *block, limit int) {
	b.spread()
	b.data = slices.Grow(b.data, cells.Pad) // words are loaded past the end of a line
	data := b.data[:cap(b.data)]
	for b.takesMore(limit) {
		stop, next := s.LineEnd(b.data, b.at, false)
		if next < 0 || stop-b.at > s.MaxRecordBytes {
			return
		}
		line := data[b.at:stop]
		spans, hasTab := s.splitter.spansIn(line)
		if hasTab || !s.isOrdinary(line) {
			return
		}
		before := len(b.pairs)
		b.pairs = slices.Grow(b.pairs, 2*len(spans))
		pairs := b.pairs[before : before+2*len(spans)]
		if !s.Aligned.cut(data, b.at, stop, spans, pairs) {
			return
		}
		b.pairs = b.pairs[:before+len(pairs)]
		b.lines = append(b.lines, s.line)
		b.rows++
		b.at = next
		s.line++
	}
}

// cut writes the bounds of a line's cells, and reports whether all its text lies where it should.
func (a *Alignment) cut(data []byte, start, stop int, spans []schema.ColumnSpan, pairs []uint32) bool {
	hasEmpty := false
	at := skipSpaces(data, start)
	for c := range spans {
		end := min(start+spans[c].End, stop)
		if c == len(spans)-1 && !a.Exact {
			end = stop
		}
		if at >= end {
			pairs[2*c], pairs[2*c+1] = cells.Absent, cells.Absent+1
			hasEmpty = true
			continue
		}
		if at < start+spans[c].Start {
			return false
		}
		pairs[2*c], pairs[2*c+1] = uint32(at-1), uint32(backOverSpaces(data, end))
		at = skipSpaces(data, end)
	}
	mayHoldMore := hasEmpty || spills(spans, stop-start)
	return at >= stop && (!mayHoldMore || holdsSingleValues(data, spans, pairs))
}

func holdsSingleValues(data []byte, spans []schema.ColumnSpan, pairs []uint32) bool {
	for c := range spans {
		if spans[c].Values && hasSpace(data, int(pairs[2*c]+1), int(pairs[2*c+1])) {
			return false
		}
	}
	return true
}

func hasSpace(data []byte, at, end int) bool {
	for ; at < end; at += 8 {
		others := binary.LittleEndian.Uint64(data[at:at+8]) ^ eightSpaces
		if spaces := (others - lowBits) &^ others & highBits; spaces != 0 {
			return at+bits.TrailingZeros64(spaces)>>3 < end
		}
	}
	return false
}

// skipSpaces relies on a line end to stop it.
func skipSpaces(data []byte, at int) int {
	for ; ; at += 8 {
		if others := binary.LittleEndian.Uint64(data[at:at+8]) ^ eightSpaces; others != 0 {
			return at + bits.TrailingZeros64(others)>>3
		}
	}
}

// backOverSpaces relies on a cell's text to stop it.
func backOverSpaces(data []byte, end int) int {
	for ; ; end -= 8 {
		if others := binary.LittleEndian.Uint64(data[end-8:end]) ^ eightSpaces; others != 0 {
			return end - bits.LeadingZeros64(others)>>3
		}
	}
}

// isPlain reports whether a line is ASCII with no control character, so that each byte takes one position.
func isPlain(line []byte) bool {
	if len(line) < 8 {
		return false
	}
	last := binary.LittleEndian.Uint64(line[len(line)-8:])
	seen := last | (last - eightSpaces)
	for ; len(line) >= 8; line = line[8:] {
		word := binary.LittleEndian.Uint64(line)
		seen |= word | (word - eightSpaces)
	}
	return seen&highBits == 0
}

// placeAligned is place for a line whose last cells may be empty, and which is rescued if it straddles a cut.
func (s *Source) placeAligned(b *block, record *Record) {
	// The rest of such a line is no one cell's value, and must not turn a column of numbers into text.
	if last := len(record.Fields) - 1; record.Flaw == Straddle && s.Aligned.Spans[last].Values {
		record.Fields = record.Fields[:last]
	}
	for len(record.Fields) < b.width {
		record.Fields = append(record.Fields, Field{})
	}
	row := b.rows
	s.place(b, record)
	if record.Flaw != Straddle || b.rows == row {
		return
	}
	if last := len(b.issues) - 1; last >= 0 && b.issues[last].Row == row {
		b.issues = b.issues[:last]
	}
	raw := string(b.data[record.Start:record.Stop])
	b.issues = append(b.issues, cells.Issue{Row: row, Raw: raw, Reason: "the line does not keep to the columns' positions"})
}
