package schema

import (
	"cmp"
	"slices"
	"strings"
)

// Percent is the sign of percentages. Any other is a currency's.
const Percent = "%"

// IsCurrency reports whether a column's sign is a currency's.
func IsCurrency(sign string) bool { return sign != "" && sign != Percent }

// signsMix reports whether numbers with two signs can share a column. An amount may lack its currency.
func signsMix(a, b string) bool {
	return a == b || a == "" && IsCurrency(b) || b == "" && IsCurrency(a)
}

// Spelling is one way of writing numbers or times.
type Spelling struct {
	Decimal   string `json:"decimal,omitempty"`
	Thousands string `json:"thousands,omitempty"`
	Format    string `json:"format,omitempty"`
	// Zone is the time zone of times written without an offset.
	Zone string `json:"zone,omitempty"`
	// ZoneInHeading says that the file gave the zone, and no setting. With no Zone, it marks values whose zones are not known.
	ZoneInHeading bool `json:"zone_in_heading,omitempty"`
	// Century is the first of the hundred years that two digits stand for, if that is known.
	Century int `json:"century,omitempty"`
}

// ShortYear reports whether years have two digits.
func (s Spelling) ShortYear() bool {
	return strings.Contains(s.Format, "%y") || strings.Contains(s.Format, "%D")
}

// InCentury gives two-digit years a century, unless they have one.
func (s Spelling) InCentury(first int) Spelling {
	if s.Century == 0 && first != 0 && s.ShortYear() {
		s.Century = first
	}
	return s
}

// Order is dmy, mdy or ymd for a date whose parts could be taken in another order, and "" for any other.
func (s Spelling) Order() string {
	day, month := strings.Index(s.Format, "%d"), strings.Index(s.Format, "%m")
	long, short := strings.Index(s.Format, "%Y"), strings.Index(s.Format, "%y")
	switch {
	case day < 0, month < 0, long >= 0 && long < month:
		return ""
	case short >= 0 && short < month:
		return "ymd"
	case day < month:
		return "dmy"
	}
	return "mdy"
}

// Convention is what a spelling has in common with those of other columns and
// files: its decimal mark, or its order of day and month.
func (s Spelling) Convention() string { return s.Decimal + s.Order() }

// and returns the spelling that reads what both do, if they differ only in what one has not shown.
func (s Spelling) and(later Spelling) (Spelling, bool) {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	both := later.InCentury(s.Century)
	both.Decimal = cmp.Or(later.Decimal, s.Decimal)
	both.Thousands = cmp.Or(later.Thousands, s.Thousands)
	return both, s.Format == later.Format && agree(s.Decimal, later.Decimal) && agree(s.Thousands, later.Thousands)
}

// Century is the one that the column's two-digit years were last read in, or 0.
func (f Field) Century() int {
	for _, s := range slices.Backward(f.Spellings) {
		if s.Century != 0 {
			return s.Century
		}
	}
	return 0
}

// conventions are those that any of the columns has proved.
func (s Schema) conventions(into Conventions) Conventions {
	for _, f := range s {
		f.Fields.conventions(into.Add(f.Spellings...))
	}
	return into
}
