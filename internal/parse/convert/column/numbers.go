package column

import (
	"bytes"
	"math"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

const int64Digits = 19

var floatType = schema.Type{Kind: schema.Float}

func (c *Converter) appendNumbers(src *cells.Column, base int) {
	for from := 0; from < src.Len; {
		c.convertPlainNumbers(src, from, base)
		from = c.convertLeftNumbers(src, from, base)
	}
	if kind := c.decided.Type.Kind; kind != schema.Decimal {
		values, state := c.rows.from(base)
		c.rules.missing.clear(kind, values, state)
	}
}

// convertPlainNumbers runs the fast loop, which leaves whatever is doubtful.
func (c *Converter) convertPlainNumbers(src *cells.Column, from, base int) {
	values, state := c.rows.from(base)
	switch kind := c.decided.Type.Kind; {
	case kind == schema.Int && c.decided.Narrow:
		c.numbers.Ints(c.unpadded(src), from, bareQuote(src), math.MaxInt64, values, state)
	case kind == schema.Int:
		c.numbers.Ints(c.unpadded(src), from, bareQuote(src), 1<<53, values, state)
	case kind == schema.Float && src.Typed:
		c.numbers.Floats(src, from, 0, '.', values, state)
	case kind == schema.Float && len(c.decided.Readers) == 1:
		c.numbers.Floats(c.unpadded(src), from, src.Quote, c.decided.Readers[0].Decimal[0], values, state)
	default:
		for i := from; i < src.Len; i++ {
			state[i] = simd.Left
		}
	}
}

// convertLeftNumbers converts what the fast loop has left. It stops when a
// cell changes which fast loop applies, and returns where that must go on.
func (c *Converter) convertLeftNumbers(src *cells.Column, from, base int) int {
	state := c.rows.state[base:]
	kind, narrow := c.decided.Type.Kind, c.decided.Narrow
	for i := nextLeft(state, from); i < src.Len; i = nextLeft(state, i+1) {
		if c.findsPadding(src, i) {
			return i
		}
		if c.knownNull != "" && string(src.Raw(i)) == c.knownNull {
			c.Markers += c.knownNullCounts
			c.rows.setNull(base + i)
			continue
		}
		c.convertNumber(src, i, base)
		if c.decided.Type.Kind != kind || c.decided.Narrow != narrow {
			return i + 1
		}
	}
	return src.Len
}

func (c *Converter) convertNumber(src *cells.Column, i, base int) {
	markers := c.Markers
	text, quoted, ok := c.typedValue(src, i, base)
	if !ok {
		if c.knownNull == "" { // a dead sensor repeats it
			c.knownNull = string(src.Raw(i))
			c.knownNullCounts = c.Markers - markers
		}
		return
	}
	row := base + i
	if infinite, ok := value.Infinity(text); ok && c.storeFloat(row, infinite) {
		return
	}
	n := &c.rules.number
	readings := c.readNumber(text, src.Typed && !quoted)
	if readings > 1 {
		c.misfit(i, text, "has two readings; set `decimal`")
		return
	}
	isNumber := readings == 1 && !c.isText(src, quoted) && (c.decided.Lenient || !n.Identifier)
	if !isNumber || !c.storeNumber(row, n) {
		c.wrongType(i, text)
	}
}

// AsNumber reads one cell in the column's spelling. It returns nil unless that has exactly one reading.
func (c *Converter) AsNumber(text []byte, quoted, typed bool) *value.Number {
	if c.readNumber(text, typed && !quoted) != 1 {
		return nil
	}
	return &c.rules.number
}

// readNumber parses text into the rules' number, and counts its different readings.
func (c *Converter) readNumber(text []byte, plainOnly bool) int {
	spellings := c.decided.Readers
	if plainOnly {
		spellings = plainSpellings[:1]
	}
	if len(spellings) != 1 {
		return c.readInAnySpelling(text)
	}
	if c.rules.number.Parse(text, &spellings[0]) {
		return 1
	}
	return 0
}

func (c *Converter) readInAnySpelling(text []byte) int {
	n := &c.rules.number
	var plain []byte
	var readers []schema.Spelling
	for _, spelling := range c.decided.Readers {
		if !n.Parse(text, &spelling) {
			continue
		}
		if readers != nil && !bytes.Equal(plain, n.Plain) {
			return 2
		}
		plain = bytes.Clone(n.Plain)
		readers = append(readers, spelling)
	}
	if len(readers) == 1 && !c.decided.KeepsReaders {
		c.decided.Readers = readers
	}
	if readers == nil || !n.Parse(text, &readers[0]) {
		return 0
	}
	return 1
}

func (c *Converter) storeNumber(row int, n *value.Number) bool {
	switch c.decided.Type.Kind {
	case schema.Decimal:
		return c.storeDecimal(row, n)
	case schema.Int:
		if i, ok := c.integer(n); ok {
			c.storeInt(row, i)
			return true
		}
		if n.Integer {
			return false
		}
	}
	f, ok := n.Float()
	return ok && c.storeFloat(row, f)
}

func (c *Converter) storeDecimal(row int, n *value.Number) bool {
	d, ok := n.Decimal(c.decided.Type)
	if ok {
		c.rows.values[2*row], c.rows.values[2*row+1] = int64(d.LowBits()), d.HighBits()
		c.rows.state[row] = simd.Valid
	}
	return ok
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
	d, ok := n.Decimal(schema.Type{Precision: int64Digits})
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
