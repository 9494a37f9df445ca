// Package render writes Arrow batches for programs and for people.
package render

import (
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/base/safetext"
	"arrowfeed/internal/cli/render/parquetfile"
)

// flushBytes is how much a writer gathers before it writes.
const flushBytes = 64 << 10

// Writer writes batches of one schema. It keeps no reference to a batch.
type Writer interface {
	Write(arrow.Record) error
	// Close writes what is pending. It does not close the destination.
	Close() error
}

// NewWriter returns a writer of table, ndjson, arrow or parquet.
func NewWriter(format string, w io.Writer, s *arrow.Schema) (Writer, error) {
	switch format {
	case "table":
		return &tableWriter{w: w, schema: s}, nil
	case "ndjson":
		return &ndjsonWriter{w: w}, nil
	case "arrow":
		return newArrowWriter(w, s), nil
	case "parquet":
		return newParquetWriter(w, s)
	}
	return nil, fmt.Errorf("%q is not a format; use table, ndjson, arrow or parquet", format)
}

// newParquetWriter keeps a nil pointer out of the interface.
func newParquetWriter(w io.Writer, s *arrow.Schema) (Writer, error) {
	writer, err := parquetfile.NewWriter(w, s)
	if err != nil {
		return nil, err
	}
	return writer, nil
}

// HasOneSchema reports whether a format cannot start afresh when the schema changes.
func HasOneSchema(format string) bool { return format == "arrow" || format == "parquet" }

// Safe escapes what a terminal would act on.
func Safe(text string) string { return safetext.Escape(text) }

// Notice puts a notice's level before its text, if it has one.
func Notice[Level ~string](level Level, text string) string {
	if level == "" {
		return text
	}
	return fmt.Sprintf("[%s] %s", level, text)
}
