// Package parquetfile writes Arrow batches as one Parquet file, front to back, so that it can go to a pipe.
//
// It knows the types that arrowfeed writes, and makes every field nullable. Memory holds one row group, and the footer.
package parquetfile

import (
	"bytes"
	"encoding/base64"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

const (
	// A row group ends with the batch that takes it to either of these.
	groupBytes = 32 << 20
	groupRows  = 1 << 20

	// dictionaryBytes is where a column is found to have too many different values.
	dictionaryBytes = 128 << 10
	// chunkBytes is the least that a column holds of a row group, which counts in a wide table.
	chunkBytes = 8 << 10
	// rowsAtOnce keeps the values on their way to a page in the processor's cache.
	rowsAtOnce = 1024
)

// Writer writes batches of one schema.
type Writer struct {
	file        *parquet.GenericWriter[struct{}] // it is given columns, and no rows
	shredder    shredder
	rowsInGroup int64
	// written is the size of the row groups that have ended.
	written int64
}

// NewWriter fails if Parquet cannot hold the schema.
func NewWriter(w io.Writer, s *arrow.Schema) (*Writer, error) {
	columns, err := schemaOf(s)
	if err != nil {
		return nil, err
	}
	described, err := describe(s)
	if err != nil {
		return nil, err
	}
	file := parquet.NewGenericWriter[struct{}](w, columns,
		&parquet.WriterConfig{SkipPageBounds: floatsOf(columns)},
		parquet.KeyValueMetadata("ARROW:schema", described),
		// Every reader knows these two.
		parquet.Compression(quickSnappy{&parquet.Snappy}),
		parquet.DataPageVersion(1),
		// The page index has them.
		parquet.DataPageStatistics(false),
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.RLEDictionary),
		parquet.DefaultEncodingFor(parquet.Int32, &parquet.RLEDictionary),
		parquet.DefaultEncodingFor(parquet.Int64, &parquet.RLEDictionary),
		parquet.DictionaryMaxBytes(dictionaryBytes),
		parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(chunkBytes)),
	)
	return &Writer{file: file, shredder: shredder{leaves: file.ColumnWriters()}}, nil
}

// floatsOf lists the columns that get no least and greatest value. Those leave out NaN,
// and DuckDB, trusting them, would find that every row of 1, NaN, 1 equals 1.
func floatsOf(s *parquet.Schema) (paths [][]string) {
	for _, path := range s.Columns() {
		if leaf, _ := s.Lookup(path...); leaf.Node.Type().Kind() == parquet.Double {
			paths = append(paths, path)
		}
	}
	return paths
}

// quickSnappy is faster than the library's codec, for a slightly larger page.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

// describe encodes a schema as Arrow's libraries look for it, which is how fields keep their metadata.
func describe(s *arrow.Schema) (string, error) {
	var stream bytes.Buffer
	err := ipc.NewWriter(&stream, ipc.WithSchema(s)).Close()
	return base64.StdEncoding.EncodeToString(stream.Bytes()), err
}

// Write adds a batch to the row group. It keeps no reference to the batch.
func (w *Writer) Write(batch arrow.Record) error {
	rows := int(batch.NumRows())
	for first := 0; first < rows; first += rowsAtOnce {
		if err := w.shredder.write(batch.Columns(), first, min(first+rowsAtOnce, rows)); err != nil {
			return err
		}
	}
	w.rowsInGroup += batch.NumRows()
	if w.rowsInGroup < groupRows && w.file.Size()-w.written < groupBytes {
		return nil
	}
	return w.endGroup()
}

func (w *Writer) endGroup() error {
	err := w.file.Flush()
	w.rowsInGroup = 0
	w.written = w.file.Size()
	return err
}

// Close writes the last row group and the footer. It does not close the destination.
func (w *Writer) Close() error { return w.file.Close() }
