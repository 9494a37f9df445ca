package column

import (
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
)

func (c *Column) appendTexts(src *cells.Column, base int) {
	rules := simd.TextRules{Trim: c.rules.trim && !src.Typed, QuotedOnly: src.Typed && (c.quotedOnly || src.Errors), Long: c.longTexts}
	view, ends, state := src, c.offsets[base+1:], c.state[base:]
	if rules.Trim {
		view = c.unpadded(src)
	}
	for i, suspect := 0, -1; i < src.Len; i++ {
		if suspect < i {
			suspect = c.rules.missing.nextSuspect(src, i)
		}
		if i < suspect && !c.deadSensor {
			run := view.Slice(0, suspect)
			if i = simd.Texts(&run, i, rules, &c.text, ends, state); i == src.Len {
				break
			}
		}
		if rules.Trim && c.findsPadding(src, i) {
			view = c.unpadded(src)
		}
		state[i] = c.appendText(src, i)
		ends[i] = int32(len(c.text))
	}
	c.longTexts = len(c.text) > 12*len(c.state)
	if c.field.Open && c.empty && slices.Contains(state, simd.Valid) {
		c.reviewLateValues(src)
	}
}

func (c *Column) appendText(src *cells.Column, i int) byte {
	text, quoted := src.Text(i, &c.rules.scratch)
	trimmed := cells.Trim(text)
	switch {
	case len(trimmed) > 0 && c.rules.missing.matches(trimmed):
		return simd.Null
	case c.deadSensor && value.IsNaN(trimmed):
		c.markers++
		return simd.Null
	case src.Typed && quoted:
	case len(text) == 0, len(trimmed) == 0 && c.rules.trim:
		return simd.Null
	case src.Errors && text[0] == '#':
		c.misfit(i, text, "is an error, not a value")
		return simd.Null
	case src.Typed && c.quotedOnly && value.IsMarker(text):
		c.markers++
		return simd.Null
	case src.Typed && c.quotedOnly:
		c.wrongType(i, text)
		return simd.Null
	case !quoted && c.rules.trim:
		text = trimmed
	}
	// The extra room lets the fast loop go on.
	const room = 256
	end := len(c.text)
	c.text = append(longer(c.text, len(text)+room)[:end], text...)
	return simd.Valid
}
