package column

import (
	"slices"

	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema/rescue"
)

// Reasons for which a cell that is of its column's kind is rescued all the same.
const (
	RepeatedTime  = "is in the hour that is repeated when clocks go back"
	SkippedTime   = "is in the hour that is skipped when clocks go forward"
	TooManyDigits = "has more digits than float64 holds, and was rounded; set its `type` to a decimal"
	BareExponent  = "could be a code or a number with an exponent; set its `type`"

	twoMarks     = "has two readings; set `decimal`"
	twoOrders    = "has two readings; set `date_order`"
	twoCenturies = "has two readings; set `century_start`"
)

// FewWords is the most different words that a column shrugs off, however many rows have them.
const FewWords = 5

// MisfitBytes is about what a misfit takes beside its text: in its column, in the table and in _rescued.
const MisfitBytes = 384

func (c *Converter) misfit(i int, text []byte, reason string) {
	c.misfitBytes += MisfitBytes + 3*len(text)
	c.misfitRoom.Reach(c.misfitBytes)
	c.HasRescued = c.HasRescued || value.HasDigit(text)
	c.Misfits = append(c.Misfits, rescue.Misfit{
		Row: i, Column: c.decided.Name, Text: string(text), Reason: reason,
		Harmless: reason == TooManyDigits || reason == twoMarks || c.isStray(text),
	})
}

// isStray reports whether text is a bound, or one of a few words that stand in for values.
func (c *Converter) isStray(text []byte) bool {
	switch {
	case !c.decided.Type.IsNumber() && !c.decided.Type.IsTemporal():
		return false
	case value.HasDigit(text):
		return value.IsBound(text)
	case c.decided.HasWords, slices.Contains(c.words, string(text)):
		return true
	case len(c.words) == FewWords:
		return false
	}
	c.words = append(c.words, string(text))
	return true
}

func (c *Converter) wrongType(i int, text []byte) { c.misfit(i, text, c.doesNotFit()) }

func (c *Converter) doesNotFit() string {
	reason := "does not fit " + c.decided.Type.String()
	if spelling, ok := c.Spelling(); ok && c.decided.Type.IsTemporal() {
		reason += " written as " + spelling.Format
	}
	if c.decided.Sign != "" {
		reason += " in " + c.decided.Sign
	}
	return reason
}
