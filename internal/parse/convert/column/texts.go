package column

import (
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
)

func (c *Converter) appendTexts(src *cells.Column, base int) {
	rules := simd.TextRules{
		Trim:       c.rules.Trim && !src.Typed,
		QuotedOnly: src.Typed && (c.decided.QuotedOnly || src.Errors),
		Long:       c.longTexts,
	}
	ends, state := c.rows.offsets[base+1:], c.rows.state[base:]
	view := src
	if rules.Trim {
		view = c.unpadded(src)
	}
	suspect := -1
	for i := 0; i < src.Len; i++ {
		if suspect < i {
			suspect = c.rules.missing.nextSuspect(src, i)
		}
		if i < suspect && !c.decided.NaNIsNull {
			run := view.Slice(0, suspect)
			i = simd.Texts(&run, i, rules, &c.rows.text, ends, state)
		}
		if i == src.Len {
			break
		}
		if rules.Trim && c.findsPadding(src, i) {
			view = c.unpadded(src)
		}
		state[i] = c.appendText(src, i)
		ends[i] = int32(len(c.rows.text))
	}
	c.longTexts = len(c.rows.text) > 12*len(c.rows.state)
}

// appendText converts a cell that the fast loop has left, and returns its state.
func (c *Converter) appendText(src *cells.Column, i int) byte {
	text, quoted := src.Text(i, &c.rules.scratch)
	trimmed := cells.Trim(text)
	refusesBare := src.Typed && c.decided.QuotedOnly
	switch {
	case len(trimmed) > 0 && c.rules.missing.matches(trimmed):
		return simd.Null
	case c.decided.NaNIsNull && value.IsNaN(trimmed):
		c.Markers++
		return simd.Null
	case src.Typed && quoted:
	case len(text) == 0, len(trimmed) == 0 && c.rules.Trim:
		return simd.Null
	case IsError(src, i):
		c.misfit(i, text, "is an error, not a value")
		return simd.Null
	case refusesBare && value.IsMarker(text):
		c.Markers++
		return simd.Null
	case refusesBare:
		c.wrongType(i, text)
		return simd.Null
	case !quoted && c.rules.Trim:
		text = trimmed
	}
	// The extra room lets the fast loop go on.
	const room = 256
	end := len(c.rows.text)
	c.rows.text = append(longer(c.rules.Memory, c.rows.text, len(text)+room)[:end], text...)
	return simd.Valid
}

// IsError reports whether cell i is a spreadsheet's error, such as #DIV/0!.
func IsError(src *cells.Column, i int) bool {
	if !src.Errors {
		return false
	}
	raw := src.Raw(i)
	return len(raw) > 0 && raw[0] == '#'
}
