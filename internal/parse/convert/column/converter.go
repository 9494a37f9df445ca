package column

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

// Converter converts the cells of one column, block after block, and holds them until Reset.
// Its decision changes only where a value widens the type or chooses among its Readers.
type Converter struct {
	decided Decision // without Fields, which the members have
	rules   *Rules
	rows    Buffers

	shortcuts
	temporal
	nested

	arrowType arrow.DataType
	typedAt   int // the value of Rules.Changes when arrowType was made

	// Markers counts the usual markers that were read as null.
	Markers int64
	// HasRescued says that a value with digits has been a misfit.
	HasRescued bool
	// Turn is the value, if any, that made integers text or gave plain numbers a currency.
	Turn string
	// Doubts are what a Trial has let pass.
	Doubts Doubts
	// words are the first few different ones that did not fit.
	words []string
	// Misfits are the cells of the last Append that were left null. Row is a position in that call.
	Misfits []rescue.Misfit
	// misfitBytes is about what those take, and misfitRoom the most that they have.
	misfitBytes int
	misfitRoom  allowance.Gauge
}

// Doubts are values that a column takes only on other evidence.
type Doubts struct{ Parentheses, TwoCenturies bool }

// shortcuts is what a converter has learnt to go faster. None of it changes a result.
type shortcuts struct {
	numbers simd.Numbers
	// padded cells have blanks around them, which are cut before the fast loops run.
	padded bool
	// longTexts says that the last cells averaged over 12 bytes.
	longTexts bool
	// knownNull is a null number as it was written, and knownNullCounts is 1 if that is a usual marker.
	knownNull       string
	knownNullCounts int64
}

// ColumnBytes is about what a column takes beside its rows: here, and in the schemas, arrays and messages made of it.
const ColumnBytes = 3 << 10

// New returns an empty converter.
func New(d Decision, rules *Rules) *Converter {
	rules.Memory.Take(allowance.Columns, ColumnBytes)
	c := &Converter{rules: rules, rows: Buffers{rules: rules}, misfitRoom: rules.Memory.Gauge(allowance.Rows)}
	c.zone = rules.Zone
	c.Become(d)
	return c
}

// Become drops the converter's rows and gives it another decision. It keeps its memory.
func (c *Converter) Become(d Decision) {
	c.nested = nested{}
	for _, member := range d.Fields {
		c.members = append(c.members, New(c.rules.Known(member), c.rules))
	}
	c.decided = d
	c.decided.Fields = nil
	c.Markers, c.Doubts, c.words = 0, Doubts{}, nil
	c.HasRescued, c.Turn = false, ""
	c.knownNull = ""
	c.changed()
	c.Reset()
}

// changed drops what was worked out from the decision.
func (c *Converter) changed() {
	c.rules.Changes++
	c.rows.kind = c.decided.Type.Kind
	c.arrowType = nil
	c.times, c.formats = nil, nil
}

// Decision is how the column is read now. Its Field lacks the members.
func (c *Converter) Decision() Decision { return c.decided }

// Revise replaces the decision with one of the same type, and keeps the rows.
func (c *Converter) Revise(d Decision) {
	c.decided = d
	c.decided.Fields = nil
	c.changed()
}

// Type is the column's type as it is now.
func (c *Converter) Type() schema.Type { return c.decided.Type }

// Undecided reports whether the column is text only until a later value gives it a type.
func (c *Converter) Undecided() bool { return c.decided.Open && c.decided.Type.Kind == schema.String }

// Field describes the column as it is now.
func (c *Converter) Field() schema.Field {
	field := c.decided.Field
	if c.members != nil {
		field.Fields = make(schema.Schema, len(c.members))
	}
	for i, member := range c.members {
		field.Fields[i] = member.Field()
	}
	return field
}

// Spelling is how the column's values are written, if that is decided.
func (c *Converter) Spelling() (schema.Spelling, bool) {
	if len(c.decided.Readers) != 1 {
		return schema.Spelling{}, false
	}
	return c.decided.Readers[0], true
}

// Append converts cells.
func (c *Converter) Append(src *cells.Column) {
	c.Misfits, c.misfitBytes = c.Misfits[:0], 0
	if src.Len == 0 {
		return
	}
	base := c.rows.extend(src.Len)
	switch t := c.decided.Type; {
	case t.Kind == schema.String:
		c.appendTexts(src, base)
	case t.IsNested():
		c.appendNested(src, base)
	case t.IsNumber():
		c.appendNumbers(src, base)
	case t.Kind == schema.Bool:
		c.appendBools(src, base)
	default:
		c.appendTimes(src, base)
	}
}

// typedValue returns a cell that a fast loop has left, unless it is null. It leaves the row null.
func (c *Converter) typedValue(src *cells.Column, i, base int) (text []byte, quoted, ok bool) {
	c.rows.setNull(base + i)
	text, quoted, null := c.rules.Value(src, i)
	if null {
		return nil, false, false
	}
	if value.IsMarker(text) && !IsError(src, i) {
		c.Markers++
		return nil, false, false
	}
	return text, quoted, true
}

func (c *Converter) mayWiden(to schema.Type) bool {
	return !c.decided.Fixed && c.decided.WidensTo(to, c.zone != nil)
}

// markNarrow records a value that the wider type would change.
func (c *Converter) markNarrow() {
	if !c.decided.Narrow {
		c.decided.Narrow = true
		c.changed()
	}
}

// bareQuote is the quote that numbers and booleans may have: none where quotes mean text.
func bareQuote(src *cells.Column) byte {
	if src.Typed {
		return 0
	}
	return src.Quote
}

// unpadded returns the cells without the blanks around them. It is valid until the next call.
func (c *Converter) unpadded(src *cells.Column) *cells.Column {
	if !c.padded {
		return src
	}
	bounds := slices.Grow(c.rules.bounds[:0], 2*src.Len)[:2*src.Len]
	for i := range src.Len {
		start, end := src.Bounds[i*src.Stride]+1, src.Bounds[i*src.Stride+1]
		first, last := start, end
		for first < last && cells.IsBlank(src.Data[first]) {
			first++
		}
		for first < last && cells.IsBlank(src.Data[last-1]) {
			last--
		}
		if first != start && src.Data[first] == src.Quote {
			first = start // that quote is text
		}
		bounds[2*i], bounds[2*i+1] = first-1, last
	}
	c.rules.bounds = bounds
	return &cells.Column{Data: src.Data, Bounds: bounds, Stride: 2, Len: src.Len, Syntax: src.Syntax}
}

// findsPadding reports whether cell i is the column's first with blanks around it.
func (c *Converter) findsPadding(src *cells.Column, i int) bool {
	if c.padded {
		return false
	}
	raw := src.Raw(i)
	c.padded = len(cells.Trim(raw)) != len(raw)
	return c.padded
}
