package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/simd"
	"arrowfeed/internal/parse/text"
)

// Table says where a file's rows start, and what its columns are.
type Table struct {
	Dialect
	Names, Units []string
	// Start and Line are the offset and the line of the first row.
	Start int
	Line  int64
	// Header, unless nil, is the text of a line to skip wherever it comes again.
	Header []byte
	// Footer, unless nil, judges the last lines of the file.
	Footer func(fields []string) LineKind
	// Sheet marks the text of a worksheet: its cells are typed, and its rows may have any width.
	Sheet bool
	// Margin is how many fields of a sheet lie to the left of its table.
	Margin int
	// Spare is how many fields, with no name and no values, end every line.
	Spare int
}

// Options are the settings that a Source applies itself.
type Options struct {
	KeepEmptyLines bool
	MaxRecordBytes int
	cells.Sizes
	// Careful turns the index off, so that tests can compare it with the Splitter alone.
	Careful bool
}

// Source is a cells.Source for delimited text.
type Source struct {
	Table
	Options
	stream   *text.Stream
	splitter *Splitter
	marks    simd.Marks
	indexed  bool

	sampled bool
	line    int64 // of the next record
	habits
}

// NewSource reads a table from a stream that is at the start of its file.
func NewSource(stream *text.Stream, table Table, options Options) *Source {
	s := &Source{Table: table, Options: options, stream: stream, splitter: NewSplitter(table.Dialect), line: table.Line}
	// Enough rows of a wide table to pay for a visit to each column.
	s.Block = cmp.Or(s.Block, min(max(cells.BlockBytes, 512*len(s.Names)), cells.SampleBytes))
	s.marks = simd.Marks{Newline: s.Newline, Quote: s.Quote, Special: s.Escape, Dense: true}
	if s.Newline == '\r' {
		s.marks.Special = '\n'
	}
	if separator := s.splitter.separator; len(separator) == 1 && !s.Careful && (s.Newline != '\r' || s.Escape == 0) {
		s.marks.Delimiter, s.indexed = separator[0], true
	}
	stream.Newline = s.Newline
	return s
}

// Read implements cells.Source.
func (s *Source) Read(out *cells.Block) error {
	b := blockIn(out)
	if len(s.Names) == 0 {
		out.Last = true
		return nil
	}
	start, size := cells.Pad, s.Block
	if !s.sampled {
		start, size = start+s.Start, cmp.Or(s.Sample, cells.SampleBytes)
	}
	var err error
	if b.data, err = s.stream.Window(b.data, start-cells.Pad+size+footerBytes); err != nil {
		return err
	}
	b.reset(s, start)
	if err := s.fill(b, start+size); err != nil {
		return err
	}
	if !s.sampled {
		s.learnHabits(b)
	}
	s.sampled = true
	s.stream.Keep(b.data[b.at:], s.line)
	b.export(s, out)
	out.Last = s.stream.EOF() && b.at == len(b.data)
	return nil
}

// fill takes the records that start before a position. Until the file's end is
// in sight it leaves footerBytes unread, since any of them might be a footer.
func (s *Source) fill(b *block, target int) error {
	for {
		eof, limit := s.stream.EOF(), len(b.data)-footerBytes
		if eof {
			if last := len(b.data) - 1; last >= b.at && b.data[last] != s.Newline && (s.Newline != '\r' || b.data[last] != '\n') {
				b.data = append(b.data, s.Newline)
			}
			limit = s.footerStart(b.data, b.at)
		}
		starved := s.take(b, min(limit, target))
		switch {
		case b.oversize:
			return TooLong(s.line, s.MaxRecordBytes)
		case eof && b.at == limit:
			s.skipFooter(b)
			return nil
		case b.full() || b.at >= target || !eof && s.sampled && b.rows > 0:
			return nil
		case starved && len(b.data)-b.at > s.MaxRecordBytes+2:
			return TooLong(s.line, s.MaxRecordBytes)
		case !eof:
			var err error
			more := max(len(b.data)-b.at, footerBytes)
			if b.data, err = s.stream.Extend(b.data, len(b.data)-cells.Pad+more); err != nil {
				return err
			}
		}
	}
}

// TooLong is the error for a record past the limit.
func TooLong(line int64, limit int) error {
	return &report.Error{
		Line:  line,
		Cause: fmt.Sprintf("the record that starts here is longer than %d bytes", limit),
		Cure:  "look for a quote that is never closed or for missing line ends, or raise `max_record_bytes`",
	}
}

