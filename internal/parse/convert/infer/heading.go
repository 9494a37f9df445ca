package infer

import (
	"cmp"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// Heading is all that a file says of a column above its values.
func Heading(source *cells.Member) string {
	if source.Unit == "" {
		return source.Name
	}
	return source.Name + " | " + source.Unit
}

// locale is how one column's dates and times are read, by the settings or else by its heading.
type locale struct {
	dateOrder     string
	zone          *value.Zone
	zoneInHeading bool
}

func (r *Rules) locale() locale { return locale{dateOrder: r.dateOrder, zone: r.Zone} }

// readHeading takes the zone and the order of dates that a heading gives, unless a setting or the feed says otherwise.
func (c *Column) readHeading(heading string, declared Declaration) {
	if order := schema.HeadingOrder(heading); order != "" && c.dateOrder == "" && !c.doubtsOrder(order) {
		c.dateOrder = order
	}
	name := schema.HeadingZone(heading)
	if name == "" || c.zone != nil {
		return
	}
	declaresInstants := declared.Type != nil && declared.Type.UTC
	if c.stored().HoldsLocalTimes() && !declaresInstants {
		return
	}
	if zone, err := value.LoadZone(name); err == nil {
		c.zone = zone
		c.zoneInHeading = true
		c.SetZone(zone)
	}
}

// doubtsOrder reports whether the values of the file or of its feed speak against a heading's order.
func (c *Column) doubtsOrder(order string) bool {
	stored := c.stored()
	isOther := func(s schema.Spelling) bool { return cmp.Or(s.Order(), order) != order }
	allows := func(r schema.Reading) bool { return !isOther(r.Spelling) }
	ruledOut := stored.Possible != nil && !slices.ContainsFunc(stored.Possible, allows)
	return ruledOut || slices.ContainsFunc(stored.Spellings, isOther) || slices.Contains(c.rules.disproved, order)
}

// testHeading notes an order that fits fewer of a column's values than another does. No heading of the file then gives it.
func (r *Rules) testHeading(heading string, values sample) {
	order := schema.HeadingOrder(heading)
	if order == "" || values.Nested != nil {
		return
	}
	free := survey{sample: values, rules: r}
	told := survey{sample: values, rules: r, locale: locale{dateOrder: order}}
	if free.run().fits > told.run().fits {
		r.disproved = append(r.disproved, order)
	}
}

// stored is the column as the feed had it when the file was opened, or zero.
func (c *Column) stored() schema.Field {
	if c.parent == nil {
		return schema.Field{Fields: c.rules.Feed}
	}
	siblings := c.parent.stored().Fields
	if at := siblings.Match([]string{c.name()})[0]; at >= 0 {
		return siblings[at]
	}
	return schema.Field{}
}
