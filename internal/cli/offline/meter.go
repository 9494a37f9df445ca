package offline

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
)

// meter counts the bytes read, and stops when its context ends.
type meter struct {
	ctx   context.Context
	src   io.Reader
	size  int64 // 0 if not known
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

// meterAt counts in a meter what is read at random.
type meterAt struct {
	meter *meter
	src   io.ReaderAt
}

func (m meterAt) ReadAt(p []byte, offset int64) (int, error) {
	if err := m.meter.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.src.ReadAt(p, offset)
	m.meter.count.Add(int64(n))
	return n, err
}

// isEarly reports whether little of the file has been read.
func (m *meter) isEarly() bool { return m.count.Load() < m.size/4 }

// show keeps one line of a terminal up to date, from the first half second until stop is called.
func (m *meter) show(terminal io.Writer) (stop func()) {
	const eraseLine = "\r\x1b[K"
	stopping := make(chan struct{})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		start := time.Now()
		ticks := time.Tick(500 * time.Millisecond)
		for {
			select {
			case <-stopping:
				_, _ = io.WriteString(terminal, eraseLine)
				return
			case <-ticks:
				_, _ = io.WriteString(terminal, eraseLine+m.progress(time.Since(start)))
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

func (m *meter) progress(elapsed time.Duration) string {
	done := m.count.Load()
	line := humanize.Bytes(uint64(done))
	if m.size > 0 {
		line += fmt.Sprintf(" of %s (%d%%)", humanize.Bytes(uint64(m.size)), done*100/m.size)
	}
	rate := float64(done) / elapsed.Seconds()
	return fmt.Sprintf("%s, %s/s", line, humanize.Bytes(uint64(rate)))
}
