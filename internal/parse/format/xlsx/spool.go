package xlsx

import (
	"bytes"
	"os"

	"arrowfeed/internal/base/tempfile"
)

// spool is bytes that are written once and read at random: in memory while they are few, then on disk.
type spool struct {
	// inMemory is how many bytes that is; 0 for the default.
	inMemory int
	memory   []byte
	file     *os.File
	size     int64
}

func (s *spool) Write(p []byte) (n int, err error) {
	const defaultInMemory = 2 << 20
	s.size += int64(len(p))
	if s.size <= int64(max(s.inMemory, defaultInMemory)) {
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

// ReadAt takes the first bytes from memory, where they stay.
func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file == nil || offset+int64(len(p)) <= int64(len(s.memory)) {
		return bytes.NewReader(s.memory).ReadAt(p, offset)
	}
	return s.file.ReadAt(p, offset)
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
