package spool

import (
	"io"
	"sync"
)

// Window serves small reads that mostly go forward from few large ones.
type Window struct {
	src *io.SectionReader

	mu    sync.Mutex
	start int64
	held  []byte
}

// NewWindow reads so many bytes of src at a time.
func NewWindow(src *io.SectionReader, size int) *Window {
	return &Window{src: src, held: make([]byte, 0, size)}
}

// ReadAt implements io.ReaderAt.
func (w *Window) ReadAt(p []byte, offset int64) (n int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if at >= w.src.Size() {
			return n, io.EOF
		}
		if at < w.start || at >= w.start+int64(len(w.held)) {
			if err := w.moveTo(at); err != nil {
				return n, err
			}
		}
		n += copy(p[n:], w.held[at-w.start:])
	}
	return n, nil
}

func (w *Window) moveTo(start int64) error {
	next := w.held[:min(int64(cap(w.held)), w.src.Size()-start)]
	w.held = w.held[:0]
	if n, err := w.src.ReadAt(next, start); n < len(next) {
		return err
	}
	w.start, w.held = start, next
	return nil
}
