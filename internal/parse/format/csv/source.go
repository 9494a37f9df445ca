package csv

import (
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/input"
)

// Layout is what only text adds to a records.Table.
type Layout struct {
	Dialect
	// Start is the offset of the first row.
	Start int
	// Spare is how many fields, with no name and no values, end every line.
	Spare int
	// Directed says that a directive named the columns, and that a later one may name others.
	Directed bool
}

// Options are the settings that a Source applies itself.
type Options struct {
	records.Options
	// Careful turns the index off, so that tests can compare it with the Splitter alone.
	Careful bool
}

// Source is a cells.Source for delimited text.
type Source struct {
	records.Table
	Layout
	Options
	stream   *input.Stream
	splitter *Splitter
	marks    simd.Marks
	indexed  bool
	// suspects are the bytes that may start a blank line, a comment or a byte-order mark.
	suspects [256]bool

	// places, unless nil, has the column of each field under the last directive, or -1.
	places []int
	moved  []Field

	sampled bool
	line    int64 // of the next record
	habits
	skipped records.Skipped
}

// NewSource reads a table from a stream that is at the start of its file.
func NewSource(stream *input.Stream, table records.Table, layout Layout, options Options) *Source {
	options.Sizes = table.BlockSizes(options.Sizes)
	s := &Source{Table: table, Layout: layout, Options: options, stream: stream, splitter: NewSplitter(layout.Dialect), line: table.Line}
	s.marks = simd.Marks{Newline: s.Newline, Quote: s.Quote, Special: s.Escape, Dense: true}
	if s.Newline == '\r' {
		s.marks.Special = '\n'
	}
	// The index stops at one special byte, which cannot be both LF and an escape.
	twoSpecials := s.Newline == '\r' && s.Escape != 0
	s.indexed = len(s.splitter.separator) == 1 && !twoSpecials && !s.Careful
	if s.indexed {
		s.marks.Delimiter = s.splitter.separator[0]
	}
	for _, b := range []byte(" \t\r\n\xef" + s.Comment[:min(1, len(s.Comment))]) {
		s.suspects[b] = b > ' ' || len(s.Names) == 1
	}
	s.suspects[s.Newline] = true
	stream.Newline = s.Newline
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
		start += s.Start
		size = s.Sample
	}
	var err error
	if b.data, err = s.stream.Window(b.data, start-cells.Pad+size+records.FooterBytes); err != nil {
		return err
	}
	b.reset(s, start, &out.Room)
	if err := s.fill(b, start+size); err != nil {
		return err
	}
	if !s.sampled {
		s.learnHabits(b)
	}
	s.sampled = true
	s.stream.Keep(b.data[b.at:], s.line)
	b.export(s, out)
	out.Totals = s.skipped.Totals
	out.NeedsSums = s.MayTotal && !s.Dated
	out.Last = s.stream.EOF() && b.at == len(b.data)
	return nil
}

// fill takes the records that start before a position. Until the file's end is
// in sight it leaves records.FooterBytes unread, since any of them might be a footer.
func (s *Source) fill(b *block, target int) error {
	for {
		eof, limit := s.stream.EOF(), len(b.data)-records.FooterBytes
		if eof {
			if last := len(b.data) - 1; last >= b.at && !s.endsLine(b.data[last]) {
				b.data = append(b.data, s.Newline)
			}
			limit = s.footerStart(b.data, b.at)
		}
		starved := s.take(b, min(limit, target))
		switch {
		case b.oversize:
			return records.TooLong(s.line, s.MaxRecordBytes)
		case eof && b.at == limit:
			s.skipFooter(b)
			return nil
		case b.full(), b.at >= target:
			return nil
		case !eof && s.sampled && b.rows > 0:
			return nil // only the sample must reach its size
		case starved && len(b.data)-b.at > s.MaxRecordBytes+2:
			return records.TooLong(s.line, s.MaxRecordBytes)
		case !eof:
			var err error
			more := max(len(b.data)-b.at, records.FooterBytes)
			if b.data, err = s.stream.Extend(b.data, len(b.data)-cells.Pad+more); err != nil {
				return err
			}
		}
	}
}

// take adds the records that start before limit, and reports whether one of them needs more data.
func (s *Source) take(b *block, limit int) (starved bool) {
	// After irregular text the index is made in small, growing steps, so that little of it is wasted.
	const firstStep = 512
	step := limit - b.at
	for b.takesMore(limit) {
		if s.indexed && (step >= firstStep || b.rows == 0) {
			before := b.at
			regular := s.takeIndexed(b, min(b.at+step, limit))
			step *= 2
			if !regular {
				step = b.at - before
			}
			if s.sampled && b.rows > 0 && !b.paired {
				b.closed = true // any further row would cost it its shared index
			}
			advanced := regular && b.at > before
			if advanced || !b.takesMore(limit) {
				continue
			}
		}
		if s.Aligned != nil && !s.Careful {
			s.takeAligned(b, limit)
			if !b.takesMore(limit) {
				break
			}
		}
		if s.takeComment(b) {
			continue
		}
		if !s.splitter.Split(b.data, b.at, s.stream.EOF(), b.stride) {
			return true
		}
		if s.splitter.Flaw == Flawless && s.Escape == 0 && !b.disputed {
			step += s.splitter.End - b.at
		} else {
			step = 0
			b.disputed = false
		}
		s.takeRecord(b, &s.splitter.Record)
	}
	return false
}

func (s *Source) takeRecord(b *block, record *Record) {
	if s.places != nil {
		s.rearrange(record)
	}
	if s.Aligned != nil {
		s.placeAligned(b, record)
	} else {
		s.place(b, record)
	}
}

func (s *Source) isComment(line []byte) bool {
	return s.Comment != "" && len(line) >= len(s.Comment) && string(line[:len(s.Comment)]) == s.Comment
}

func (s *Source) takeComment(b *block) bool {
	if !s.isComment(b.data[b.at:]) {
		return false
	}
	stop, next := s.LineEnd(b.data, b.at, s.stream.EOF())
	if next >= 0 {
		if s.Directed {
			s.followDirective(b.data[b.at:stop])
		}
		b.spread()
		s.skipped.Comments.Add(s.line)
		b.at = next
		s.line++
	}
	return next >= 0
}
