// Package conform brings a batch to a schema that has grown since it was made.
package conform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/settings"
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
	arrays := make([]arrow.Array, 0, len(data)+1)
	for _, d := range append(data, withMisfits(batch.Column(last).(*array.String), misfits)) {
		arrays = append(arrays, array.MakeFromData(d))
	}
	return array.NewRecord(target, arrays, int64(rows)), nil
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
		if data[place], more, err = convert(arrays[i], to[place]); err != nil {
			return nil, nil, err
		}
		misfits = append(misfits, more...)
	}
	for i := range data {
		if data[i] == nil {
			data[i] = nulls(to[i], rows)
		}
	}
	return data, misfits, nil
}

func nulls(field schema.Field, rows int) arrow.ArrayData {
	c := column.New(field, &column.Rules{})
	c.AppendNulls(rows)
	return c.Data()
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
	case a.DataType().ID() == target.ID() && to.Type.IsNested():
		return convertNested(a, to, target)
	case to.Type.IsNested():
		return nulls(to, a.Len()), allMisfit(a, to.Name, "does not fit "+to.Type.String()), nil
	}
	if ints, ok := a.(*array.Int64); ok && to.Type.Kind == schema.Float {
		if data, exact := widenInts(ints); exact {
			return data, nil, nil
		}
	}
	rules, err := column.NewRules(settings.Parser{Timezone: to.Zone(), Trim: new(false)})
	if err != nil {
		return nil, nil, err
	}
	if rules.CommaLikely = true; a.DataType().ID() != arrow.STRING {
		// Typed values are written out below in the plain spellings.
		to.Spellings, rules.CommaLikely = nil, false
	}
	var written cells.Builder
	var scratch []byte
	written.Reset()
	for row, text := 0, celltext.Text(a); row < a.Len(); row++ {
		if a.IsValid(row) {
			scratch = text(scratch[:0], row)
			written.WriteQuoted(scratch)
		}
		written.End()
	}
	c := column.New(to, rules)
	c.Fix()
	src := written.Column(cells.Syntax{Quote: '"'})
	err = c.Append(&src)
	return c.Data(), c.Misfits, err
}

// widenInts is a shortcut for the commonest change of type.
func widenInts(ints *array.Int64) (_ arrow.ArrayData, exact bool) {
	own := ints.Data()
	floats := make([]float64, own.Offset()+own.Len())
	for i, v := range ints.Int64Values() {
		if floats[own.Offset()+i] = float64(v); !value.ExactFloat(v) {
			return nil, false
		}
	}
	parts := []*memory.Buffer{own.Buffers()[0], memory.NewBufferBytes(arrow.GetBytes(floats))}
	return array.NewData(arrow.PrimitiveTypes.Float64, own.Len(), parts, nil, ints.NullN(), own.Offset()), true
}

func convertNested(a arrow.Array, to schema.Field, target arrow.DataType) (_ arrow.ArrayData, misfits []rescue.Misfit, err error) {
	own, children := a.Data(), make([]arrow.ArrayData, 1)
	if list, ok := a.(*array.List); ok {
		var all []rescue.Misfit
		children[0], all, err = convert(list.ListValues(), to.Fields[0])
		offsets := list.Offsets()[own.Offset() : own.Offset()+own.Len()+1]
		for _, misfit := range all {
			if after, _ := slices.BinarySearch(offsets, int32(misfit.Row+1)); after > 0 && after < len(offsets) {
				misfit.Element(misfit.Row - int(offsets[after-1]))
				misfit.Row = after - 1
				misfits = append(misfits, misfit)
			}
		}
	} else {
		// The children are converted whole, since the parent's offset applies to them.
		arrays := make([]arrow.Array, len(own.Children()))
		for i, child := range own.Children() {
			arrays[i] = array.MakeFromData(child)
		}
		children, misfits, err = members(a.DataType().(*arrow.StructType).Fields(), arrays, own.Offset()+own.Len(), to.Fields)
		for i := range misfits {
			misfits[i].Row -= own.Offset()
		}
		misfits = slices.DeleteFunc(misfits, func(m rescue.Misfit) bool { return m.Row < 0 || m.Row >= own.Len() })
	}
	if err != nil {
		return nil, nil, err
	}
	for i := range misfits {
		misfits[i].Under(to.Name)
	}
	return array.NewData(target, own.Len(), own.Buffers(), children, a.NullN(), own.Offset()), misfits, nil
}

// withMisfits adds to the entries of a _rescued column.
func withMisfits(stored *array.String, misfits []rescue.Misfit) arrow.ArrayData {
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