// take adds the records that start before limit, and reports whether one of them needs more data.
func (s *Source) take(b *block, limit int) (starved bool) {
	// After irregular text the index is made in small, growing steps, so that little of it is wasted.
	const firstStep = 512
	step := limit - b.at
	for b.at < limit && !b.full() && !b.oversize {
		if s.indexed && step >= firstStep || b.rows == 0 && s.indexed {
			before := b.at
			regular := s.takeIndexed(b, min(b.at+step, limit))
			if step *= 2; !regular {
				step = b.at - before
			}
			if s.sampled && b.rows > 0 && !b.paired {
				b.closed = true // any further row would cost it its shared index
			}
			if regular && b.at > before || b.at >= limit || b.full() || b.oversize {
				continue
			}
		}
		if s.takeComment(b) {
			continue
		}
		if !s.splitter.Split(b.data, b.at, s.stream.EOF(), s.splitWidth()) {
			return true
		}
		if s.splitter.Flaw == Flawless && s.Escape == 0 && !b.disputed {
			step += s.splitter.End - b.at
		} else {
			step, b.disputed = 0, false
		}
		s.place(b, &s.splitter.Record)
	}
	return false
}

// splitWidth is the width that guides recovery from bad quotes, which a sheet never has.
func (s *Source) splitWidth() int {
	if s.Sheet {
		return 0
	}
	return len(s.Names) + s.Spare
}

func (s *Source) isComment(line []byte) bool {
	return s.Comment != "" && len(line) >= len(s.Comment) && string(line[:len(s.Comment)]) == s.Comment
}

func (s *Source) takeComment(b *block) bool {
	if !s.isComment(b.data[b.at:]) {
		return false
	}
	_, next := s.LineEnd(b.data, b.at, s.stream.EOF())
	if next >= 0 {
		b.spread()
		s.comments.Add(s.line)
		b.at, s.line = next, s.line+1
	}
	return next >= 0
}

// takeIndexed adds the records from the block's position to the end of the line
// that holds limit-1, and reports whether it met nothing irregular.
func (s *Source) takeIndexed(b *block, limit int) (regular bool) {
	to := limit + bytes.IndexByte(b.data[limit-1:min(len(b.data), limit+footerBytes)], s.Newline)
	if to = max(to, limit); s.Newline == '\r' && to < len(b.data) && b.data[to] == '\n' {
		to--
	}
	if b.rows > 0 {
		b.spread()
	}
	b.index = slices.Grow(b.index[:0], 1+to-b.at+simd.ScanSlack)
	b.index = append(b.index, uint32(b.at-1))
	found := simd.Scan(b.data[:cap(b.data)], b.at, to, &s.marks, b.index[1:cap(b.index)])
	b.index = b.index[:1+found.Separators]
	s.marks.Dense = found.Separators*16 > found.Stop-b.at
	if s.Newline == '\r' && found.Stop < len(b.data) && b.data[found.Stop] == '\n' && int(b.index[found.Separators]) == found.Stop-1 && found.Separators > 0 && b.data[found.Stop-1] == '\r' {
		b.index, found.Records, found.Lines = b.index[:found.Separators], found.Records-1, found.Lines-1 // that was half a CRLF
	}
	regular = found.Stop == to
	if b.rows == 0 && !b.paired && s.Margin == 0 && to-b.at <= s.MaxRecordBytes && s.takeUniform(b, found) {
		return regular
	}
	return s.takeOneByOne(b, found.Lines != found.Records) && regular
}

// takeUniform uses the index as the block's bounds, if every record in it is an ordinary row.
func (s *Source) takeUniform(b *block, found simd.Scanned) bool {
	width, index, data := b.stride, b.index, b.data
	rows := found.Records
	if rows == 0 || rows*width >= len(index) || rows*width > cells.MaxCells {
		return false
	}
	var crlf bool
	for at := 0; at < rows*width; at += width {
		start, end := index[at]+1, index[at+width]
		if data[end] != s.Newline {
			return false
		}
		crlf = crlf || data[end-1] == '\r'
		if s.Spare > 0 && len(bytes.TrimRight(data[index[at+b.width]:end], "\r")) != s.Spare {
			return false
		}
		if first := data[start]; (width == 1 || s.Comment != "" || s.Header != nil && first == s.Header[0] || s.marks.Delimiter <= ' ' && first <= ' ') &&
			!s.isOrdinary(data[start:end]) {
			return false
		}
	}
	b.index, b.rows, b.crlf, b.multiline = index[:rows*width+1], rows, crlf && s.Spare == 0, found.Lines != rows
	end := int(index[rows*width]) + 1
	if s.line += int64(rows); b.multiline {
		s.line += int64(found.Lines - rows - bytes.Count(data[end:max(end, found.Stop)], []byte{s.Newline}))
	}
	b.at = end
	return true
}

func (s *Source) isOrdinary(line []byte) bool {
	line = bytes.TrimRight(line, "\r")
	return !s.isBlank(line) && !s.isComment(line) && !s.isHeader(line)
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
		if record.Lines > 1 && (last-first != s.Margin+b.stride || s.isComment(data[b.at:end])) {
			b.disputed = true
			return false
		}
		if !s.takeComment(b) {
			for i := first; i < last; i++ {
				record.Fields = append(record.Fields, Field{Start: int(index[i] + 1), End: min(int(index[i+1]), record.Stop)})
			}
			s.place(b, record)
		}
		first = last
	}
	return true
}
