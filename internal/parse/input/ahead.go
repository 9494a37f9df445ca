package input

import (
	"io"

	"arrowfeed/internal/base/ahead"
)

const (
	aheadChunks     = 4
	aheadChunkBytes = 256 << 10
)

type chunk struct {
	data []byte
	err  error
}

// aheadReader returns what a goroutine has already read.
type aheadReader struct {
	queue   *ahead.Queue[chunk]
	current chunk // less what has been read
}

func readAhead(src io.Reader) (r io.Reader, stop func()) {
	queue := ahead.Start(aheadChunks, func(c *chunk) (last bool) {
		if c.data == nil {
			c.data = make([]byte, 0, aheadChunkBytes)
		}
		c.data, c.err = readUpTo(src, c.data[:0], aheadChunkBytes)
		return c.err != nil
	})
	return &aheadReader{queue: queue}, queue.Stop
}

func (a *aheadReader) Read(p []byte) (int, error) {
	for len(a.current.data) == 0 {
		if a.current.err != nil {
			return 0, a.current.err
		}
		next := a.queue.Next()
		if next == nil {
			return 0, io.ErrClosedPipe
		}
		a.current = *next
	}
	n := copy(p, a.current.data)
	a.current.data = a.current.data[n:]
	return n, nil
}

// readUpTo extends buf to a length within its capacity. Unlike io.ReadFull, it passes every error on as it is.
func readUpTo(src io.Reader, buf []byte, length int) ([]byte, error) {
	for len(buf) < length {
		n, err := src.Read(buf[len(buf):length])
		buf = buf[:len(buf)+n]
		if err != nil {
			return buf, err
		}
	}
	return buf, nil
}
