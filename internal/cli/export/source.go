package export

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/feed"
)

var sourceFields = []arrow.Field{
	{Name: "_source", Type: arrow.BinaryTypes.String, Nullable: true},
	{Name: "_generation", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
	{Name: "_row", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
}

// extend puts the source columns first, so that _rescued stays last. A file's
// own column of the same name, as in a file that was exported once, gives way with a suffix.
func (e *exporter) extend(s *arrow.Schema) *arrow.Schema {
	if !e.WithSource {
		return s
	}
	fields := s.Fields()
	for _, added := range sourceFields {
		for _, i := range s.FieldIndices(added.Name) {
			for s.HasField(fields[i].Name) {
				fields[i].Name += "_"
			}
		}
	}
	return arrow.NewSchema(slices.Concat(sourceFields, fields), nil)
}

// withSource numbers rows from 1 within their file, across the loads that it grew by.
func withSource(batch arrow.Record, extended *arrow.Schema, load *feed.Load, rowsBefore int64) arrow.Record {
	sources := array.NewStringBuilder(memory.DefaultAllocator)
	generations := array.NewInt64Builder(memory.DefaultAllocator)
	numbers := array.NewInt64Builder(memory.DefaultAllocator)
	for i := range batch.NumRows() {
		sources.Append(load.Source)
		generations.Append(int64(load.Generation))
		numbers.Append(rowsBefore + i + 1)
	}
	added := []arrow.Array{sources.NewArray(), generations.NewArray(), numbers.NewArray()}
	return array.NewRecord(extended, append(added, batch.Columns()...), batch.NumRows())
}
