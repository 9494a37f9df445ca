package column

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Declaration is what the settings say about a column.
type Declaration struct {
	Rename, Format, Unit string
	Type                 *schema.Type
	// Widens lets the type widen as an inferred one does.
	Widens bool
	// Spellings are those that the column has proved elsewhere.
	Spellings []schema.Spelling
}

// Declarations reads the `columns` setting, which must be valid.
func Declarations(columns []settings.Column) map[string]Declaration {
	declared := make(map[string]Declaration, len(columns))
	for _, column := range columns {
		d := Declaration{Rename: column.Rename, Format: column.Format, Unit: column.Unit}
		if t, err := schema.ParseType(column.Type); err == nil {
			d.Type = &t
		}
		declared[string(column.Name)] = d
	}
	return declared
}

// NewTable infers a table's columns from its sample. The table is a struct, to be
// filled by AppendRows. It takes each declaration out of the map when it meets the column.
func NewTable(sample *cells.Block, declarations map[string]Declaration, rules *Rules) *Column {
	table := New(schema.Field{Type: schema.Type{Kind: schema.Struct}}, rules)
	table.declarations = declarations
	damaged := map[int]bool{}
	if len(sample.Issues) <= sample.Rows/2 {
		for _, issue := range sample.Issues {
			damaged[issue.Row] = true
		}
	}
	table.inferMembers(sample.Columns, damaged)
	table.walk("", func(_ string, c *Column) { c.addEvidence() })
	table.resolve()
	return table
}

func (c *Column) inferMembers(source []cells.Member, damaged map[int]bool) {
	for i := range source {
		c.namer.Reserve(source[i].Name)
	}
	for i := range source {
		c.members = append(c.members, c.newMember(&source[i], damaged))
	}
	c.bound = slices.Clone(c.members)
}

func (c *Column) newMember(source *cells.Member, damaged map[int]bool) *Column {
	name := c.namer.Next(source.Name)
	declaredAs, declared := name, c.takeDeclaration(name)
	if declared.Rename != "" && declared.Rename != name {
		name = c.namer.Rename(declared.Rename)
	}
	field := schema.Field{Name: name, Unit: cmp.Or(declared.Unit, source.Unit), Spellings: declared.Spellings}
	if name != source.Name {
		field.SourceName = new(source.Name)
	}
	member := New(field, c.rules)
	member.read, member.declaredAs = true, declaredAs
	member.infer(sample{&source.Column, damaged}, declared)
	return member
}

// Survey infers a lone column, for a caller that reads its cells one at a time.
func Survey(src *cells.Column, rules *Rules) *Column {
	c := New(schema.Field{}, rules)
	flat := *src
	flat.Nested = nil
	c.infer(sample{Column: &flat}, Declaration{})
	c.addEvidence()
	c.resolve()
	if c.field.Type.IsNumber() {
		return c
	}
	c.spellings = nil
	for _, r := range c.readings {
		if r.IsNumber() {
			c.spellings = append(c.spellings, c.spellingsOf(r)...)
		}
	}
	if c.spellings == nil {
		c.spellings = rules.undecided()
	}
	c.undecided = len(c.spellings) > 1
	return c
}

// Ambiguous reports whether nothing has chosen among several readings of the values.
func (c *Column) Ambiguous() bool { return c.ambiguous }

// Likely is the type that most of the sample's values have, although strays or two readings may keep the column text.
func (c *Column) Likely() schema.Type {
	if len(c.readings) == 0 || c.readings[0].fits < c.readings[0].misfits {
		return c.field.Type
	}
	return c.readings[0].Type
}

// DeclaredAs is the name by which the `columns` setting knows the column.
func (c *Column) DeclaredAs() string { return c.declaredAs }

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

// Undecidable is the error for a declared type whose values have two readings, if there is one.
func (c *Column) Undecidable() (err error) {
	c.walk(c.field.Name, func(path string, c *Column) {
		if err == nil && c.field.Type.Kind != schema.String && c.ambiguous {
			err = c.ambiguityError(path)
		}
	})
	return err
}

// Notices lists what was assumed or tolerated in a table's columns.
func (c *Column) Notices() []string {
	var notices, marked []string
	var markers int64
	columns := map[string][]string{}
	c.walk("", func(path string, c *Column) {
		if c.notice != "" {
			if columns[c.notice] == nil {
				notices = append(notices, c.notice)
			}
			columns[c.notice] = append(columns[c.notice], path)
		}
		if c.markers > 0 {
			marked, markers = append(marked, path), markers+c.markers
		}
	})
	for i, notice := range notices {
		subject := "column "
		if len(columns[notice]) > 1 {
			subject = "each of the columns "
		}
		notices[i] = subject + report.Names(columns[notice]) + " " + notice
	}
	if markers > 0 {
		notices = append(notices, fmt.Sprintf("markers such as NA, N/A, NULL or NaN were read as null in %s (cells: %d); set the column's `type` to string to keep them",
			report.Names(marked), markers))
	}
	if len(c.declarations) > 0 && len(c.members) > 0 {
		notices = append(notices, "`columns` names what this file does not have: "+report.Names(slices.Sorted(maps.Keys(c.declarations))))
	}
	return notices
}
