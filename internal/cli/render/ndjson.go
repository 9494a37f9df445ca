package render

import (
	"io"

	"arrowfeed/internal/schema/celltext"

	"github.com/apache/arrow/go/v17/arrow"
)

const flushBytes = 64 << 10

type ndjsonWriter struct {
	w       io.Writer
	pending []byte
}

func (n *ndjsonWriter) Write(batch arrow.Record) error {
	write, rows := celltext.Objects(batch.Schema().Fields(), batch.Columns()), int(batch.NumRows())
	for row := range rows {
		if n.pending = append(write(n.pending, row), '\n'); len(n.pending) < flushBytes && row < rows-1 {
			continue
		}
		if _, err := n.w.Write(n.pending); err != nil {
			return err
		}
		n.pending = n.pending[:0]
	}
	return nil
}

func (n *ndjsonWriter) Close() error { return nil }
