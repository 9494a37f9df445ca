package records

import (
	"io"
	"unicode/utf8"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/report"
)

// Stream numbers a Reader's records, and holds those that were looked at and are not yet used.
type Stream struct {
	reader    Reader
	held      []*Record
	heldBytes int
	spare     []*Record
	lines     int64
	eof       bool
	heldCells int
	memory    allowance.Gauge
}

// NewStream reads from a format's first record on.
func NewStream(reader Reader, memory *allowance.Account) *Stream {
	return &Stream{reader: reader, memory: memory.Gauge(allowance.Text)}
}

// Peek returns the records within the next size bytes, without using them up, and whether those are all.
func (s *Stream) Peek(size int) (records []*Record, eof bool, err error) {
	for !s.eof && s.heldBytes <= size {
		if err := s.readOne(); err != nil {
			return nil, false, err
		}
	}
	for i, record := range s.held {
		size -= record.Size()
		if size < 0 {
			return s.held[:i], false, nil
		}
	}
	return s.held, true, nil
}

func (s *Stream) readOne() error {
	record := s.emptyRecord()
	err := s.reader.Read(record)
	if err == io.EOF {
		s.eof = true
		return nil
	}
	if err != nil {
		return err
	}
	s.lines++
	record.Line = s.lines
	if !utf8.Valid(record.data) {
		return &report.Error{Line: record.Line, Cause: "a cell is not utf-8 text", Cure: "save and upload the file again"}
	}
	s.held = append(s.held, record)
	s.heldBytes += record.Size()
	s.heldCells += record.Len()
	const perRecord, perCell = 256, 32 // detection makes a string of each cell
	s.memory.Reach(2*s.heldBytes + perCell*s.heldCells + perRecord*len(s.held))
	return nil
}

func (s *Stream) emptyRecord() *Record {
	last := len(s.spare) - 1
	if last < 0 {
		return new(Record)
	}
	record := s.spare[last]
	s.spare = s.spare[:last]
	record.data, record.ends = record.data[:0], record.ends[:0]
	return record
}

// drop uses up the first record. Its memory serves another, unless there is too much of it to keep.
func (s *Stream) drop() {
	const mostKeptBytes = 64 << 10
	record := s.held[0]
	s.held[0] = nil
	s.held = s.held[1:]
	s.heldBytes -= record.Size()
	s.heldCells -= record.Len()
	if cap(record.data) <= mostKeptBytes && len(s.spare) <= FooterLines {
		s.spare = append(s.spare, record)
	}
}
