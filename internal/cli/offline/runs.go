package offline

import (
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/schema"
)

// runs writes each run of batches that have one schema with a writer of its own.
type runs struct {
	format string
	out    io.Writer
	writer render.Writer
	schema *arrow.Schema
	count  int
}

// endsAt reports whether a run is under way, and the batch has another schema.
func (w *runs) endsAt(batch arrow.Record) bool {
	return w.writer != nil && w.schema != batch.Schema() && !w.schema.Equal(batch.Schema())
}

func (w *runs) write(batch arrow.Record) error {
	if w.writer == nil || w.endsAt(batch) {
		if err := w.start(batch.Schema()); err != nil {
			return err
		}
	}
	w.schema = batch.Schema() // so that comparing pointers is enough for the next
	return w.writer.Write(batch)
}

func (w *runs) start(s *arrow.Schema) (err error) {
	if w.writer != nil {
		if err := w.writer.Close(); err != nil {
			return err
		}
	}
	w.count++
	w.writer, err = render.NewWriter(w.format, w.out, s)
	return err
}

// finish ends the last run. If there were no rows, it writes the schema alone.
func (w *runs) finish(final schema.Schema) error {
	if w.writer == nil {
		if err := w.start(final.Arrow()); err != nil {
			return err
		}
	}
	return w.writer.Close()
}
