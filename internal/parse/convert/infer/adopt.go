package infer

import (
	"slices"

	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// Adopt makes a column that has no rows yet read under a feed's field, which
// has been merged with its own.
func (c *Column) Adopt(feed schema.Field) error {
	c.rules.inFeed = true
	d := c.Decision()
	if feed.Type.IsNested() && feed.Type == d.Type {
		return c.adoptMembers(feed)
	}
	if feed.Type.Kind == schema.String {
		c.noteText(feed)
	} else if err := c.chooseReaders(&d, feed); err != nil {
		return err
	}
	c.ambiguous = false
	feed.Declares, feed.Identifiers = d.Declares, d.Identifiers
	d.Field = feed
	d.NaNIsNull = d.NaNIsNull && feed.Open
	d.QuotedOnly = d.QuotedOnly && feed.Type.Kind == schema.String
	c.decide(d)
	return nil
}

// noteText says why a column is text, where the file alone does not show it.
func (c *Column) noteText(feed schema.Field) {
	own := c.Decision()
	switch {
	case own.Type.Kind == schema.String && !own.Open:
	case feed.Possible != nil && !feed.Unsurveyed && !c.blank:
		c.notice = undecidedNotice(feed.Possible)
	case own.Type.IsNumber() && !own.Open && !feed.Open:
		c.notice = report.Infof("is text in the feed, but all numbers in this file; if it should be numbers, set its `type` to %s under `columns`", own.Type)
	default:
		c.notice = report.Notice{}
	}
}

// chooseReaders reads a typed column by the file's own evidence, and then by the feed's.
func (c *Column) chooseReaders(d *column.Decision, feed schema.Field) error {
	if d.Type.Kind == schema.String || !schema.SameFamily(d.Type, feed.Type) {
		c.notice = report.Notice{}
	}
	readings := c.readings
	isForeign := func(r schema.Reading) bool { return !schema.SameFamily(r.Type, feed.Type) }
	if slices.ContainsFunc(readings, isForeign) {
		readings = slices.DeleteFunc(slices.Clone(readings), isForeign)
	}
	chosen := readings.Following(schema.Conventions{}.Add(feed.Spellings...))
	if at := slices.IndexFunc(chosen, isPlain); at >= 0 && feed.AssumesDot {
		chosen = schema.Readings{chosen[at]}
	}
	switch {
	case len(chosen) == 0, len(chosen) == 1 && chosen[0].Spelling == schema.Spelling{}:
		d.Readers = c.rules.KnownSpellings(feed)
	case len(chosen) == 1:
		d.Readers = c.rules.Readers(chosen[0].Spelling.InCentury(feed.Century()), feed.Sign)
		if len(readings) > 1 && !isPlain(chosen[0]) {
			c.notice = report.Infof("has values with two readings, such as %s, and was read as the feed's earlier files are written (%s); set %s to decide",
				report.Excerpt(c.example), describe(chosen[0].Spelling), settingFor(readings))
		}
	case d.Type.Kind != schema.String && !c.ambiguous: // as the file alone is read
	case feed.Type.IsNumber() && !d.Lenient: // each value with two readings is rescued
		d.Readers = nil
		for _, r := range chosen {
			d.Readers = append(d.Readers, c.rules.Readers(r.Spelling, feed.Sign)...)
		}
	default:
		c.readings = chosen
		return c.ambiguityError(feed.Name)
	}
	return nil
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
