package parquet

import (
	"os"
	"sync/atomic"

	"arrowfeed/internal/base/tempfile"
	"arrowfeed/internal/parse/allowance"
)

// padding is the spare capacity after any bytes that are decoded, since vectors are loaded whole.
const padding = 64

// commons is memory that all open files share, so that many at once take little more than one.
type commons struct {
	most int
	used atomic.Int64
}

var (
	forFetched = commons{most: fetchedBytes}
	forPages   = commons{most: pageBytes}
)

// stash keeps what each column is reading: in memory while there is room, and the rest in a temporary file.
type stash struct {
	commons *commons
	memory  *allowance.Account
	used    int
	file    *os.File
	end     int64
}

// slot is one column's place in a stash.
type slot struct {
	size   int
	memory []byte
	parked bool
	// at and room are its part of the file.
	at   int64
	room int
}

// sized returns a slice of a length, with padding. It keeps none of the content.
func sized[T any](s []T, length int) []T {
	if cap(s) < length+padding {
		return make([]T, length, length+length/8+padding)
	}
	return s[:length]
}

// resized is sized for bytes that are on an account.
func resized(memory *allowance.Account, s []byte, length int) []byte {
	if cap(s) >= length+padding {
		return s[:length]
	}
	const mostSlack = 1 << 20
	memory.Give(allowance.Pages, cap(s))
	return allowance.Grow(memory, allowance.Pages, []byte{}, length+min(length/8, mostSlack)+padding)[:length]
}

// buffer returns where to make a slot's next content: its own memory if there is room for that, or else spare.
func (s *stash) buffer(in *slot, size int, spare *[]byte) []byte {
	s.use(-cap(in.memory))
	in.size = size
	in.parked = !s.hasRoom(size)
	if in.parked {
		s.memory.Give(allowance.Pages, cap(in.memory))
		in.memory = nil
		*spare = resized(s.memory, *spare, size)
		return *spare
	}
	in.memory = resized(s.memory, in.memory, size)
	s.use(cap(in.memory))
	return in.memory
}

func (s *stash) use(bytes int) {
	s.used += bytes
	s.commons.used.Add(int64(bytes))
}

func (s *stash) hasRoom(bytes int) bool {
	const own = 256 << 10 // spares a small file the disk, whatever others hold
	return s.used+bytes <= own || s.commons.used.Load()+int64(bytes) <= int64(s.memory.Scaled(s.commons.most))
}

// keep takes the content that was made in a slot's buffer.
func (s *stash) keep(in *slot, content []byte) (err error) {
	if !in.parked {
		return nil
	}
	if s.file == nil {
		if s.file, err = tempfile.New(); err != nil {
			return err
		}
	}
	if in.size > in.room {
		in.at = s.end
		in.room = in.size + in.size/4
		s.end += int64(in.room)
	}
	_, err = s.file.WriteAt(content, in.at)
	return err
}

func (s *stash) put(in *slot, content []byte, spare *[]byte) error {
	buffer := s.buffer(in, len(content), spare)
	copy(buffer, content)
	return s.keep(in, buffer)
}

// get returns a part of a slot's content, which may live in spare.
func (s *stash) get(in *slot, from, to int, spare *[]byte) ([]byte, error) {
	if !in.parked {
		return in.memory[from:to], nil
	}
	*spare = resized(s.memory, *spare, to-from)
	return *spare, readAt(s.file, *spare, in.at+int64(from))
}

func (s *stash) close() error {
	s.use(-s.used)
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
