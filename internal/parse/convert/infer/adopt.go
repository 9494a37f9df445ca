package infer

import (
	"fmt"
	"slices"

	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// Adopt makes a column that has no rows yet read under a feed's field, which
// has been merged with its own.
func (c *Column) Adopt(feed schema.Field) error {
	d := c.Decision()
	own := d.Type
	if feed.Type.IsNested() && feed.Type == own {
		return c.adoptMembers(feed)
	}
	readings := slices.DeleteFunc(slices.Clone(c.readings), func(r reading) bool { return !sameFamily(r.Type, feed.Type) })
	spellings, ambiguous := d.Readers, c.ambiguous
	switch {
	case feed.Type.Kind == schema.String:
		ambiguous = false
		if !feed.Open && (own.Kind != schema.String || d.Open) {
			c.notice = ""
		}
	case len(readings) == 0:
		spellings, ambiguous, c.notice = c.rules.KnownSpellings(feed), false, ""
	case c.ambiguous || c.assumed || own.Kind == schema.String:
		if r, ok := c.feedsReading(readings, feed); ok {
			spellings, ambiguous = c.spellingsOf(r), false
		} else if !c.assumed {
			c.readings = readings
			return c.ambiguityError(feed.Name)
		}
	}
	if c.declared && !sameFamily(own, feed.Type) {
		c.notice = fmt.Sprintf("is declared as %s, but the feed already has it as %s; reset the feed's schema to change that", own, feed.Type)
	}
	c.ambiguous = ambiguous
	d.Field = feed
	d.Readers = spellings
	d.NaNIsNull = d.NaNIsNull && feed.Open
	d.QuotedOnly = d.QuotedOnly && feed.Type.Kind == schema.String
	c.decide(d)
	return nil
}

// feedsReading chooses among a file's readings by what the feed's column has proved.
func (c *Column) feedsReading(readings []reading, feed schema.Field) (reading, bool) {
	c.notice = ""
	if len(readings) == 1 {
		return readings[0], true
	}
	proved := map[string]bool{}
	for _, s := range feed.Spellings {
		proved[convention(s)] = true
	}
	if readings = only(readings, proved); len(readings) != 1 {
		return reading{}, false
	}
	if r := readings[0]; r.Spelling != plainSpelling {
		c.notice = fmt.Sprintf("has values with two readings, such as %s, and was read as the feed's earlier files are written (%s); set %s to decide",
			report.Excerpt(c.example), describe(r.Spelling), settingFor(r))
	}
	return readings[0], true
}

func sameFamily(a, b schema.Type) bool {
	return a.Kind == b.Kind || a.IsNumber() && b.IsNumber() ||
		a.IsTemporal() && b.IsTemporal() && a.Kind != schema.Time && b.Kind != schema.Time
}

func (c *Column) adoptMembers(feed schema.Field) error {
	own, names := c.members, make([]string, len(c.members))
	for i, member := range own {
		names[i] = member.name()
	}
	places := feed.Fields.Match(names)
	members := make([]*Column, len(feed.Fields))
	for i, member := range own {
		if places[i] < 0 {
			members = append(members, member)
			continue
		}
		members[places[i]] = member
		if err := member.Adopt(feed.Fields[places[i]]); err != nil {
			return err
		}
	}
	for i, field := range feed.Fields {
		if members[i] == nil {
			members[i] = known(field, c.rules)
		}
	}
	c.members = members
	c.Revise(column.Decision{Field: feed})
	c.bind()
	return nil
}

// adoptLate is Adopt for a key that the feed has, but that the file showed only after its sample.
func (c *Column) adoptLate(feed schema.Field) error {
	merged, _, err := schema.Merge(schema.Schema{feed}, schema.Schema{c.Field()})
	if err != nil {
		return &report.Error{Cause: err.Error()}
	}
	return c.Adopt(merged[0])
}
