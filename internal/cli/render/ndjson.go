package render

import (
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/schema/celltext"
)

type ndjsonWriter struct {
	w       io.Writer
	pending []byte
}

func (n *ndjsonWriter) Write(batch arrow.Record) error {
	write := celltext.Objects(batch.Schema().Fields(), batch.Columns())
	rows := int(batch.NumRows())
	for row := range rows {
		n.pending = append(write(n.pending, row), '\n')
		if len(n.pending) < flushBytes && row < rows-1 {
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
