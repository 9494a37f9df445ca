package schema

import (
	"cmp"
	"slices"
)

// Reading is one way to read every value that a column has had.
type Reading struct {
	Type Type `json:"type"`
	// Spelling has no decimal mark for plain integers, which go with either.
	Spelling Spelling `json:"spelling,omitzero"`
	Sign     string   `json:"sign,omitempty"`
	Narrow   bool     `json:"narrow,omitempty"`

	// BareExponent says that only values such as 12E3 make the column floats, and they may be codes.
	BareExponent bool `json:"bare_exponent,omitempty"`
	// TwoCenturies says that a two-digit year could be in either, and no setting has said which.
	TwoCenturies bool `json:"two_centuries,omitempty"`
	// Span is where the dates lie, for as long as that may rule out year first.
	Span Span `json:"span,omitzero"`
}

// Readings are those that are still possible. They narrow alike over the rows of a file and the files of a feed.
type Readings []Reading

// Proved returns the one reading that is left, if nothing about it is in doubt.
func (p Readings) Proved() (Reading, bool) {
	if len(p) != 1 {
		return Reading{}, false
	}
	return p[0], !p[0].BareExponent && !p[0].TwoCenturies
}

// Conventions is a set of decimal marks and orders of day and month.
type Conventions map[string]bool

// Add records the conventions that spellings follow.
func (c Conventions) Add(spellings ...Spelling) Conventions {
	for _, s := range spellings {
		if convention := s.Convention(); convention != "" {
			c[convention] = true
		}
	}
	return c
}

// Following keeps the readings that follow the conventions, if that leaves exactly one. Else it keeps all.
func (p Readings) Following(conventions Conventions) Readings {
	if len(p) <= 1 {
		return p
	}
	breaks := func(r Reading) bool { return !conventions[r.Spelling.Convention()] }
	if kept := slices.DeleteFunc(slices.Clone(p), breaks); len(kept) == 1 {
		return kept
	}
	return p
}

// and returns the readings that hold for the values of both. later has the newer settings.
func (p Readings) and(later Readings) (both Readings) {
	for _, a := range p {
		for _, b := range later {
			if r, ok := a.and(b); ok && !slices.Contains(both, r) {
				both = append(both, r)
			}
		}
	}
	return both.Weighed()
}

func (r Reading) and(later Reading) (Reading, bool) {
	spelling, sameSpelling := r.Spelling.and(later.Spelling)
	if r.Spelling.Zone != later.Spelling.Zone && r.Type.Kind == Timestamp {
		r.Type.UTC = later.Type.UTC // the text is yet to be read, so `timezone` can still change
	}
	t, sameFamily := r.field().common(later.field())
	if !sameSpelling || !sameFamily || r.Spelling.zoneClashes(later.Spelling) || !signsMix(r.Sign, later.Sign) {
		return Reading{}, false
	}
	return Reading{
		Type:         t,
		Spelling:     spelling,
		Sign:         cmp.Or(r.Sign, later.Sign),
		Narrow:       r.Narrow || later.Narrow,
		BareExponent: (r.BareExponent || later.BareExponent) && !r.hasFractions() && !later.hasFractions(),
		TwoCenturies: (r.TwoCenturies || later.TwoCenturies) && spelling.Century == 0,
		Span:         r.Span.and(later.Span),
	}, true
}

func (r Reading) hasFractions() bool {
	return r.Type.IsNumber() && r.Type.Kind != Int && !r.BareExponent
}

// field is an unnamed column that has proved the reading.
func (r Reading) field() Field {
	f := Field{Type: r.Type, Sign: r.Sign, Narrow: r.Narrow}
	if r.Spelling != (Spelling{}) {
		f.Spellings = []Spelling{r.Spelling}
	}
	return f
}

// severalDates is the fewest different dates whose spread says anything.
const severalDates = 3

// Span is the earliest and latest of some dates, in seconds.
type Span struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// Dates counts the different ones, up to severalDates.
	Dates int `json:"dates"`
}

