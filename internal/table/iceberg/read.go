package iceberg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	arrow18 "github.com/apache/arrow-go/v18/arrow"
	memory18 "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	ice "github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"

	"arrowfeed/internal/base/tempfile"
	"arrowfeed/internal/table"
)

const (
	mostInMemory = 1 << 20
	// readBytes is about the size of a batch that is read.
	readBytes = 2 << 20
	// bufferBytes is shared by the columns of the file.
	bufferBytes = 4 << 20
)

// read passes on a data file's rows under some of the table's columns, whichever schema or engine it was written with.
func (v *version) read(ctx context.Context, file dataFile, columns *ice.Schema, use func(arrow18.RecordBatch) error) error {
	if file.format != ice.ParquetFile {
		return table.Refuse("its file %s is not Parquet; have it rewritten as Parquet, or drop the table and it is built again", file.path)
	}
	content, err := v.fetch(file, columns.NumFields() >= keyColumns)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // it was only read
	rows, err := readParquet(ctx, content, columns)
	if err != nil {
		return fmt.Errorf("%s: %w", file.path, err)
	}
	defer rows.Release()
	written, err := icetable.ArrowSchemaToIceberg(rows.Schema(), true, v.NameMapping())
	if err != nil {
		return fmt.Errorf("%s: %w", file.path, err)
	}
	var count int64
	for rows.Next() {
		projected, err := icetable.ToRequestedSchema(ctx, columns, written, rows.RecordBatch(), icetable.SchemaOptions{IncludeFieldIDs: true, DowncastTimestamp: true})
		if err == nil {
			err = use(projected)
		}
		if err != nil {
			return err
		}
		count += projected.NumRows()
	}
	if err := rows.Err(); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", file.path, err)
	}
	if count != file.rows {
		return fmt.Errorf("%s gave %d of its %d rows", file.path, count, file.rows)
	}
	return nil
}

type content interface {
	parquet.ReaderAtSeeker
	io.Closer
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

// fetch makes one request for a file, unless only some columns of a large one are wanted.
func (v *version) fetch(file dataFile, allColumns bool) (content, error) {
	if file.size <= mostInMemory {
		whole, err := v.store.ReadFile(file.path)
		return inMemory{bytes.NewReader(whole)}, err
	}
	remote, err := v.store.Open(file.path)
	if err != nil || !allColumns {
		return remote, err
	}
	defer func() { _ = remote.Close() }() // it was only read
	local, err := tempfile.New()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(local, remote); err != nil {
		return nil, errors.Join(err, local.Close())
	}
	return local, nil
}

func readParquet(ctx context.Context, content content, columns *ice.Schema) (pqarrow.RecordReader, error) {
	settings := parquet.NewReaderProperties(memory18.DefaultAllocator)
	settings.BufferedStreamEnabled = true
	file, err := parquetfile.NewParquetReader(content, parquetfile.WithReadProps(settings))
	if err != nil {
		return nil, err
	}
	footer := file.MetaData()
	var wanted []int
	for n := range footer.Schema.NumColumns() {
		id := int(footer.Schema.ColumnRoot(n).FieldID())
		if _, found := columns.FindColumnName(id); found || id <= 0 {
			wanted = append(wanted, n)
		}
	}
	settings.BufferSize = int64(min(max(bufferBytes/max(len(wanted), 1), 4<<10), 1<<20))
	rowBytes := []int64{int64(8*len(wanted) + 1)}
	for i := range footer.NumRowGroups() {
		group := footer.RowGroup(i)
		rowBytes = append(rowBytes, group.TotalByteSize()/max(group.NumRows(), 1))
	}
	batchRows := min(max(readBytes/slices.Max(rowBytes), 1), sliceRows)
	reader, err := pqarrow.NewFileReader(file, pqarrow.ArrowReadProperties{BatchSize: batchRows}, memory18.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	return reader.GetRecordReader(ctx, wanted, nil)
}
