package column

import (
	"math"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

func (c *Converter) appendNumbers(src *cells.Column, base int) {
	for from := 0; from < src.Len; {
		c.convertPlainNumbers(src, from, base)
		from = c.convertLeftNumbers(src, from, base)
	}
	c.clearMissing(base)
}

func (c *Converter) clearMissing(base int) {
	if kind := c.decided.Type.Kind; kind == schema.Int || kind == schema.Float {
		values, state := c.rows.from(base)
		c.rules.missing.clear(kind, values, state)
	}
}

// convertPlainNumbers runs the fast loop, which leaves whatever is doubtful.
func (c *Converter) convertPlainNumbers(src *cells.Column, from, base int) {
	values, state := c.rows.from(base)
	view, quote := src, bareQuote(src)
	switch {
	case src.Typed:
	case c.decided.Sign != "":
		view, quote = c.unsigned(src), 0
	default:
		view = c.unpadded(src)
	}
	decimal, known := c.decimalMark(src)
	switch kind := c.decided.Type.Kind; {
	case kind == schema.Int && c.decided.Narrow:
		c.numbers.Ints(view, from, quote, math.MaxInt64, values, state)
	case kind == schema.Int:
		c.numbers.Ints(view, from, quote, 1<<53, values, state)
	case kind == schema.Float && known:
		c.numbers.Floats(view, from, quote, decimal, values, state)
	default:
		for i := from; i < src.Len; i++ {
			state[i] = simd.Left
		}
	}
	if c.decided.Sign == schema.Percent {
		leavePlain(src, from, state)
	}
}

func (c *Converter) decimalMark(src *cells.Column) (mark byte, known bool) {
	switch {
	case src.Typed:
		return '.', true
	case len(c.decided.Readers) == 1:
		return c.decided.Readers[0].Decimal[0], true
	}
	return 0, false
}

// convertLeftNumbers converts what the fast loop has left. It stops when a
// cell changes which fast loop applies, and returns where that must go on.
func (c *Converter) convertLeftNumbers(src *cells.Column, from, base int) int {
	state := c.rows.state[base:]
	changes := c.rules.Changes
	for i := nextLeft(state, from); i < src.Len; i = nextLeft(state, i+1) {
		if c.findsPadding(src, i) {
			return i
		}
		if c.knownNull != "" && string(src.Raw(i)) == c.knownNull {
			c.Markers += c.knownNullCounts
			c.rows.setNull(base + i)
			continue
		}
		if identifier := c.convertNumber(src, i, base); identifier {
			c.widenToText(src, i, base)
			break
		}
		if c.rules.Changes != changes && c.decided.Type.Kind != schema.Decimal {
			return i + 1
		}
	}
	return src.Len
}

// convertNumber converts one cell, unless it shows that the column's integers are identifiers.
func (c *Converter) convertNumber(src *cells.Column, i, base int) (identifier bool) {
	markers := c.Markers
	text, quoted, ok := c.typedValue(src, i, base)
	if !ok {
		if c.knownNull == "" { // a dead sensor repeats it
			c.knownNull = string(src.Raw(i))
			c.knownNullCounts = c.Markers - markers
		}
		return false
	}
	row := base + i
	if infinite, ok := value.Infinity(text); ok && c.storeFloat(row, infinite) {
		return false
	}
	n := &c.rules.number
	isNumber := src.Typed && !quoted // says the format
	readings, sign := c.readAmount(text, isNumber)
	if readings > 1 {
		c.misfit(i, text, twoMarks)
		return false
	}
	if readings == 1 && sign == "" && c.isIdentifier(n) {
		c.Turn = string(text)
		return true
	}
	var reason string
	switch {
	case readings == 0, c.isText(src, quoted), n.Identifier && !c.decided.Lenient:
		reason = c.doesNotFit()
	case c.decided.Type.Kind == schema.Int && n.BareExponent() && !isNumber && !c.decided.Lenient:
		reason = BareExponent
	default:
		reason = c.storeNumber(row, n)
	}
	if reason != "" {
		c.misfit(i, text, reason)
	}
	if sign != c.decided.Sign && sign != "" && c.rows.state[row] == simd.Valid {
		c.decided.Sign = sign
		c.Turn = string(text)
		c.changed()
	}
	return false
}

// isIdentifier reports whether an integer has a leading zero or is past int64, in a column that can become text for it.
func (c *Converter) isIdentifier(n *value.Number) bool {
	if !n.Integer || c.decided.Lenient || !c.mayWiden(textType) {
		return false
	}
	_, fits := n.Int()
	return n.Identifier || !fits
}