// With returns the span with one more date.
func (s Span) With(date int64) Span {
	if s.Dates == 0 {
		return Span{First: date, Last: date, Dates: 1}
	}
	if date != s.First && date != s.Last {
		s.Dates = min(s.Dates+1, severalDates)
	}
	s.First, s.Last = min(s.First, date), max(s.Last, date)
	return s
}

// and is no span if either has been dropped.
func (s Span) and(other Span) Span {
	if s.Dates == 0 || other.Dates == 0 {
		return Span{}
	}
	both := s.With(other.First).With(other.Last)
	both.Dates = max(both.Dates, other.Dates)
	return both
}

func (s Span) length() int64 { return s.Last - s.First }

// Weighed rules out year first for dates such as 23/04/16, if several lie less
// than half as far apart without it. Once they have lain closer together with
// it, the spans are dropped: year first is never guessed, but stays possible.
func (p Readings) Weighed() Readings {
	isYearFirst := func(r Reading) bool { return r.Spelling.Order() == "ymd" }
	at := slices.IndexFunc(p, isYearFirst)
	if at < 0 || len(p) == 1 {
		return p.withoutSpans()
	}
	yearFirst := p[at].Span
	if yearFirst.Dates < severalDates {
		return p
	}
	others := slices.DeleteFunc(slices.Clone(p), isYearFirst)
	closest := slices.MinFunc(others, func(a, b Reading) int { return cmp.Compare(a.Span.length(), b.Span.length()) }).Span
	switch {
	case 2*closest.length() < yearFirst.length():
		return others.withoutSpans()
	case yearFirst.length() < closest.length():
		return p.withoutSpans()
	}
	return p
}

func (p Readings) withoutSpans() Readings {
	if !slices.ContainsFunc(p, func(r Reading) bool { return r.Span.Dates > 0 }) {
		return p
	}
	p = slices.Clone(p)
	for i := range p {
		p[i].Span = Span{}
	}
	return p
}

// tellsMore reports whether p is worth storing in place of before. Spans that
// have only grown are not, or a feed would write its schema for every file.
func (p Readings) tellsMore(before Readings) bool {
	return !slices.EqualFunc(p, before, func(a, b Reading) bool {
		a.Span.First, a.Span.Last = b.Span.First, b.Span.Last
		return a == b
	})
}

// Narrowed returns an undecided column once it has had values with these
// readings. It is text for good if no reading holds for all that it has had.
func (f Field) Narrowed(readings Readings) Field {
	if f.Possible != nil {
		readings = f.Possible.and(readings)
	}
	switch {
	case len(readings) == 0:
		f.Open, f.Unsurveyed, f.Possible = false, false, nil
	case readings.tellsMore(f.Possible):
		f.Possible = readings
	}
	return f
}

// readings are those of a file's column. Text and nested values have none.
func (f Field) readings() Readings {
	if f.Possible != nil || f.Type.Kind == String || f.Type.IsNested() {
		return f.Possible
	}
	r := Reading{Type: f.Type, Sign: f.Sign, Narrow: f.Narrow}
	if len(f.Spellings) > 0 {
		r.Spelling = f.Spellings[len(f.Spellings)-1]
	}
	return Readings{r}
}

// isBlank reports whether a column has had nothing but nulls, marks for no value and bounds.
func (f Field) isBlank() bool { return f.Open && f.Possible == nil }

// settled gives a column the type of the one reading that is left to it, if there is one.
func (f Field) settled(conventions Conventions) Field {
	r, proved := f.Possible.Following(conventions).Proved()
	if !proved || f.Unsurveyed {
		return f
	}
	decided := r.field().named(f)
	decided.Declares = f.Declares
	return decided
}

// named returns the column under the name and unit of another.
func (f Field) named(as Field) Field {
	f.Name, f.SourceName, f.Unit = as.Name, as.SourceName, as.Unit
	return f
}
