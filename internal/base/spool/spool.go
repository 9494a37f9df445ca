// Package spool makes bytes readable at random that come as a stream, or from far away.
package spool

import (
	"bytes"
	"os"

	"arrowfeed/internal/base/tempfile"
)

// Spool is bytes that are written once and read at random: in memory while they are few, then on disk.
type Spool struct {
	// InMemory is how many bytes that is; 0 for the default.
	InMemory int
	// Grow, unless nil, takes the place of slices.Grow for those bytes.
	Grow   func(memory []byte, by int) []byte
	memory []byte
	file   *os.File
	size   int64
}

// Size is how many bytes have been written.
func (s *Spool) Size() int64 { return s.size }

// Start is the first bytes, which stay in memory.
func (s *Spool) Start() []byte { return s.memory }

func (s *Spool) Write(p []byte) (n int, err error) {
	const defaultInMemory = 2 << 20
	s.size += int64(len(p))
	if s.size <= int64(max(s.InMemory, defaultInMemory)) {
		if s.Grow != nil {
			s.memory = s.Grow(s.memory, len(p))
		}
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = tempfile.New(); err != nil {
			return 0, err
		}
		if _, err := s.file.Write(s.memory); err != nil {
			return 0, err
		}
	}
	return s.file.Write(p)
}

// ReadAt implements io.ReaderAt.
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file == nil || offset+int64(len(p)) <= int64(len(s.memory)) {
		return bytes.NewReader(s.memory).ReadAt(p, offset)
	}
	return s.file.ReadAt(p, offset)
}

// Close removes any temporary file.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
