package column

import (
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
)

func (c *Converter) appendBools(src *cells.Column, base int) {
	values, state := c.rows.from(base)
	simd.Bools(src, 0, bareQuote(src), values, state)
	for i := c.rules.missing.nextSuspect(src, 0); i < src.Len; i = c.rules.missing.nextSuspect(src, i+1) {
		state[i] = simd.Left
	}
	read := value.Bool
	if c.decided.Lenient {
		read = value.YesOrNo
	}
	for i := nextLeft(state, 0); i < src.Len; i = nextLeft(state, i+1) {
		text, quoted, ok := c.typedValue(src, i, base)
		if !ok {
			continue
		}
		truth, ok := read(text)
		if !ok || c.isText(src, quoted) {
			c.wrongType(i, text)
			continue
		}
		state[i] = simd.Valid
		if truth {
			values[i] = 1
		}
	}
}

// isText reports whether the format says that a cell is text, and no declared type overrules it.
func (c *Converter) isText(src *cells.Column, quoted bool) bool {
	return quoted && src.Typed && !c.decided.Lenient
}
