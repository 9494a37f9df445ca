package table

import (
	"slices"
	"strings"

	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Described is a column as a preview shows it.
type Described struct {
	Name       string  `json:"name"`
	Type       string  `json:"type"`
	Unit       string  `json:"unit,omitempty"`
	SourceName *string `json:"source_name,omitempty"`
	Format     string  `json:"format,omitempty"`
}

// Describe lists the columns, without _rescued.
func (b *Batch) Describe() []Described {
	described := []Described{}
	for _, c := range b.Columns.Members() {
		field := c.Field()
		spelling, _ := c.Spelling()
		described = append(described, Described{field.Name, field.TypeName(), field.UnitOrSign(), field.SourceName, spelling.Format})
	}
	return described
}

// Spellings lists those that the file's columns have shown, and those that an undecided one could have.
func (b *Batch) Spellings() (spellings []schema.Spelling) {
	for _, c := range b.Columns.Members() {
		if proved := c.Field().Spellings; proved != nil {
			spellings = append(spellings, proved...)
		} else if spelling, ok := c.Spelling(); ok && c.Type().Kind != schema.Int {
			spellings = append(spellings, spelling)
		}
		if c.Undecided() {
			spellings = append(spellings, rivalSpellings(c.Field().Possible)...)
		}
	}
	return spellings
}

// rivalSpellings are those of the readings, if a decimal mark or an order of dates would choose among them.
func rivalSpellings(possible schema.Readings) (spellings []schema.Spelling) {
	for _, r := range possible {
		if len(possible) > 1 && !r.BareExponent {
			spellings = append(spellings, r.Spelling)
		}
	}
	return spellings
}

// Pin declares every column whose type the file has proved.
func (t *Table) Pin(s *settings.Parser) {
	given := s.Columns
	s.Columns = nil
	for _, c := range t.Columns.Members() {
		field := c.Field()
		pinned := settings.Column{Name: settings.Literal(c.DeclaredAs()), Unit: field.Unit}
		pinned.Required = slices.ContainsFunc(given, func(entry settings.Column) bool {
			return entry.Required && strings.EqualFold(string(entry.Name), c.DeclaredAs())
		})
		if c.DeclaredAs() != field.Name {
			pinned.Rename = field.Name
		}
		// A declared type takes more than an inferred one, so it could change a value that was rescued.
		takesMore := c.HasRescued && field.Type.IsNumber() && !c.Decision().Lenient
		if spelling, _ := c.Spelling(); !field.Open && !field.Type.IsNested() && !takesMore {
			pinned.Type, pinned.Format = field.Type.String(), spelling.Format
		}
		s.Columns = append(s.Columns, pinned)
	}
}
