package iceberg

import (
	"io"
	"slices"

	arrow18 "github.com/apache/arrow-go/v18/arrow"
	array18 "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	ice "github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"

	"arrowfeed/internal/table"
)

const (
	// groupBytes of Arrow values make a row group, which is held in memory.
	// A file that loads share has only one, so that a correction has little of its neighbours to rewrite.
	groupBytes = 32 << 20
	// A file of one load ends at so many row groups, or bytes.
	mostGroups    = 16
	mostFileBytes = 32 << 20
	// sliceRows bounds the memory for key columns, which a batch of narrow rows would outweigh.
	sliceRows = 16 << 10
)

// fileWriter streams one data file to the store.
type fileWriter struct {
	path    string
	upload  io.WriteCloser
	parquet *pqarrow.FileWriter
	size    int64
	// groups counts the full row groups, and pending the bytes of the next.
	groups  int
	pending int64
	shared  bool
	// failure is the store's, which the Parquet writer reports only as text.
	failure error
}

func (w *fileWriter) Write(data []byte) (int, error) {
	if w.failure == nil {
		_, w.failure = w.upload.Write(data)
	}
	w.size += int64(len(data))
	return len(data), nil
}

// abandon frees an upload whose context has ended.
func (w *fileWriter) abandon() { _ = w.upload.Close() }

func (d *draft) append(batch table.Batch) error {
	if batch.Load != d.lastLoad {
		d.lastLoad = batch.Load
		if err := d.startLoad(); err != nil {
			return err
		}
	}
	for from := int64(0); from < batch.Rows.NumRows(); from += sliceRows {
		part := table.Batch{Load: batch.Load, FirstRow: batch.FirstRow + from, Rows: batch.Rows}
		if batch.Rows.NumRows() > sliceRows {
			part.Rows = batch.Rows.NewSlice(from, min(from+sliceRows, batch.Rows.NumRows()))
		}
		rows, err := d.layout.record(part)
		if err == nil {
			err = d.write(rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// write keeps no reference to the rows.
func (d *draft) write(rows arrow18.RecordBatch) error {
	if rows.NumRows() == 0 {
		return nil
	}
	if d.writing == nil {
		if err := d.openFile(); err != nil {
			return err
		}
	}
	w := d.writing
	if w.pending >= groupBytes {
		w.parquet.NewBufferedRowGroup()
		w.groups++
		w.pending = 0
	}
	if err := w.parquet.WriteBuffered(rows); err != nil {
		return err
	}
	for _, column := range rows.Columns() {
		w.pending += bytesIn(column)
	}
	if w.isFull() && !d.merging {
		return d.closeFile()
	}
	return w.failure
}

func (w *fileWriter) isFull() bool {
	return w.shared && w.pending >= groupBytes || w.groups >= mostGroups || w.size >= mostFileBytes
}

// bytesIn is about the size of an array's values. It leaves out what a slice shares with others.
func bytesIn(values arrow18.Array) int64 {
	size := 8 * int64(values.Len())
	switch values := values.(type) {
	case *array18.String:
		size += int64(len(values.ValueBytes()))
	case *array18.Struct:
		for i := range values.NumField() {
			size += bytesIn(values.Field(i))
		}
	case *array18.List:
		if values.Len() > 0 {
			from, _ := values.ValueOffsets(0)
			_, to := values.ValueOffsets(values.Len() - 1)
			size += bytesIn(array18.NewSlice(values.ListValues(), from, to))
		}
	}
	return size
}

func (d *draft) openFile() (err error) {
	w := &fileWriter{path: d.places.NewDataLocation(d.newName("parquet"))}
	if w.upload, err = d.base.create(w.path); err != nil {
		return err
	}
	d.writing = w
	d.written = append(d.written, w.path)
	w.parquet, err = pqarrow.NewFileWriter(d.layout.arrow, w, settingsFor(d.layout.schema), pqarrow.DefaultWriterProps())
	return err
}

// settingsFor keeps the writer's memory flat however many columns there are. Each has a page in hand, and a dictionary costs more.
func settingsFor(schema *ice.Schema) *parquet.WriterProperties {
	const allPages, mostDictionaries = 4 << 20, 64
	fields, _ := ice.IndexByID(schema) // it fails only for no schema
	pageBytes := int64(min(max(allPages/len(fields), 2<<10), 256<<10))
	settings := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionLevel(1),
		parquet.WithDataPageSize(pageBytes), parquet.WithDictionaryPageSizeLimit(pageBytes), parquet.WithDictionaryDefault(false),
	}
	texts := slices.DeleteFunc(schema.Fields(), func(f ice.NestedField) bool { return !f.Type.Equals(ice.PrimitiveTypes.String) })
	for _, text := range texts[:min(len(texts), mostDictionaries)] {
		settings = append(settings, parquet.WithDictionaryFor(text.Name, true))
	}
	return parquet.NewWriterProperties(settings...)
}

// startLoad marks the place where rows of another load begin.
func (d *draft) startLoad() error {
	if d.writing == nil {
		return nil
	}
	d.writing.shared = true
	if d.writing.groups > 0 {
		return d.closeFile()
	}
	return nil
}

func (d *draft) closeFile() error {
	w := d.writing
	if w == nil {
		return nil
	}
	if err := w.parquet.Close(); err != nil {
		return err
	}
	d.writing = nil
	if err := w.upload.Close(); err != nil {
		return err
	}
	if w.failure != nil {
		return w.failure
	}
	footer, err := w.parquet.FileMetadata()
	if err != nil {
		return err
	}
	file, err := icetable.DataFileFromMetadata(icetable.DataFileArgs{
		Schema: d.layout.schema, Spec: d.base.Spec(), Content: ice.EntryContentData, Format: ice.ParquetFile,
		FilePath: w.path, FileSize: w.size, Metadata: footer, Properties: metricsModes(footer, d.layout.schema),
	})
	d.added = append(d.added, file)
	return err
}

// metricsModes asks for whole bounds of _source, since keys differ at their ends. It asks for none where
// Parquet has left out a long text's, because the library would then take those of the other values.
func metricsModes(footer *metadata.FileMetaData, schema *ice.Schema) ice.Properties {
	const prefix = icetable.MetricsModeColumnConfPrefix + "."
	modes := ice.Properties{prefix + table.SourceColumn: "full"}
	for i := range footer.NumRowGroups() {
		group := footer.RowGroup(i)
		for n, column := range footer.Schema.Columns() {
			if column.PhysicalType() == parquet.Types.ByteArray && lacksUpperBound(group, n) {
				name, _ := schema.FindColumnName(int(column.SchemaNode().FieldID()))
				modes[prefix+name] = "counts"
			}
		}
	}
	return modes
}

func lacksUpperBound(group *metadata.RowGroupMetaData, column int) bool {
	chunk, err := group.ColumnChunk(column)
	if err != nil {
		return true
	}
	stats, err := chunk.Statistics()
	if err != nil || stats == nil {
		return true
	}
	return stats.NumValues() > 0 && (!stats.HasMinMax() || len(stats.EncodeMax()) == 0)
}
