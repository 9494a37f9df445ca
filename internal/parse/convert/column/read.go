package column

import (
	"bytes"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// AsNumber reads one cell as a plain number in the column's spelling. It returns nil unless that has exactly one reading.
func (c *Converter) AsNumber(text []byte, quoted, typed bool) *value.Number {
	n := &c.rules.number
	isNumber := typed && !quoted
	if c.readNumber(text, isNumber) != 1 {
		return nil
	}
	if n.BareExponent() && !isNumber && c.decided.Type.Kind != schema.Float {
		return nil
	}
	return n
}

// readAmount is readNumber for a cell that may have a sign or parentheses. It has no reading if the column cannot take those.
func (c *Converter) readAmount(text []byte, plainOnly bool) (readings int, sign string) {
	if c.decided.Sign != schema.Percent {
		if readings := c.readNumber(text, plainOnly); readings > 0 {
			return readings, ""
		}
	}
	amount, ok := value.ReadAmount(text)
	if !ok || !c.takesSign(amount.Sign) || !c.takesNegative(amount) {
		return 0, ""
	}
	readings = c.readNumber(amount.Digits, plainOnly)
	if readings == 0 {
		return 0, ""
	}
	if amount.Negative {
		c.rules.number.Negate()
	}
	c.Doubts.Parentheses = c.Doubts.Parentheses || amount.Parentheses
	return readings, string(amount.Sign)
}

// takesSign lets amounts lack their currency, but never mixes currencies, or percentages with anything.
func (c *Converter) takesSign(sign []byte) bool {
	own := c.decided.Sign
	switch {
	case string(sign) == own:
		return true
	case sign == nil:
		return schema.IsCurrency(own)
	}
	return own == "" && schema.IsCurrency(string(sign)) && !c.decided.Stored
}

// takesNegative takes (20) and 65- only where something shows that the column is of amounts.
func (c *Converter) takesNegative(amount value.Amount) bool {
	d := &c.decided
	switch {
	case d.Lenient, schema.IsCurrency(string(amount.Sign)):
		return true
	case amount.LoneMinus:
		return false
	case amount.Parentheses:
		return d.Trial || TakesParentheses(d.Sign, d.Spellings...)
	}
	return true
}

// TakesParentheses reports whether a column has a currency sign or grouped thousands.
func TakesParentheses(sign string, proved ...schema.Spelling) bool {
	return schema.IsCurrency(sign) || slices.ContainsFunc(proved, func(s schema.Spelling) bool { return s.Thousands != "" })
}

// readNumber parses text into the rules' number, and counts its different readings.
func (c *Converter) readNumber(text []byte, plainOnly bool) int {
	spellings := c.decided.Readers
	if plainOnly {
		spellings = plainSpellings[:1]
	}
	if len(spellings) > 1 && c.decided.Choice != ByOrder {
		return c.readInEverySpelling(text)
	}
	for i := range spellings {
		if c.rules.number.Parse(text, &spellings[i]) {
			return 1
		}
	}
	return 0
}

func (c *Converter) readInEverySpelling(text []byte) int {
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
	if len(readers) == 1 && c.decided.Choice == ByEvidence {
		c.decided.Readers = readers
	}
	if readers == nil || !n.Parse(text, &readers[0]) {
		return 0
	}
	return 1
}

// unsigned returns the cells without the column's sign and the blanks beside it. It is valid until the next call.
func (c *Converter) unsigned(src *cells.Column) *cells.Column {
	sign := c.decided.Sign
	bounds := slices.Grow(c.rules.bounds[:0], 2*src.Len)[:2*src.Len]
	for i := range src.Len {
		start, end := src.Bounds[i*src.Stride]+1, src.Bounds[i*src.Stride+1]
		switch cut := uint32(len(sign)); {
		case end-start <= cut+1: // what is left must not be empty
		case string(src.Data[end-cut:end]) == sign:
			end -= cut
			if src.Data[end-1] == ' ' {
				end--
			}
		case string(src.Data[start:start+cut]) == sign && sign != schema.Percent:
			start += cut
		}
		bounds[2*i], bounds[2*i+1] = start-1, end
	}
	c.rules.bounds = bounds
	return &cells.Column{Data: src.Data, Bounds: bounds, Stride: 2, Len: src.Len, Syntax: src.Syntax}
}

// leavePlain takes back the numbers that a fast loop has converted although they are not percentages.
func leavePlain(src *cells.Column, from int, state []byte) {
	for i := from; i < src.Len; i++ {
		if state[i] == simd.Valid && src.Data[src.Bounds[i*src.Stride+1]-1] != '%' {
			state[i] = simd.Left
		}
	}
}
