package input

import (
	"io"
	"sync"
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
	full    chan chunk
	free    chan []byte
	current chunk
	at      int
}

func readAhead(src io.Reader) (r io.Reader, stop func()) {
	a := &aheadReader{full: make(chan chunk, aheadChunks), free: make(chan []byte, aheadChunks)}
	for range aheadChunks - 1 {
		a.free <- nil
	}
	stopped := make(chan struct{})
	go func() {
		defer close(a.full)
		for c := (chunk{}); c.err == nil; a.full <- c {
			select {
			case <-stopped:
				return
			case c.data = <-a.free:
			}
			if c.data == nil {
				c.data = make([]byte, 0, aheadChunkBytes)
			}
			c.data, c.err = readUpTo(src, c.data[:0], aheadChunkBytes)
		}
	}()
	return a, sync.OnceFunc(func() { close(stopped) })
}

func (a *aheadReader) Read(p []byte) (int, error) {
	for a.at == len(a.current.data) {
		if a.current.err != nil {
			return 0, a.current.err
		}
		a.free <- a.current.data
		next, open := <-a.full
		if !open {
			next.err = io.ErrClosedPipe
		}
		a.current, a.at = next, 0
	}
	n := copy(p, a.current.data[a.at:])
	a.at += n
	return n, nil
}

// readUpTo extends buf to a length within its capacity. Unlike io.ReadFull, it passes every error on as it is.
func readUpTo(src io.Reader, buf []byte, length int) ([]byte, error) {
	for len(buf) < length {
		n, err := src.Read(buf[len(buf):length])
		if buf = buf[:len(buf)+n]; err != nil {
			return buf, err
		}
	}
	return buf, nil
}
