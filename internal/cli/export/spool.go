package export

import (
	"errors"
	"io"
	"os"

	"arrowfeed/internal/base/tempfile"
)

// spool keeps a selection until it is known to be whole.
type spool struct{ rows, loads spoolFile }

func (s *spool) empty(withLoads bool) (rows, loads io.Writer, err error) {
	if err := s.rows.empty(); err != nil || !withLoads {
		return &s.rows, nil, err
	}
	return &s.rows, &s.loads, s.loads.empty()
}

func (s *spool) Close() error { return errors.Join(s.rows.discard(), s.loads.discard()) }

type spoolFile struct{ file *os.File }

// empty takes another file, since something that a command left running may still read the last.
func (s *spoolFile) empty() (err error) {
	if err := s.discard(); err != nil {
		return err
	}
	s.file, err = tempfile.New()
	return err
}

func (s *spoolFile) Write(data []byte) (int, error) { return s.file.Write(data) }

func (s *spoolFile) rewind() error {
	_, err := s.file.Seek(0, io.SeekStart)
	return err
}

func (s *spoolFile) copyTo(w io.Writer) error {
	if err := s.rewind(); err != nil {
		return err
	}
	_, err := io.Copy(w, s.file)
	return err
}

func (s *spoolFile) discard() error {
	file := s.file
	if file == nil {
		return nil
	}
	s.file = nil
	return file.Close()
}
