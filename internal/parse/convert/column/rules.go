package column

import (
	"cmp"
	"slices"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// Rules are what the converters of one file share. They are for one goroutine.
type Rules struct {
	// Trim drops the blanks around unquoted text.
	Trim bool
	// Decimals and Groups are the marks that numbers may have.
	Decimals, Groups []string
	// CommaLikely says that the file goes with decimal commas, so 1.234 has two readings.
	CommaLikely bool
	// Proved has the decimal marks and date orders that the file's columns have proved.
	Proved schema.Conventions
	// Century is the first year of the hundred that two digits stand for, if that is set.
	Century int
	// Zone is the zone of times without an offset, if known.
	Zone *value.Zone
	// Changes counts the changes to any converter's decision.
	Changes int
	// Memory is the account of the file or part.
	Memory *allowance.Account

	missing missing
	number  value.Number
	moment  value.Moment
	scratch []byte
	bounds  []uint32
	zeros   []int64
}

// NewRules allows every mark. The markers mean null in any column, and zone may be "".
func NewRules(markers []string, zone string) (*Rules, error) {
	r := &Rules{
		Decimals: []string{".", ","},
		Groups:   value.GroupMarks,
		Proved:   schema.Conventions{},
		missing:  newMissing(markers),
	}
	var err error
	if zone != "" {
		r.Zone, err = value.LoadZone(zone)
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

// TimestampFor is the narrowest type of timestamp for a moment, in a zone that may be nil.
func TimestampFor(m *value.Moment, zone *value.Zone) schema.Type {
	return schema.Type{Kind: schema.Timestamp, UTC: m.HasOffset || zone != nil}
}

// OpenSpellings lists the spellings of a column that has shown only plain integers.
func (r *Rules) OpenSpellings(sign string) []schema.Spelling {
	decimals := r.likelyDecimals(sign)
	spellings := make([]schema.Spelling, len(decimals))
	for i, decimal := range decimals {
		spelling := schema.Spelling{Decimal: decimal}
		if len(decimals) > 1 {
			spelling.Thousands = OtherMark(decimal)
		}
		spellings[i] = r.withGrouping(spelling)
	}
	return spellings
}

// Readers are the spellings to read a column in, given the one that its values have shown.
func (r *Rules) Readers(shown schema.Spelling, sign string) []schema.Spelling {
	switch {
	case shown.Format != "":
		return []schema.Spelling{shown}
	case shown.Decimal != "":
		return []schema.Spelling{r.withGrouping(shown)}
	}
	readers := r.OpenSpellings(sign)
	for i := range readers {
		readers[i].Thousands = cmp.Or(shown.Thousands, readers[i].Thousands)
	}
	return readers
}

// DoubtsDot reports whether 1.200 has two readings in a column with a sign.
func (r *Rules) DoubtsDot(sign string) bool { return r.CommaLikely || schema.IsCurrency(sign) }

func (r *Rules) likelyDecimals(sign string) []string {
	switch {
	case len(r.Decimals) <= 1:
		return r.Decimals
	case r.Proved["."] != r.Proved[","]:
		return slices.DeleteFunc(slices.Clone(r.Decimals), func(mark string) bool { return !r.Proved[mark] })
	case r.DoubtsDot(sign):
		return r.Decimals
	}
	return r.Decimals[:1]
}

// withGrouping adds the grouping mark of the settings, which holds whether or not the sample has it.
func (r *Rules) withGrouping(s schema.Spelling) schema.Spelling {
	if s.Thousands == "" && len(r.Groups) < len(value.GroupMarks) {
		s.Thousands = r.Groups[0]
	}
	return s
}

// OtherMark is the comma for the dot, and the dot for the comma.
func OtherMark(decimal string) string {
	if decimal == "." {
		return ","
	}
	return "."
}
