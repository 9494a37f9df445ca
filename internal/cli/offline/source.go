package offline

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
)

// Source is a file to parse.
type Source struct {
	// Open returns the content and its size, or 0 if that is not known.
	Open func() (io.ReadCloser, int64, error)
	// Repeatable says that Open may be called again.
	Repeatable bool

	file os.FileInfo
}

// FileSource reads a path, or standard input for "-".
func FileSource(path string) (Source, error) {
	if path == "-" {
		return Source{Open: func() (io.ReadCloser, int64, error) { return io.NopCloser(os.Stdin), 0, nil }}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return Source{}, err
	}
	if info.IsDir() {
		return Source{}, fmt.Errorf("%q is a folder; name a file in it, or run `worker dev` on it", path)
	}
	return Source{Repeatable: info.Mode().IsRegular(), file: info, Open: func() (io.ReadCloser, int64, error) {
		file, err := os.Open(path)
		return file, info.Size(), err
	}}, nil
}

// meter counts the bytes read, and stops when its context ends.
type meter struct {
	ctx   context.Context
	src   io.Reader
	count atomic.Int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.src.Read(p)
	m.count.Add(int64(n))
	return n, err
}

// show keeps one line of a terminal up to date, from the first half second until stop is called.
func (m *meter) show(terminal io.Writer, size int64) (stop func()) {
	const eraseLine = "\r\x1b[K"
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		start, ticks := time.Now(), time.Tick(500*time.Millisecond)
		for {
			select {
			case <-stopping:
				_, _ = io.WriteString(terminal, eraseLine)
				return
			case <-ticks:
			}
			done := m.count.Load()
			line := humanize.Bytes(uint64(done))
			if size > 0 {
				line += fmt.Sprintf(" of %s (%d%%)", humanize.Bytes(uint64(size)), done*100/size)
			}
			_, _ = fmt.Fprintf(terminal, "%s%s, %s/s", eraseLine, line, humanize.Bytes(uint64(float64(done)/time.Since(start).Seconds())))
		}
	}()
	return func() { close(stopping); <-stopped }
}
