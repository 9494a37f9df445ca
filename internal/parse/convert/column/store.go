package column

import (
	"math"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow/decimal128"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

var (
	textType  = schema.Type{Kind: schema.String}
	floatType = schema.Type{Kind: schema.Float}
)

// storeNumber widens the column if it must and may. It returns why the number's text must be rescued, if it must.
func (c *Converter) storeNumber(row int, n *value.Number) (reason string) {
	switch c.decided.Type.Kind {
	case schema.Decimal:
		if !c.storeDecimal(row, n) {
			return c.doesNotFit()
		}
		return ""
	case schema.Int:
		if i, ok := c.integer(n); ok {
			c.storeInt(row, i)
			return ""
		}
		if n.Integer {
			return c.doesNotFit()
		}
	}
	f, exact, ok := n.Nearest()
	switch {
	case !ok || !c.storeFloat(row, f):
		return c.doesNotFit()
	case !exact:
		return TooManyDigits
	}
	return ""
}

func (c *Converter) storeInt(row int, i int64) {
	if !value.ExactFloat(i) {
		c.markNarrow()
	}
	c.rows.set(row, i)
}

// integer also takes 12.0 when the column could not widen for it.
func (c *Converter) integer(n *value.Number) (int64, bool) {
	if n.Integer || c.mayWiden(floatType) {
		return n.Int()
	}
	d, ok := n.Decimal(schema.Type{Precision: schema.Int64Digits})
	i := int64(d.LowBits())
	return i, ok && d.HighBits() == i>>63
}

func (c *Converter) storeFloat(row int, f float64) bool {
	if c.decided.Type != floatType && !c.widenToFloats(row) {
		return false
	}
	c.rows.set(row, int64(math.Float64bits(f)))
	return true
}

// widenToFloats converts the integers before a row that needs a float.
func (c *Converter) widenToFloats(rows int) bool {
	if !c.mayWiden(floatType) {
		return false
	}
	for i, v := range c.rows.values[:rows] {
		c.rows.values[i] = int64(math.Float64bits(float64(v)))
	}
	c.decided.Type = floatType
	c.decided.Prove()
	c.changed()
	return true
}

func (c *Converter) storeDecimal(row int, n *value.Number) bool {
	d, ok := n.Decimal(c.decided.Type)
	if !ok && c.widenDecimals(row, n) {
		d, ok = n.Decimal(c.decided.Type)
	}
	if ok {
		c.rows.setDecimal(row, d)
		c.rows.state[row] = simd.Valid
	}
	return ok
}

// widenDecimals rescales the rows before one that needs more digits.
func (c *Converter) widenDecimals(rows int, n *value.Number) bool {
	whole, scale, ok := n.Places()
	to, holds := c.decided.Type.Holding(whole, scale)
	if !ok || !holds || c.decided.Fixed {
		return false
	}
	more := int32(to.Scale - c.decided.Type.Scale)
	for row := 0; row < rows && more > 0; row++ {
		c.rows.setDecimal(row, c.rows.decimal(row).IncreaseScaleBy(more))
	}
	c.decided.Type = to
	c.changed()
	return true
}

func (b *Buffers) decimal(row int) decimal128.Num {
	return decimal128.New(b.values[2*row+1], uint64(b.values[2*row]))
}

func (b *Buffers) setDecimal(row int, d decimal128.Num) {
	b.values[2*row], b.values[2*row+1] = int64(d.LowBits()), d.HighBits()
}

// widenToText writes out the integers before cell i, and takes that cell and the rest as text.
func (c *Converter) widenToText(src *cells.Column, i, base int) {
	b := &c.rows
	b.state, b.values = b.state[:base+i], b.values[:base+i]
	c.clearMissing(base)
	for row, v := range b.values {
		if b.state[row] == simd.Valid {
			b.text = strconv.AppendInt(b.text, v, 10)
		}
		b.offsets = append(b.offsets, int32(len(b.text)))
	}
	b.values = b.values[:0]
	c.decided.Type = textType
	c.decided.Narrow = false
	c.decided.Identifiers = true
	c.changed()

	earlier := len(c.Misfits)
	rest := src.Slice(i, src.Len)
	c.appendTexts(&rest, b.extend(rest.Len))
	for n := earlier; n < len(c.Misfits); n++ {
		c.Misfits[n].Row += i
	}
}
