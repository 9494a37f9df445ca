package render

import (
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

type arrowWriter struct {
	*ipc.Writer
	out *gatherer
}

func newArrowWriter(w io.Writer, s *arrow.Schema) arrowWriter {
	out := &gatherer{w: w}
	return arrowWriter{ipc.NewWriter(out, ipc.WithSchema(s)), out}
}

func (a arrowWriter) Close() error {
	if err := a.Writer.Close(); err != nil {
		return err
	}
	return a.out.flush()
}

// Flush writes what is pending, and leaves the stream open.
func (a arrowWriter) Flush() error { return a.out.flush() }

// gatherer joins small writes, and passes on large ones without the copy that bufio would make of their start.
type gatherer struct {
	w       io.Writer
	pending []byte
}

func (g *gatherer) Write(p []byte) (int, error) {
	const large = 8 << 10
	if len(p) >= large {
		if err := g.flush(); err != nil {
			return 0, err
		}
		return g.w.Write(p)
	}
	g.pending = append(g.pending, p...)
	if len(g.pending) < flushBytes {
		return len(p), nil
	}
	return len(p), g.flush()
}

func (g *gatherer) flush() (err error) {
	if len(g.pending) > 0 {
		_, err = g.w.Write(g.pending)
	}
	g.pending = g.pending[:0]
	return err
}
