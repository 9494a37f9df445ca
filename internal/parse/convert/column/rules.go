package column

import (
	"slices"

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
	Proved map[string]bool
	// Zone is the zone of times without an offset, if known.
	Zone *value.Zone
	// Changes counts the changes to any converter's decision.
	Changes int

	missing missing
	number  value.Number
	moment  value.Moment
	scratch []byte
	bounds  []uint32
}

// NewRules allows every mark. The markers mean null in any column, and zone may be "".
func NewRules(markers []string, zone string) (*Rules, error) {
	r := &Rules{
		Decimals: []string{".", ","},
		Groups:   value.GroupMarks,
		Proved:   map[string]bool{},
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

// TimestampFor is the narrowest type of timestamp for a moment.
func (r *Rules) TimestampFor(m *value.Moment) schema.Type {
	return schema.Type{Kind: schema.Timestamp, UTC: m.HasOffset || r.Zone != nil}
}

// OpenSpellings lists the spellings of a column that has shown only plain integers.
func (r *Rules) OpenSpellings() []schema.Spelling {
	decimals := r.likelyDecimals()
	spellings := make([]schema.Spelling, len(decimals))
	for i, decimal := range decimals {
		spelling := schema.Spelling{Decimal: decimal}
		if len(decimals) > 1 {
			spelling.Thousands = OtherMark(decimal)
		}
		spellings[i] = r.WithGrouping(spelling)
	}
	return spellings
}

func (r *Rules) likelyDecimals() []string {
	switch {
	case len(r.Decimals) <= 1:
		return r.Decimals
	case r.Proved["."] != r.Proved[","]:
		return slices.DeleteFunc(slices.Clone(r.Decimals), func(mark string) bool { return !r.Proved[mark] })
	case r.CommaLikely:
		return r.Decimals
	}
	return r.Decimals[:1]
}

// WithGrouping adds the grouping mark of the settings, which holds whether or not the sample has it.
func (r *Rules) WithGrouping(s schema.Spelling) schema.Spelling {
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
