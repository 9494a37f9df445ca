// Package conform brings a batch to a schema that has grown since it was made.
package conform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
	"arrowfeed/internal/schema/rescue"
)

// Record returns the batch under another schema. Columns match by name, absent
// ones are null, and values change type by the parser's own rules. Whatever
// does not fit goes to _rescued. The result may share the batch's memory, or be the batch.
func Record(batch arrow.Record, to schema.Schema) (arrow.Record, error) {
	target := to.Arrow()
	if target.Equal(batch.Schema()) {
		return batch, nil
	}
	last := int(batch.NumCols()) - 1
	if last < 0 || batch.ColumnName(last) != schema.Rescued || batch.Column(last).DataType().ID() != arrow.STRING {
		return nil, fmt.Errorf("the batch does not end with the column %s, so arrowfeed did not write it", schema.Rescued)
	}
	rows := int(batch.NumRows())
	data, misfits, err := members(batch.Schema().Fields()[:last], batch.Columns()[:last], rows, to)
	if err != nil {
		return nil, err
	}
	data = append(data, WithMisfits(batch.Column(last).(*array.String), misfits))
	return array.NewRecord(target, arraysOf(data), int64(rows)), nil
}

func arraysOf(data []arrow.ArrayData) []arrow.Array {
	arrays := make([]arrow.Array, len(data))
	for i := range data {
		arrays[i] = array.MakeFromData(data[i])
	}
	return arrays
}

func members(fields []arrow.Field, arrays []arrow.Array, rows int, to schema.Schema) (data []arrow.ArrayData, misfits []rescue.Misfit, err error) {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	data = make([]arrow.ArrayData, len(to))
	for i, place := range to.Match(names) {
		if place < 0 {
			misfits = append(misfits, allMisfit(arrays[i], names[i], "is not a column of the feed")...)
			continue
		}
		var more []rescue.Misfit
		data[place], more, err = convert(arrays[i], to[place])
		if err != nil {
			return nil, nil, err
		}
		misfits = append(misfits, more...)
	}
	fillWithNulls(data, to, rows)
	return data, misfits, nil
}

// fillWithNulls has the absent columns of one type share their memory, since a narrow file can lack thousands.
func fillWithNulls(data []arrow.ArrayData, columns schema.Schema, rows int) {
	nulls := map[schema.Type]arrow.ArrayData{}
	for i := range data {
		if data[i] != nil {
			continue
		}
		t := columns[i].Type
		if nulls[t] == nil || t.IsNested() {
			nulls[t] = array.MakeArrayOfNull(memory.DefaultAllocator, columns[i].Arrow().Type, rows).Data()
		}
		data[i] = nulls[t]
	}
}

func allMisfit(a arrow.Array, name, reason string) (misfits []rescue.Misfit) {
	text := celltext.Text(a)
	for row := range a.Len() {
		if a.IsValid(row) {
			misfits = append(misfits, rescue.Misfit{Row: row, Column: name, Text: string(text(nil, row)), Reason: reason})
		}
	}
	return misfits
}

func convert(a arrow.Array, to schema.Field) (arrow.ArrayData, []rescue.Misfit, error) {
	target := to.Arrow().Type
	switch {
	case arrow.TypeEqual(a.DataType(), target, arrow.CheckMetadata()):
		return a.Data(), nil, nil
	case !to.Type.IsNested():
		return convertValues(a, to)
	case a.DataType().ID() != target.ID():
		data, misfits := convertKind(a, to)
		return data, misfits, nil
	}
	inside := convertMembers
	if to.Type.Kind == schema.List {
		inside = convertElements
	}
	children, misfits, err := inside(a, to.Fields)
	if err != nil {
		return nil, nil, err
	}
	for i := range misfits {
		misfits[i].Under(to.Name)
	}
	own := a.Data()
	return array.NewData(target, own.Len(), own.Buffers(), children, a.NullN(), own.Offset()), misfits, nil
}

func convertElements(a arrow.Array, to schema.Schema) ([]arrow.ArrayData, []rescue.Misfit, error) {
	list := a.(*array.List)
	elements, misfits, err := convert(list.ListValues(), to[0])
	offsets := list.Offsets()[list.Offset():][:list.Len()+1]
	return []arrow.ArrayData{elements}, rescue.InLists(misfits, offsets), err
}

// convertMembers converts a struct's children whole, since the parent's offset applies to them.
func convertMembers(a arrow.Array, to schema.Schema) ([]arrow.ArrayData, []rescue.Misfit, error) {
	own := a.Data()
	fields := a.DataType().(*arrow.StructType).Fields()
	children, misfits, err := members(fields, arraysOf(own.Children()), own.Offset()+own.Len(), to)
	for i := range misfits {
		misfits[i].Row -= own.Offset()
	}
	outside := func(m rescue.Misfit) bool { return m.Row < 0 || m.Row >= own.Len() }
	return children, slices.DeleteFunc(misfits, outside), err
}

// WithMisfits adds to the entries of a _rescued column.
func WithMisfits(stored *array.String, misfits []rescue.Misfit) arrow.ArrayData {
	if len(misfits) == 0 {
		return stored.Data()
	}
	slices.SortStableFunc(misfits, func(a, b rescue.Misfit) int { return cmp.Compare(a.Row, b.Row) })
	var rescued rescue.Column
	for row := range stored.Len() {
		var entry rescue.Entry
		if stored.IsValid(row) {
			entry = rescue.Parse(stored.Value(row))
		}
		for ; len(misfits) > 0 && misfits[0].Row == row; misfits = misfits[1:] {
			entry.Misfits = append(entry.Misfits, misfits[0])
		}
		if stored.IsValid(row) || entry.Misfits != nil {
			rescued.Set(row, &entry)
		}
	}
	return rescued.Data(stored.Len())
}
