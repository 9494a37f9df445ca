package infer

import (
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/schema"
)

var plainSpelling = schema.Spelling{Decimal: "."}

// convention is what a spelling has in common with those of other columns and
// files: its decimal mark, or its order of day and month.
func convention(s schema.Spelling) string { return s.Decimal + s.Order() }

// plainIntegers reports whether a reading says nothing about decimal marks.
func (r reading) plainIntegers() bool {
	return r.Kind == schema.Int && r.Thousands != "." && r.Thousands != ","
}

func (c *Column) addEvidence() {
	c.dropUnlikelyOrder()
	if len(c.readings) == 1 && c.readings[0].misfits == 0 && !c.readings[0].plainIntegers() && !c.declared {
		c.rules.Proved[convention(c.readings[0].Spelling)] = true
	}
}

// dropUnlikelyOrder rules out year-first for dates such as 13/05/24, unless
// that reading brings the dates closer together than the others do.
func (c *Column) dropUnlikelyOrder() {
	last := len(c.readings) - 1
	if last < 1 || convention(c.readings[last].Spelling) != "ymd" {
		return
	}
	yearFirst, other := c.readings[last], c.readings[0]
	spread, otherSpread := yearFirst.highest-yearFirst.least, other.highest-other.least
	if spread/3 > otherSpread || spread >= otherSpread && !strings.Contains(other.Format, "-") {
		c.readings = c.readings[:last]
	}
}

// resolve chooses each column's reading, now that the evidence of all of them is in.
func (c *Column) resolve() {
	for _, member := range c.members {
		member.resolve()
	}
	if !c.Type().IsNested() {
		c.chooseReading()
		c.draft.Lenient = c.declared
		c.decide(c.draft)
	}
}

func (c *Column) chooseReading() {
	c.dropUnlikelyOrder()
	if len(c.readings) == 0 || c.readings[0].misfits > 0 && !c.declared {
		if c.declared || c.draft.NaNIsNull {
			c.declare(reading{})
		}
		return
	}
	likely := only(c.readings, c.rules.Proved)
	dot := slices.IndexFunc(c.readings, func(r reading) bool { return r.Spelling == plainSpelling })
	switch first := c.readings[0]; {
	case len(c.readings) == 1:
		c.choose(first)
	case len(likely) == 1:
		c.choose(likely[0])
		if likely[0].Spelling != plainSpelling {
			c.notice = fmt.Sprintf("has values with two readings, and was read as the other columns are written (%s); set %s to decide", describe(likely[0].Spelling), settingFor(first))
		}
	case dot >= 0 && !c.rules.CommaLikely:
		c.choose(c.readings[dot])
		c.assumed, c.draft.Spellings = true, nil
	case c.rules.Whole && first.IsTemporal() && !slices.ContainsFunc(c.readings, func(r reading) bool { return r.checksum != first.checksum }):
		c.choose(first)
		c.assumed, c.draft.Spellings, c.draft.Open = true, nil, !c.declared
	case c.declared:
		c.choose(first)
		c.ambiguous, c.draft.Spellings = true, nil
	default:
		c.ambiguous, c.draft.Open = true, true
		c.notice = fmt.Sprintf("is text, because all its values have two readings; set %s", settingFor(first))
	}
}

// only keeps the readings that follow one of the conventions.
func only(readings []reading, conventions map[string]bool) []reading {
	return slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return !conventions[convention(r.Spelling)] })
}

func (c *Column) choose(r reading) {
	if strings.Contains(r.Format, "%y") && c.rules.dateOrder == "" && c.example != "" {
		c.notice = fmt.Sprintf("has two-digit years, and was read as %s with years from 1969 to 2068; set `date_order` if that is wrong", describe(r.Spelling))
	}
	if c.declared {
		c.declare(r)
		return
	}
	c.draft.Type = r.Type
	c.draft.Narrow = r.narrow
	c.draft.Readers = c.spellingsOf(r)
	if r.Kind != schema.Bool && !r.plainIntegers() {
		c.draft.Prove()
	}
}

func (c *Column) spellingsOf(r reading) []schema.Spelling {
	switch {
	case r.plainIntegers() && r.Thousands == "":
		return c.rules.OpenSpellings()
	case r.IsNumber():
		return []schema.Spelling{c.rules.WithGrouping(r.Spelling)}
	}
	return []schema.Spelling{r.Spelling}
}

// declare applies a declared type. The sample still tells its spelling, and a timestamp's zone and unit.
func (c *Column) declare(r reading) {
	if t := &c.draft.Type; t.Kind == schema.Timestamp {
		t.UTC = t.UTC || r.UTC || c.rules.Zone != nil
		t.Nanos = t.Nanos || r.Nanos
	}
	if r.Spelling == (schema.Spelling{}) {
		c.draft.Readers = c.rules.KnownSpellings(c.draft.Field)
		return
	}
	c.draft.Readers = c.spellingsOf(r)
	if !r.plainIntegers() {
		c.draft.Prove()
	}
}
