package column

import (
	"bytes"
	"math"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

const int64Digits = 19

func (c *Column) appendNumbers(src *cells.Column, base int) {
	state := c.state[base:]
	for from := 0; from < src.Len; {
		c.convertPlainNumbers(src, from, base)
		// The fast loop runs again whenever a cell changes which one applies.
		kind, narrow := c.field.Type.Kind, c.field.Narrow
		for from = nextLeft(state, from); from < src.Len && !c.findsPadding(src, from); from = nextLeft(state, from) {
			if c.repeatsMarker(src, from) {
				c.values[base+from], state[from], from = 0, simd.Null, from+1
				continue
			}
			c.convertNumber(src, from, base)
			if from++; c.field.Type.Kind != kind || c.field.Narrow != narrow {
				break
			}
		}
	}
	if c.field.Type.Kind != schema.Decimal {
		c.rules.missing.clear(c.field.Type.Kind, c.values[base:], state)
	}
}

// repeatsMarker is a shortcut for a cell that is written as the column's first null was, such as a dead sensor's.
func (c *Column) repeatsMarker(src *cells.Column, i int) bool {
	if c.knownNull == "" || string(src.Raw(i)) != c.knownNull || c.field.Type.Kind == schema.Decimal {
		return false
	}
	c.markers += c.knownNullCounts
	return true
}

func (c *Column) convertPlainNumbers(src *cells.Column, from, base int) {
	state := c.state[base:]
	switch kind := c.field.Type.Kind; {
	case kind == schema.Int && c.field.Narrow:
		c.numbers.Ints(c.unpadded(src), from, bareQuote(src), math.MaxInt64, c.values[base:], state)
	case kind == schema.Int:
		c.numbers.Ints(c.unpadded(src), from, bareQuote(src), 1<<53, c.values[base:], state)
	case kind == schema.Float && src.Typed:
		c.numbers.Floats(src, from, 0, '.', c.values[base:], state)
	case kind == schema.Float && len(c.spellings) == 1:
		c.numbers.Floats(c.unpadded(src), from, src.Quote, c.spellings[0].Decimal[0], c.values[base:], state)
	default:
		for i := from; i < src.Len; i++ {
			state[i] = simd.Left
		}
	}
}

func (c *Column) convertNumber(src *cells.Column, i, base int) {
	before := c.markers
	text, quoted, ok := c.typedValue(src, i, base)
	if !ok {
		if c.knownNull == "" {
			c.knownNull, c.knownNullCounts = string(src.Raw(i)), c.markers-before
		}
		return
	}
	n, row := &c.rules.number, base+i
	readings := c.readNumber(text, src.Typed && !quoted)
	switch infinite, isInfinite := value.Infinity(text); {
	case isInfinite && c.storeFloat(row, infinite):
	case readings > 1:
		c.misfit(i, text, "has two readings; set `decimal`")
	case readings == 0, !c.declared && (n.Identifier || quoted && src.Typed), !c.storeNumber(row, n):
		c.wrongType(i, text)
	}
}

// AsNumber reads one cell in the column's spelling. It returns nil unless that has exactly one reading.
func (c *Column) AsNumber(text []byte, quoted, typed bool) *value.Number {
	if c.readNumber(text, typed && !quoted) != 1 {
		return nil
	}
	return &c.rules.number
}

// readNumber parses text into the rules' number, and counts its different readings.
func (c *Column) readNumber(text []byte, plainOnly bool) int {
	n, spellings := &c.rules.number, c.spellings
	if plainOnly {
		spellings = plainSpellings[:1]
	}
	if len(spellings) == 1 {
		if n.Parse(text, &spellings[0]) {
			return 1
		}
		return 0
	}
	var plain []byte
	var readers []schema.Spelling
	for _, spelling := range spellings {
		if !n.Parse(text, &spelling) {
			continue
		}
		if readers != nil && !bytes.Equal(plain, n.Plain) {
			return 2
		}
		plain, readers = bytes.Clone(n.Plain), append(readers, spelling)
	}
	if len(readers) == 1 && c.undecided {
		c.spellings, c.undecided = readers, false
	}
	if readers == nil || !n.Parse(text, &readers[0]) {
		return 0
	}
	return 1
}

func (c *Column) storeNumber(row int, n *value.Number) bool {
	switch c.field.Type.Kind {
	case schema.Decimal:
		d, ok := n.Decimal(c.field.Type)
		if ok {
			c.values[2*row], c.values[2*row+1], c.state[row] = int64(d.LowBits()), d.HighBits(), simd.Valid
		}
		return ok
	case schema.Int:
		if i, ok := c.integer(n); ok {
			if !c.field.Narrow && !value.ExactFloat(i) {
				c.field.Narrow = true
				c.changed()
			}
			c.values[row], c.state[row] = i, simd.Valid
			return true
		} else if n.Integer {
			return false
		}
	}
	f, ok := n.Float()
	return ok && c.storeFloat(row, f)
}

// integer also takes 12.0 when the column could not widen for it.
func (c *Column) integer(n *value.Number) (int64, bool) {
	if n.Integer || c.mayWiden(schema.Type{Kind: schema.Float}) {
		return n.Int()
	}
	d, ok := n.Decimal(schema.Type{Precision: int64Digits})
	i := int64(d.LowBits())
	return i, ok && d.HighBits() == i>>63
}

func (c *Column) mayWiden(to schema.Type) bool {
	return (!c.declared || c.widens) && !c.frozen && c.field.WidensTo(to, c.rules.Zone != nil)
}

func (c *Column) storeFloat(row int, f float64) bool {
	if float := (schema.Type{Kind: schema.Float}); c.field.Type != float {
		if !c.mayWiden(float) {
			return false
		}
		for i, v := range c.values[:row] {
			c.values[i] = int64(math.Float64bits(float64(v)))
		}
		c.field.Type = float
		c.proveSpelling()
		c.changed()
	}
	c.values[row], c.state[row] = int64(math.Float64bits(f)), simd.Valid
	return true
}

func (c *Column) proveSpelling() {
	if spelling, ok := c.Spelling(); ok && !slices.Contains(c.field.Spellings, spelling) {
		c.field.Spellings = append(slices.Clip(c.field.Spellings), spelling)
	}
}
