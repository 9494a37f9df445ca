package infer

import (
	"cmp"
	"maps"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/schema"
)

// family is the members of a table, a struct or a list.
type family struct {
	members []*Column
	// bound has the member that reads each of the source's; nil for one that has had no value yet.
	bound []*Column
	namer schema.Namer
	// declarations are the `columns` setting, for a table.
	declarations map[string]Declaration
	// keyless says that the values have all been {}.
	keyless bool
}

// NewTable infers a table's columns from its sample. It takes each declaration
// out of the map when it meets the column.
func NewTable(sample *cells.Block, declarations map[string]Declaration, rules *Rules) *Column {
	table := known(schema.Field{Type: schema.Type{Kind: schema.Struct}}, rules)
	table.declarations = declarations
	table.inferMembers(sample.Columns, damagedRows(sample))
	for _, name := range rules.Added {
		table.takeDeclaration(name)
		table.namer.Rename(name) // so that a key first seen after the sample gets another
	}
	table.walk("", func(_ string, c *Column) { c.shareEvidence() })
	table.resolve()
	return table
}

// damagedRows are those not to judge by. Where they are the rule, there is nothing else to go on.
func damagedRows(sample *cells.Block) map[int]bool {
	if len(sample.Issues) > sample.Rows/2 {
		return nil
	}
	damaged := map[int]bool{}
	for _, issue := range sample.Issues {
		damaged[issue.Row] = true
	}
	return damaged
}

// Members returns the columns of a table or struct.
func (c *Column) Members() []*Column { return c.members }

// Reading returns the member that reads the source's column at a position.
func (c *Column) Reading(position int) *Column { return c.bound[position] }

// AppendRows converts a block into a table's columns. It fails only when a new member cannot be read at all.
func (c *Column) AppendRows(block *cells.Block) error {
	if err := c.bindLate(&cells.Nested{Kind: schema.Struct, Members: block.Columns}, block.Last); err != nil {
		return err
	}
	c.Converter.AppendRows(block)
	if c.rules.inFeed && !c.rules.Whole {
		c.surveyLate(block.Columns, block.Last)
	}
	return nil
}

// bind hands the members to the converter.
func (c *Column) bind() { c.Bind(converters(c.members), converters(c.bound)) }

func converters(columns []*Column) []*column.Converter {
	all := make([]*column.Converter, len(columns))
	for i, c := range columns {
		if c != nil {
			all[i] = c.Converter
		}
	}
	return all
}

func (c *Column) inferMembers(source []cells.Member, damaged map[int]bool) {
	for i := range source {
		c.namer.Reserve(source[i].Name)
		heading := cmp.Or(c.declarations[source[i].Name].Heading, Heading(&source[i]))
		c.rules.testHeading(heading, sample{Column: &source[i].Column, damaged: damaged})
	}
	for i := range source {
		c.members = append(c.members, c.newMember(&source[i], sample{Column: &source[i].Column, damaged: damaged}))
	}
	c.bound = slices.Clone(c.members)
	c.bind()
}

func (c *Column) newMember(source *cells.Member, s sample) *Column {
	declaredAs := c.namer.Next(source.Name)
	declared := c.takeDeclaration(declaredAs)
	field := schema.Field{Name: declaredAs, Unit: cmp.Or(declared.Unit, source.Unit), Spellings: declared.Spellings}
	if declared.Rename != "" && declared.Rename != declaredAs {
		field.Name = c.namer.Rename(declared.Rename)
	}
	if field.Name != source.Name {
		field.SourceName = new(source.Name)
	}
	member := known(field, c.rules)
	member.inFile = true
	member.declaredAs = declaredAs
	member.parent = c
	member.readHeading(cmp.Or(declared.Heading, Heading(source)), declared)
	member.infer(s, declared)
	return member
}

// takeDeclaration finds a column's declaration, in any case if none has its exact name.
func (c *Column) takeDeclaration(name string) Declaration {
	key := name
	if _, exact := c.declarations[name]; !exact {
		for _, other := range slices.Sorted(maps.Keys(c.declarations)) {
			if c.namer.Folds(other, name) {
				key = other
				break
			}
		}
	}
	declared := c.declarations[key]
	delete(c.declarations, key)
	return declared
}
