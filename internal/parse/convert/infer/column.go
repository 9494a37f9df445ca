// Package infer decides how each column of a file is read, for every format.
//
// It guesses a reading from a value, and tests it by converting the whole
// sample. So the sample and every later value pass the same rules.
package infer

import (
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

// Column is a converter, with the evidence for its decision. A table is a struct whose members are its columns.
type Column struct {
	*column.Converter
	rules *Rules
	// parent is nil for a table.
	parent *Column
	locale
	evidence
	family
	// draft is the decision until resolve has made it.
	draft column.Decision
	// ambiguous says that nothing has chosen among the readings.
	ambiguous bool
	// late are the readings of an undecided column's values after the sample.
	late schema.Readings

	inFile     bool
	declaredAs string
	notice     report.Notice
}

// known returns a column that the file does not have, or has not shown yet.
func known(field schema.Field, rules *Rules) *Column {
	d := rules.Known(field)
	d.Fields = nil
	c := &Column{rules: rules, locale: rules.locale(), Converter: column.New(d, rules.Rules)}
	c.await(field.Fields)
	return c
}

// decide gives a column that has no rows yet its decision, and the members that this lists.
func (c *Column) decide(d column.Decision) {
	members := d.Fields
	d.Fields = nil
	c.Become(d)
	c.await(members)
}

// await gives the column members that the file has yet to show.
func (c *Column) await(members schema.Schema) {
	c.members, c.bound = nil, nil
	for _, member := range members {
		c.members = append(c.members, known(member, c.rules))
	}
	if c.members != nil {
		c.bind()
	}
}

// Survey infers a lone column, for a caller that reads its cells one at a time.
func Survey(src *cells.Column, rules *Rules) *Column {
	flat := *src
	flat.Nested = nil
	c := known(schema.Field{}, rules)
	c.infer(sample{Column: &flat}, Declaration{})
	c.shareEvidence()
	c.resolve()
	if c.Type().IsNumber() {
		return c
	}
	d := c.Decision()
	d.Readers = nil
	for _, r := range c.readings {
		if r.Type.IsNumber() {
			d.Readers = append(d.Readers, rules.Readers(r.Spelling, "")...)
		}
	}
	if d.Readers == nil {
		d.Readers = rules.OpenSpellings("")
	}
	c.Revise(d)
	return c
}

// Ambiguous reports whether nothing has chosen among several readings of the values.
func (c *Column) Ambiguous() bool { return c.ambiguous }

// Likely is the type that most of the sample's values have, although strays or two readings may keep the column text.
func (c *Column) Likely() schema.Type {
	if len(c.readings) == 0 || c.fits < c.strays()+c.others {
		return c.Type()
	}
	return c.readings[0].Type
}

// DeclaredAs is the name by which the `columns` setting knows the column.
func (c *Column) DeclaredAs() string { return c.declaredAs }

func (c *Column) name() string { return c.Decision().Name }

// walk visits the column and all below it, with the path that names each.
func (c *Column) walk(path string, visit func(path string, c *Column)) {
	visit(path, c)
	for _, member := range c.members {
		member.walk(rescue.Path(path, member.name(), c.Type().Kind == schema.List), visit)
	}
}
