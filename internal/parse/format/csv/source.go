package csv

import (
	"cmp"
	"fmt"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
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
	stream   *input.Stream
	splitter *Splitter
	marks    simd.Marks
	indexed  bool
	// suspects are the bytes that may start a blank line, a comment or a byte-order mark.
	suspects [256]bool

	sampled bool
	line    int64 // of the next record
	habits
}

// NewSource reads a table from a stream that is at the start of its file.
func NewSource(stream *input.Stream, table Table, options Options) *Source {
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
	for _, b := range []byte(" \t\r\n\xef" + s.Comment[:min(1, len(s.Comment))]) {
		s.suspects[b] = b > ' ' || len(s.Names) == 1
	}
	s.suspects[s.Newline], stream.Newline = true, s.Newline
	return s
}

// Read implements cells.Source.
func (s *Source) Read(out *cells.Block) error {
	b := blocks.For(out)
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
