// Package render writes Arrow batches for programs and for people.
package render

import (
	"fmt"
	"io"

	"arrowfeed/internal/base/safetext"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// Writer writes batches of one schema. It keeps no reference to a batch.
type Writer interface {
	Write(arrow.Record) error
	// Close writes what is pending. It does not close the destination.
	Close() error
}

// NewWriter returns a writer of table, ndjson or arrow.
func NewWriter(format string, w io.Writer, s *arrow.Schema) (Writer, error) {
	switch format {
	case "table":
		return &tableWriter{w: w, schema: s}, nil
	case "ndjson":
		return &ndjsonWriter{w: w}, nil
	case "arrow":
		return newArrowWriter(w, s), nil
	}
	return nil, fmt.Errorf("%q is not a format; use table, ndjson or arrow", format)
}

// Safe escapes what a terminal would act on.
func Safe(text string) string { return safetext.Escape(text) }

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

// gatherer joins small writes, and passes on large ones without the copy that bufio would make of their start.
type gatherer struct {
	w       io.Writer
	pending []byte
}

func (g *gatherer) Write(p []byte) (int, error) {
	const large, enough = 8 << 10, 64 << 10
	if len(p) >= large {
		if err := g.flush(); err != nil {
			return 0, err
		}
		return g.w.Write(p)
	}
	if g.pending = append(g.pending, p...); len(g.pending) < enough {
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
