package column

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

// Column converts the cells of one column, block after block, and holds them until Reset.
type Column struct {
	field schema.Field // without Fields, which the members have
	rules *Rules
	// A declared type takes numbers that look like identifiers, and stays as it is unless it widens.
	declared, widens bool
	// A value is taken if every spelling that reads it agrees.
	spellings []schema.Spelling
	// undecided lets the first value that only one spelling reads choose it.
	undecided bool
	// quotedOnly text, in a typed format, does not take numbers or objects.
	quotedOnly bool
	// padded cells have blanks around them, which are cut before the fast loops run.
	padded bool

	numbers simd.Numbers
	// longTexts says that the last cells averaged over 12 bytes.
	longTexts bool

	survey
	temporal
	nested
	buffers
	arrowType arrow.DataType
	markers   int64 // usual markers read as null
	// knownNull is a null number as it was written, and knownNullCounts is 1 if that is such a marker.
	knownNull       string
	knownNullCounts int64

	// Misfits are the cells of the last Append that were left null. Row is a position in that call.
	Misfits []rescue.Misfit
}

// New returns an empty column of a known type, which reads values in the field's own spellings.
func New(field schema.Field, rules *Rules) *Column {
	c := &Column{rules: rules}
	c.become(field, knownSpellings(field, rules))
	return c
}

// Fix stops the column from widening, without relaxing what it takes.
func (c *Column) Fix() { c.field.Narrow, c.undecided, c.frozen = true, false, true }

// become gives an empty column a type.
func (c *Column) become(field schema.Field, spellings []schema.Spelling) {
	c.members, c.bound = nil, nil
	for _, member := range field.Fields {
		c.members = append(c.members, New(member, c.rules))
	}
	c.field, c.spellings, c.undecided = field, spellings, field.Type.IsNumber() && len(spellings) > 1
	c.field.Fields = nil
	c.changed()
	c.Reset()
}

func (c *Column) changed() {
	c.rules.Changes++
	c.arrowType, c.times, c.formats = nil, nil, nil
}

// Field describes the column as it is now.
func (c *Column) Field() schema.Field {
	field := c.field
	if c.members != nil {
		field.Fields = make(schema.Schema, len(c.members))
	}
	for i, member := range c.members {
		field.Fields[i] = member.Field()
	}
	return field
}

// Spelling is how the column's values are written, if that is decided.
func (c *Column) Spelling() (schema.Spelling, bool) {
	if len(c.spellings) != 1 {
		return schema.Spelling{}, false
	}
	return c.spellings[0], true
}

// Append converts cells. It fails only when a new member cannot be read at all.
func (c *Column) Append(src *cells.Column) error {
	c.Misfits = c.Misfits[:0]
	if src.Len == 0 {
		return nil
	}
	base := c.extend(src.Len)
	switch kind := c.field.Type.Kind; {
	case kind == schema.String:
		c.appendTexts(src, base)
	case c.field.Type.IsNested():
		return c.appendNested(src, base)
	case c.field.Type.IsNumber():
		c.appendNumbers(src, base)
	case kind == schema.Bool:
		c.appendBools(src, base)
	default:
		c.appendTimes(src, base)
	}
	return nil
}

// typedValue returns a cell that a fast loop has left, unless it is null.
func (c *Column) typedValue(src *cells.Column, i, base int) (text []byte, quoted, ok bool) {
	text, quoted, null := c.rules.Value(src, i)
	if !null && value.IsMarker(text) && (!src.Errors || quoted || text[0] != '#') {
		c.markers, null = c.markers+1, true
	}
	c.setNull(base + i)
	return text, quoted, !null
}

func (c *Column) misfit(i int, text []byte, reason string) {
	c.Misfits = append(c.Misfits, rescue.Misfit{Row: i, Column: c.field.Name, Text: string(text), Reason: reason})
}

func (c *Column) wrongType(i int, text []byte) { c.misfit(i, text, "does not fit "+c.typeName()) }

func (c *Column) typeName() string {
	if c.field.Type.IsTemporal() && len(c.spellings) == 1 {
		return c.field.Type.String() + " written as " + c.spellings[0].Format
	}
	return c.field.Type.String()
}

// bareQuote is the quote that numbers and booleans may have: none where quotes mean text.
func bareQuote(src *cells.Column) byte {
	if src.Typed {
		return 0
	}
	return src.Quote
}

func (c *Column) appendBools(src *cells.Column, base int) {
	state := c.state[base:]
	simd.Bools(src, 0, bareQuote(src), c.values[base:], state)
	for i := c.rules.missing.nextSuspect(src, 0); i < src.Len; i = c.rules.missing.nextSuspect(src, i+1) {
		state[i] = simd.Left
	}
	for i := nextLeft(state, 0); i < src.Len; i = nextLeft(state, i+1) {
		text, quoted, ok := c.typedValue(src, i, base)
		if !ok {
			continue
		}
		truth, ok := value.Bool(text)
		if !ok || quoted && src.Typed && !c.declared {
			c.wrongType(i, text)
		} else if state[i] = simd.Valid; truth {
			c.values[base+i] = 1
		}
	}
}

// unpadded returns the cells without the blanks around them. It is valid until the next call.
func (c *Column) unpadded(src *cells.Column) *cells.Column {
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
func (c *Column) findsPadding(src *cells.Column, i int) bool {
	if c.padded {
		return false
	}
	raw := src.Raw(i)
	c.padded = len(cells.Trim(raw)) != len(raw)
	return c.padded
}
