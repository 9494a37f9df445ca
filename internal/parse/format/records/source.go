package records

import (
	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
)

// Source is a cells.Source for a table of records.
type Source struct {
	table   Table
	options Options
	stream  *Stream
	sampled bool
	// footer is how many of the last records are no rows; -1 until the end is in sight.
	footer  int
	skipped Skipped
}

// NewSource reads a table from a stream that is at the start of its file.
func NewSource(stream *Stream, table Table, options Options) *Source {
	options.Sizes = table.BlockSizes(options.Sizes)
	return &Source{table: table, options: options, stream: stream, footer: -1}
}

// Notices implements cells.Source.
func (s *Source) Notices() []report.Notice { return s.skipped.Notices() }

// Read implements cells.Source.
func (s *Source) Read(out *cells.Block) (err error) {
	b := blocks.For(out)
	if len(s.table.Names) == 0 {
		out.Last = true
		return nil
	}
	size := s.options.Block
	if !s.sampled {
		size = s.options.Sample
	}
	s.sampled = true
	b.reset(len(s.table.Names))
	if out.Last, err = s.fill(b, size, &out.Room); err != nil {
		return err
	}
	s.table.Label(out)
	b.export(out)
	out.Totals = s.skipped.Totals
	out.NeedsSums = s.table.MayTotal && !s.table.Dated
	return nil
}

// fill takes the records that start within some bytes, and reports whether they were the last.
func (s *Source) fill(b *block, room int, memory *allowance.Gauge) (last bool, err error) {
	for {
		if err := s.lookAhead(); err != nil {
			return false, err
		}
		if len(s.stream.held) == s.footer {
			s.skipFooter()
			return true, nil
		}
		if room <= 0 || b.full() {
			return false, nil
		}
		if record := s.stream.held[0]; record.Line >= s.table.Line {
			memory.Reach(b.bytesWith(record))
			if err := s.place(b, record); err != nil {
				return false, err
			}
			room -= record.Size()
		}
		s.stream.drop()
	}
}

// lookAhead reads on until the next record is too far from the end for a footer, or the footer is known.
func (s *Source) lookAhead() error {
	stream := s.stream
	for !stream.eof && len(stream.held) <= FooterLines && stream.heldBytes < FooterBytes {
		if err := stream.readOne(); err != nil {
			return err
		}
	}
	if stream.eof && s.footer < 0 {
		s.footer = s.table.footerLength(stream.held)
	}
	return nil
}

func (s *Source) skipFooter() {
	for _, record := range s.stream.held {
		if record.Len() > 0 {
			s.skipped.AddFooter(&s.table, report.Line{Number: record.Line, Text: string(record.Written())}, record.Strings())
		}
	}
}

// place makes a row of a record, unless it is a line to skip.
func (s *Source) place(b *block, record *Record) error {
	switch blank := record.Len() == 0; {
	case len(record.Written()) > s.options.MaxRecordBytes:
		return TooLong(record.Line, s.options.MaxRecordBytes)
	case blank && !s.options.KeepEmptyLines:
		return nil
	case !blank && s.table.IsHeader(record.Written()):
		s.skipped.Headers.Add(record.Line)
		return nil
	}
	margin := min(s.table.Margin, record.Len())
	end := min(margin+b.width, record.Len())
	if extra := outside(record, margin, end); HasValue(extra) {
		b.issues = append(b.issues, cells.Issue{Row: b.rows(), Reason: TooWide(b.width+len(extra), b.width), Extra: extra})
		b.issueBytes += b.issues[len(b.issues)-1].Bytes()
	}
	b.add(record, margin, end)
	return nil
}

// outside returns the cells to the right of a table, and then those in its margin that are not empty.
func outside(record *Record, margin, end int) (extra []string) {
	for i := end; i < record.Len(); i++ {
		content, _ := record.Cell(i)
		extra = append(extra, content)
	}
	for i := range margin {
		if content, _ := record.Cell(i); content != "" {
			extra = append(extra, content)
		}
	}
	return extra
}
