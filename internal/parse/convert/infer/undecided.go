package infer

import (
	"bytes"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
)

// surveyLate goes on surveying the undecided columns after the sample, so that a
// feed never gives one a type that its stored text lacks. They stay text in this
// file. The feed learns at once of one that is text for good, and the rest at the end.
func (c *Column) surveyLate(source []cells.Member, ending bool) {
	for i, member := range c.bound {
		if member == nil || i >= len(source) {
			continue
		}
		src := &source[i].Column
		if member.readsInside(src) {
			member.surveyLate(src.Nested.Members, ending)
		} else if member.Undecided() {
			member.surveyBlock(src, ending)
		}
	}
}

// surveyBlock takes in the cells that have just been converted.
func (c *Column) surveyBlock(src *cells.Column, ending bool) {
	d := c.Decision()
	late := schema.Field{Open: true, Possible: c.late}
	if _, state := c.Values(); bytes.IndexByte(state[len(state)-src.Len:], simd.Valid) >= 0 {
		s := survey{sample: sample{Column: src}, locale: c.lateLocale(), rules: c.rules}
		late = s.narrow(late)
	}
	c.late = late.Possible
	if !late.Open || ending && late.Possible != nil {
		d.Field = d.Narrowed(late.Possible)
		c.Revise(d)
	}
}

// Narrow returns an undecided column once it has stored some more cells as text.
// Any word among them makes it text for good, so it does not matter how the cells were cut into runs.
func (r *Rules) Narrow(undecided schema.Field, src *cells.Column) schema.Field {
	s := survey{sample: sample{Column: src}, locale: r.locale(), rules: r}
	return s.narrow(undecided)
}

// lateLocale leaves out a heading's order, which the sample has had no values to test.
func (c *Column) lateLocale() locale {
	late := c.locale
	late.dateOrder = c.rules.dateOrder
	return late
}

func (s *survey) narrow(undecided schema.Field) schema.Field {
	e := s.run()
	e.bounds = 0 // they go with any type
	switch {
	case e.blank:
		return undecided
	case e.words > 0 || e.isText():
		return undecided.Narrowed(nil)
	}
	return undecided.Narrowed(e.readings)
}
