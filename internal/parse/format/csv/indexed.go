package csv

import (
	"bytes"
	"encoding/binary"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/format/records"
)

// takeIndexed adds the records from the block's position to the end of the line
// that holds limit-1, and reports whether it met nothing irregular.
func (s *Source) takeIndexed(b *block, limit int) (regular bool) {
	to := limit + bytes.IndexByte(b.data[limit-1:min(len(b.data), limit+records.FooterBytes)], s.Newline)
	to = max(to, limit)
	if s.Newline == '\r' && to < len(b.data) && b.data[to] == '\n' {
		to--
	}
	if b.rows > 0 {
		b.spread()
	}
	b.makeRoom(to-b.at, b.rows)
	b.index = slices.Grow(b.index[:0], 1+to-b.at+simd.ScanSlack)
	b.index = append(b.index, uint32(b.at-1))
	found := simd.Scan(b.data[:cap(b.data)], b.at, to, &s.marks, b.index[1:cap(b.index)])
	b.index = b.index[:1+found.Separators]
	s.marks.Dense = found.Separators*16 > found.Stop-b.at
	if s.Newline == '\r' && b.endsInHalfCRLF(found) {
		b.index = b.index[:found.Separators]
		found.Records--
		found.Lines--
	}
	regular = found.Stop == to
	untouched := b.rows == 0 && !b.paired
	if untouched && to-b.at <= s.MaxRecordBytes && s.takeUniform(b, found) {
		return regular
	}
	return s.takeOneByOne(b, found.Lines != found.Records) && regular
}

// endsInHalfCRLF reports whether the last separator of the index is a CR whose LF stopped the scan.
func (b *block) endsInHalfCRLF(found simd.Scanned) bool {
	if found.Separators == 0 || int(b.index[found.Separators]) != found.Stop-1 {
		return false
	}
	return bytes.HasPrefix(b.data[found.Stop-1:], []byte("\r\n"))
}

// takeUniform uses the index as the block's bounds, if every record in it is an ordinary row.
func (s *Source) takeUniform(b *block, found simd.Scanned) bool {
	width, index, data := b.stride, b.index, b.data
	rows := found.Records
	if rows == 0 || rows*width >= len(index) || rows*width > cells.MaxCells {
		return false
	}
	var crlf bool
	headerStart, headerMask := s.headerWord()
	for at := 0; at < rows*width; at += width {
		start, end := index[at]+1, index[at+width]
		if data[end] != s.Newline {
			return false
		}
		crlf = crlf || data[end-1] == '\r'
		if s.Spare > 0 && len(bytes.TrimRight(data[index[at+b.width]:end], "\r")) != s.Spare {
			return false
		}
		head := binary.LittleEndian.Uint64(data[start : start+8])
		if (s.suspects[byte(head)] || head&headerMask == headerStart) && !s.isOrdinary(data[start:end]) {
			return false
		}
	}
	b.index = index[:rows*width+1]
	b.rows = rows
	b.crlf = crlf && s.Spare == 0
	b.multiline = found.Lines != rows
	end := int(index[rows*width]) + 1
	s.line += int64(rows)
	if b.multiline {
		s.line += int64(found.Lines - rows - bytes.Count(data[end:max(end, found.Stop)], []byte{s.Newline}))
	}
	b.at = end
	return true
}

// headerWord is the header's first eight bytes, and a mask of those that it has. Nothing matches if there is none.
func (s *Source) headerWord() (start, mask uint64) {
	if s.Header == nil {
		return 1, 0
	}
	var first [8]byte
	length := copy(first[:], s.Header)
	return binary.LittleEndian.Uint64(first[:]), 1<<(8*length) - 1
}

func (s *Source) isOrdinary(line []byte) bool {
	line = bytes.TrimRight(line, "\r")
	return !s.isBlank(line) && !s.isComment(line) && !s.IsHeader(line)
}

// takeOneByOne walks the index, and stops at a record that the Splitter must see.
func (s *Source) takeOneByOne(b *block, multiline bool) (regular bool) {
	b.paired = true
	index, data, record := b.index, b.data, &s.splitter.Record
	for first, last := 0, 1; last < len(index) && !b.full() && !b.oversize; last++ {
		end := int(index[last])
		if data[end] != s.Newline {
			continue
		}
		*record = Record{Fields: record.Fields[:0], Start: b.at, Stop: end, End: end + 1, Lines: 1}
		for record.Stop > b.at && data[record.Stop-1] == '\r' {
			record.Stop--
		}
		if multiline {
			record.Lines += bytes.Count(data[b.at:end], []byte{s.Newline})
		}
		if record.Lines > 1 && (last-first != b.stride || s.isComment(data[b.at:end])) {
			b.disputed = true
			return false
		}
		if !s.takeComment(b) {
			for i := first; i < last; i++ {
				record.Fields = append(record.Fields, Field{Start: int(index[i] + 1), End: min(int(index[i+1]), record.Stop)})
			}
			s.takeRecord(b, record)
		}
		first = last
	}
	return true
}
