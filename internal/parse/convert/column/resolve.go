package column

import (
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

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
		c.rules.proved[convention(c.readings[0].Spelling)] = true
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
	if c.field.Type.IsNested() {
		return
	}
	c.dropUnlikelyOrder()
	if len(c.readings) == 0 || c.readings[0].misfits > 0 && !c.declared {
		if c.declared || c.deadSensor {
			c.declare(reading{})
		}
		return
	}
	likely := only(c.readings, c.rules.proved)
	dot := slices.IndexFunc(c.readings, func(r reading) bool { return r.Spelling == plainSpellings[0] })
	switch first := c.readings[0]; {
	case len(c.readings) == 1:
		c.choose(first)
	case len(likely) == 1:
		if c.choose(likely[0]); likely[0].Spelling != plainSpellings[0] {
			c.notice = fmt.Sprintf("has values with two readings, and was read as the other columns are written (%s); set %s to decide", describe(likely[0].Spelling), settingFor(first))
		}
	case dot >= 0 && !c.rules.CommaLikely:
		c.choose(c.readings[dot])
		c.assumed, c.field.Spellings = true, nil
	case c.rules.Whole && first.IsTemporal() && !slices.ContainsFunc(c.readings, func(r reading) bool { return r.checksum != first.checksum }):
		c.choose(first)
		c.assumed, c.field.Spellings, c.field.Open = true, nil, !c.declared
	case c.declared:
		c.choose(first)
		c.ambiguous, c.field.Spellings = true, nil
	default:
		c.ambiguous, c.field.Open = true, true
		c.notice = fmt.Sprintf("is text, because all its values have two readings; set %s", settingFor(first))
	}
}

// only keeps the readings that follow one of the conventions.
func only(readings []reading, conventions map[string]bool) []reading {
	return slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return !conventions[convention(r.Spelling)] })
}

func settingFor(r reading) string {
	if r.IsNumber() {
		return "`decimal` to dot or comma"
	}
	if strings.Contains(r.Format, "%y") {
		return "`date_order` to dmy, mdy or ymd"
	}
	return "`date_order` to dmy or mdy"
}

func describe(s schema.Spelling) string {
	if s.Format != "" {
		return strings.TrimSuffix(s.Format, value.AnyClock)
	}
	return fmt.Sprintf("decimal mark %q", s.Decimal)
}

func (c *Column) ambiguityError(path string) error {
	return &report.Error{
		Cause: fmt.Sprintf("the values of column %s, such as %s, have two readings, and nothing proves one", report.Excerpt(path), report.Excerpt(c.example)),
		Cure:  "set " + settingFor(c.readings[0]),
	}
}

func (c *Column) choose(r reading) {
	if strings.Contains(r.Format, "%y") && c.rules.dateOrder == "" && c.example != "" {
		c.notice = fmt.Sprintf("has two-digit years, and was read as %s with years from 1969 to 2068; set `date_order` if that is wrong", describe(r.Spelling))
	}
	if c.declared {
		c.declare(r)
		return
	}
	field := c.field
	field.Type, field.Narrow = r.Type, r.narrow
	c.become(field, c.spellingsOf(r))
	if r.Kind != schema.Bool && !r.plainIntegers() {
		c.proveSpelling()
	}
}

func (c *Column) spellingsOf(r reading) []schema.Spelling {
	switch {
	case r.plainIntegers() && r.Thousands == "":
		return c.rules.undecided()
	case r.IsNumber():
		return []schema.Spelling{c.rules.withGrouping(r.Spelling)}
	}
	return []schema.Spelling{r.Spelling}
}

// declare applies a declared type. The sample still tells its spelling, and a timestamp's zone and unit.
func (c *Column) declare(r reading) {
	field := c.field
	if field.Type.Kind == schema.Timestamp {
		field.Type.UTC, field.Type.Nanos = field.Type.UTC || r.UTC || c.rules.Zone != nil, field.Type.Nanos || r.Nanos
	}
	if r.Spelling == (schema.Spelling{}) {
		c.become(field, knownSpellings(field, c.rules))
		return
	}
	c.become(field, c.spellingsOf(r))
	if !r.plainIntegers() {
		c.proveSpelling()
	}
}

// knownSpellings are those to read a column in when its own values do not say.
func knownSpellings(field schema.Field, rules *Rules) []schema.Spelling {
	var spellings []schema.Spelling
	for _, s := range field.Spellings {
		if s.Zone = ""; s.Decimal != "" && s.Thousands == "" {
			s.Thousands = otherMark(s.Decimal)
		}
		if !slices.Contains(spellings, s) && (s.Decimal == "" || slices.Contains(rules.decimals, s.Decimal)) {
			spellings = append(spellings, s)
		}
	}
	switch {
	case spellings != nil:
		return spellings
	case field.Type.IsNumber():
		return rules.undecided()
	case field.Type.Kind == schema.Time:
		return []schema.Spelling{{Format: value.AnyClock}}
	case field.Type.IsTemporal():
		return []schema.Spelling{{Format: isoFormat}}
	}
	return nil
}
