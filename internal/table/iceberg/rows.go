package iceberg

import (
	"bytes"
	"slices"

	arrow18 "github.com/apache/arrow-go/v18/arrow"
	array18 "github.com/apache/arrow-go/v18/arrow/array"
	memory18 "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/internal/schema/conform"
	"arrowfeed/internal/table"
)

// The library has Arrow v18, and feeds have v17. Both lay arrays out alike, so values pass between them without a copy.

// record returns a batch as a data file holds it.
func (l *layout) record(batch table.Batch) (arrow18.RecordBatch, error) {
	count := int(batch.Rows.NumRows())
	var added []arrow18.Array
	for _, field := range l.arrow.Fields()[l.firstAdded():] {
		added = append(added, array18.MakeArrayOfNull(memory18.DefaultAllocator, field.Type, count))
	}
	return l.join(keys(batch, count), batch.Rows, added)
}

// firstAdded is the place of the first column that users have added.
func (l *layout) firstAdded() int { return keyColumns + len(l.columns) + 1 }

func keys(batch table.Batch, count int) []arrow18.Array {
	offsets, rows := make([]int32, count+1), make([]int64, count)
	for i := range count {
		offsets[i+1] = int32((i + 1) * len(batch.Source))
		rows[i] = batch.FirstRow + int64(i)
	}
	column := func(t arrow18.DataType, parts ...[]byte) arrow18.Array {
		buffers := []*memory18.Buffer{nil}
		for _, part := range parts {
			buffers = append(buffers, memory18.NewBufferBytes(part))
		}
		return array18.MakeFromData(array18.NewData(t, count, buffers, nil, 0, 0))
	}
	return []arrow18.Array{
		column(arrow18.BinaryTypes.String, arrow18.GetBytes(offsets), bytes.Repeat([]byte(batch.Source), count)),
		column(arrow18.PrimitiveTypes.Int64, arrow18.GetBytes(slices.Repeat([]int64{int64(batch.Generation)}, count))),
		column(arrow18.PrimitiveTypes.Int64, arrow18.GetBytes(rows)),
	}
}

func (l *layout) join(keys []arrow18.Array, rows arrow.Record, added []arrow18.Array) (_ arrow18.RecordBatch, err error) {
	if !l.storable.Equal(l.exact) {
		if rows, err = conform.Record(rows, l.storable); err != nil {
			return nil, err
		}
	}
	columns := slices.Clone(keys)
	for _, column := range withoutNanos(rows) {
		columns = append(columns, array18.MakeFromData(to18(column.Data(), l.arrow.Field(len(columns)).Type)))
	}
	return array18.NewRecordBatch(l.arrow, append(columns, added...), rows.NumRows()), nil
}

// convert brings the rows of a data file from an older layout.
func (l *layout) convert(stored arrow18.RecordBatch, old *layout) (arrow18.RecordBatch, error) {
	var columns []arrow.Array
	for i, field := range old.held.Fields() {
		columns = append(columns, array.MakeFromData(to17(stored.Column(keyColumns+i).Data(), field.Type)))
	}
	rows, err := conform.Record(withNanos(columns, old.storable), old.exact)
	if err == nil {
		rows, err = conform.Record(rows, l.columns)
	}
	if err != nil {
		return nil, err
	}
	return l.join(stored.Columns()[:keyColumns], rows, stored.Columns()[old.firstAdded():])
}

func to18(data arrow.ArrayData, t arrow18.DataType) arrow18.ArrayData {
	buffers := make([]*memory18.Buffer, len(data.Buffers()))
	for i, buffer := range data.Buffers() {
		if buffer != nil && (i > 0 || buffer.Len() > 0) { // an empty bitmap is none
			buffers[i] = memory18.NewBufferBytes(buffer.Bytes())
		}
	}
	var children []arrow18.ArrayData
	for i, child := range data.Children() {
		children = append(children, to18(child, t.(arrow18.NestedType).Fields()[i].Type))
	}
	return array18.NewData(t, data.Len(), buffers, children, data.NullN(), data.Offset())
}

func to17(data arrow18.ArrayData, t arrow.DataType) arrow.ArrayData {
	buffers := make([]*memory.Buffer, len(data.Buffers()))
	for i, buffer := range data.Buffers() {
		if buffer != nil && (i > 0 || buffer.Len() > 0) {
			buffers[i] = memory.NewBufferBytes(buffer.Bytes())
		}
	}
	var children []arrow.ArrayData
	for i, child := range data.Children() {
		children = append(children, to17(child, t.(arrow.NestedType).Fields()[i].Type))
	}
	return array.NewData(t, data.Len(), buffers, children, data.NullN(), data.Offset())
}

// relabel gives rows the layout's very schema, from which the library's may differ in metadata.
func (l *layout) relabel(rows arrow18.RecordBatch) arrow18.RecordBatch {
	return array18.NewRecordBatch(l.arrow, rows.Columns(), rows.NumRows())
}
