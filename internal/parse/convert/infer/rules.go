package infer

import (
	"slices"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Rules are what the columns of one file share: its settings, and what its sample has proved.
type Rules struct {
	*column.Rules
	// Whole says that the sample is the whole file.
	Whole bool
	// OtherWriter says that the file is delimited unlike its feed's earlier ones, whose decimal mark then says nothing of its own.
	OtherWriter bool
	// Added names the columns that the file's rows get from elsewhere, unless its sample has them.
	Added []string
	// Feed has the columns that the feed has stored, which a heading does not overrule.
	Feed schema.Schema

	infersTypes bool
	dateOrder   string
	// disproved are the orders of dates that a heading gives and its values contradict.
	disproved []string
	// inFeed says that a feed will go by what the file shows.
	inFeed bool
	number value.Number
	trial  *column.Converter // lent to each trial conversion
}

// NewRules reads the settings, which must be valid.
func NewRules(s settings.Parser, memory *allowance.Account) (*Rules, error) {
	shared, err := column.NewRules(s.Missing.Strings(), s.Timezone)
	if err != nil {
		return nil, err
	}
	shared.Memory = memory
	shared.Century = s.CenturyStart
	shared.Trim = settings.On(s.Trim)
	if s.Thousands != nil {
		mark := settings.Mark(*s.Thousands)
		shared.Groups = []string{mark}
		if mark == " " {
			shared.Groups = []string{" ", "\u00a0", "\u202f"}
		}
		shared.Decimals = slices.DeleteFunc(shared.Decimals, func(decimal string) bool { return decimal == mark })
	}
	if s.Decimal != "" {
		shared.Decimals = []string{settings.Mark(s.Decimal)}
	}
	return &Rules{
		Rules:       shared,
		infersTypes: settings.On(s.InferTypes),
		dateOrder:   s.DateOrder,
		trial:       column.New(column.Decision{}, shared),
	}, nil
}

// Inferring returns the rules as they would be with `infer_types` on.
func (r *Rules) Inferring() *Rules {
	inferring := *r
	inferring.infersTypes = true
	return &inferring
}

// Declaration is what the settings say about a column.
type Declaration struct {
	Rename, Format, Unit string
	Type                 *schema.Type
	// BySetting says that the user has declared the type, so that it replaces a feed's.
	BySetting bool
	// Widens lets the type widen as an inferred one does.
	Widens bool
	// Spellings are those that the column has proved elsewhere.
	Spellings []schema.Spelling
	// Heading stands for the column's own, where it is made of others.
	Heading string
}

// typeForFeed is the type that a feed must have for the declaration, if it needs any.
func (d Declaration) typeForFeed(inFile schema.Type) *schema.Type {
	switch {
	case d.Type != nil || d.Format == "":
		return d.Type
	case inFile.Kind == schema.Time:
		return &inFile
	}
	return &schema.Type{Kind: schema.Timestamp} // a format alone does not make timestamps dates
}

// Declarations reads the `columns` setting, which must be valid.
func Declarations(columns []settings.Column) map[string]Declaration {
	declared := make(map[string]Declaration, len(columns))
	for _, entry := range columns {
		d := Declaration{Rename: entry.Rename, Format: entry.Format, Unit: entry.Unit, BySetting: true}
		if t, err := schema.ParseType(entry.Type); err == nil {
			d.Type = &t
		}
		declared[string(entry.Name)] = d
	}
	return declared
}
