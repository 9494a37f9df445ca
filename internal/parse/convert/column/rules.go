// Package column turns cells into Arrow arrays. It holds the one inference and
// the one set of converters that serve every format.
package column

import (
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Rules are what the columns of one file share: its settings, and what its sample has proved.
type Rules struct {
	// CommaLikely says that the file's delimiter goes with decimal commas, so 1.234 has two readings.
	CommaLikely bool
	// Whole says that the sample is the whole file.
	Whole bool
	// Zone is the zone of times without an offset, if known.
	Zone *value.Zone
	// Changes counts the changes to any column's Field.
	Changes int

	ending           bool // the block being converted is the last
	trim, infer      bool
	decimals, groups []string
	dateOrder        string
	missing          missing
	proved           map[string]bool // decimal marks and date orders

	number  value.Number
	moment  value.Moment
	scratch []byte
	bounds  []uint32
	spare   buffers // lent to each trial conversion
}

// NewRules reads the settings, which must be valid.
func NewRules(s settings.Parser) (*Rules, error) {
	r := &Rules{
		trim: settings.On(s.Trim), infer: settings.On(s.InferTypes), dateOrder: s.DateOrder,
		decimals: []string{".", ","}, groups: value.GroupMarks, missing: newMissing(s.Missing), proved: map[string]bool{},
	}
	if s.Thousands != nil {
		mark := settings.Mark(*s.Thousands)
		r.groups = []string{mark}
		if mark == " " {
			r.groups = []string{" ", "\u00a0", "\u202f"}
		}
		r.decimals = slices.DeleteFunc(r.decimals, func(decimal string) bool { return decimal == mark })
	}
	if s.Decimal != "" {
		r.decimals = []string{settings.Mark(s.Decimal)}
	}
	var err error
	if s.Timezone != "" {
		r.Zone, err = value.LoadZone(s.Timezone)
	}
	return r, err
}

// Value returns cell i as a typed column sees it, and whether it is null in any column.
// The text is valid until the next call.
func (r *Rules) Value(src *cells.Column, i int) (text []byte, quoted, null bool) {
	text, quoted = src.Text(i, &r.scratch)
	text = cells.Trim(text)
	return text, quoted, len(text) == 0 || r.missing.matches(text)
}

// IsNull reports whether trimmed text stands for no value in a typed column.
func (r *Rules) IsNull(text []byte) bool {
	return len(text) == 0 || r.missing.matches(text) || value.IsMarker(text)
}

// undecided lists the spellings of a column that has shown only plain integers.
func (r *Rules) undecided() []schema.Spelling {
	decimals := r.decimals
	if len(decimals) > 1 && r.proved["."] != r.proved[","] {
		decimals = slices.DeleteFunc(slices.Clone(decimals), func(mark string) bool { return !r.proved[mark] })
	} else if len(decimals) > 1 && !r.CommaLikely {
		decimals = decimals[:1]
	}
	spellings := make([]schema.Spelling, len(decimals))
	for i, decimal := range decimals {
		if spellings[i].Decimal = decimal; len(decimals) > 1 {
			spellings[i].Thousands = otherMark(decimal)
		}
		spellings[i] = r.withGrouping(spellings[i])
	}
	return spellings
}

// withGrouping adds the grouping mark of the settings, which holds whether or not the sample has it.
func (r *Rules) withGrouping(s schema.Spelling) schema.Spelling {
	if s.Thousands == "" && len(r.groups) < len(value.GroupMarks) {
		s.Thousands = r.groups[0]
	}
	return s
}

func otherMark(decimal string) string {
	if decimal == "." {
		return ","
	}
	return "."
}
