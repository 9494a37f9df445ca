package conform

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
	"arrowfeed/internal/schema/rescue"
)

// convertValues writes values out as text, and has the parser's converter read them in the new type.
func convertValues(a arrow.Array, to schema.Field) (arrow.ArrayData, []rescue.Misfit, error) {
	if ints, ok := a.(*array.Int64); ok && to.Type.Kind == schema.Float {
		if data, exact := widenInts(ints); exact {
			return data, nil, nil
		}
	}
	rules, err := column.NewRules(nil, to.Zone())
	if err != nil {
		return nil, nil, err
	}
	rules.CommaLikely = true
	converter := column.New(decisionFor(a.DataType(), to, rules), rules)
	converter.Append(cellsOf(a))
	return converter.Data(), converter.Misfits, nil
}

func decisionFor(from arrow.DataType, to schema.Field, rules *column.Rules) column.Decision {
	d := column.Decision{Field: to, Fixed: true, Stored: true, Lenient: to.Declared}
	switch from.ID() {
	case arrow.INT64, arrow.FLOAT64, arrow.DECIMAL128:
		if to.Type.IsNumber() {
			d.Readers = []schema.Spelling{{Decimal: "."}}
			d.Sign = "" // celltext writes none
			return d
		}
	case arrow.DATE32, arrow.TIME64, arrow.TIMESTAMP:
		to.Spellings = nil // celltext writes the plain ones
	}
	d.Readers = rules.KnownSpellings(to)
	// Text is read by the spelling that decided its column, so that one which a later file adds changes nothing.
	d.Choice = column.ByOrder
	if len(to.Spellings) == 0 {
		d.Choice = column.ByAgreement
	}
	return d
}

func cellsOf(a arrow.Array) *cells.Column {
	var written cells.Builder
	var scratch []byte
	written.Reset()
	text := celltext.Text(a)
	for row := range a.Len() {
		if a.IsValid(row) {
			scratch = text(scratch[:0], row)
			written.WriteQuoted(scratch)
		}
		written.End()
	}
	return new(written.Column(cells.Syntax{Quote: '"'}))
}

// widenInts is a shortcut for the commonest change of type.
func widenInts(ints *array.Int64) (_ arrow.ArrayData, exact bool) {
	own := ints.Data()
	floats := make([]float64, own.Offset()+own.Len())
	for i, v := range ints.Int64Values() {
		if !value.ExactFloat(v) {
			return nil, false
		}
		floats[own.Offset()+i] = float64(v)
	}
	parts := []*memory.Buffer{own.Buffers()[0], memory.NewBufferBytes(arrow.GetBytes(floats))}
	return array.NewData(arrow.PrimitiveTypes.Float64, own.Len(), parts, nil, ints.NullN(), own.Offset()), true
}
