package infer

import (
	"bytes"
	"slices"

	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// trial is how one reading went on the sample.
type trial struct {
	schema.Reading
	outcome
	// checksum is of the values, for dates that have another order.
	checksum int64

	exponents, rounded int
	// tooLong says that a number did not fit for its digits.
	tooLong bool
}

// outcome counts the sample's values by how they went.
type outcome struct {
	fits          int
	words, bounds int
	// others are misfits with digits, which speak against the reading.
	others int
	// examples are the rows of the first few different misfits, and texts what they hold.
	examples []int
	texts    []string

	parentheses bool
	// identifiers says that an integer has a leading zero or is past int64.
	identifiers bool
}

func (o *outcome) strays() int { return o.words + o.bounds }

// try converts the sample in a reading. Numbers that neither int64 nor float64 holds are tried again as decimals.
func (s *survey) try(guess schema.Reading, mostOthers int) trial {
	t := s.convert(guess, mostOthers)
	if s.want != nil {
		return t
	}
	if (t.tooLong || t.rounded > 0 || t.identifiers) && s.contains(guess.Spelling.Decimal) {
		guess.Type = schema.Type{Kind: schema.Decimal, Precision: 1}
		if exact := s.convert(guess, 0); exact.others == 0 {
			return exact
		}
	}
	t.others += t.rounded
	return t
}

func (s *survey) contains(mark string) bool {
	for i := range s.Len {
		if bytes.Contains(s.Raw(i), []byte(mark)) {
			return true
		}
	}
	return false
}

// convert goes in growing steps, so that a wrong reading is dropped early.
func (s *survey) convert(guess schema.Reading, mostOthers int) trial {
	t := trial{Reading: guess}
	converter := s.rules.trial
	converter.SetZone(s.zone)
	converter.Become(column.Decision{
		Field:   schema.Field{Type: guess.Type, Sign: guess.Sign},
		Readers: []schema.Spelling{guess.Spelling},
		Lenient: s.want != nil && guess.Type.IsNumber(),
		Trial:   true,
	})
	for from, step := 0, 8; from < s.Len && t.others <= mostOthers && 2*t.strays() <= s.Len; from, step = from+step, step*8 {
		part := s.Slice(from, min(from+step, s.Len))
		converter.Append(&part)
		for _, misfit := range converter.Misfits {
			if row := from + misfit.Row; s.judges(row) {
				t.count(row, misfit.Text, misfit.Reason)
			}
		}
		if converter.Type().Kind == schema.String {
			t.identifiers = true
			t.others += mostOthers + 1
			t.fits = 1
			return t
		}
	}
	t.sumUp(converter)
	return t
}

func (t *trial) count(row int, text, reason string) {
	switch {
	case reason == column.RepeatedTime, reason == column.SkippedTime:
		t.fits++
		return
	case reason == column.BareExponent:
		t.exponents++
		return
	case reason == column.TooManyDigits:
		t.rounded++
		return
	case !value.HasDigit([]byte(text)):
		t.words++
	case value.IsBound([]byte(text)):
		t.bounds++
	default:
		t.others++
		var n value.Number
		t.tooLong = t.tooLong || t.Type.IsNumber() && n.Parse([]byte(text), &t.Spelling) && !n.Identifier
	}
	if len(t.texts) <= column.FewWords && !slices.Contains(t.texts, text) {
		t.examples = append(t.examples, row)
		t.texts = append(t.texts, text)
	}
}

func (t *trial) sumUp(converter *column.Converter) {
	d := converter.Decision()
	values, state := converter.Values()
	t.Type, t.Sign, t.Narrow = d.Type, d.Sign, d.Narrow
	t.TwoCenturies = converter.Doubts.TwoCenturies
	t.parentheses = converter.Doubts.Parentheses
	t.fits += bytes.Count(state, []byte{simd.Valid}) + t.exponents
	if t.Type == intType && t.Spelling.Thousands != "." && t.Spelling.Thousands != "," {
		t.Spelling.Decimal = "" // these integers have shown none
	}
	if t.Type == intType && t.exponents > 0 {
		t.Type.Kind = schema.Float
		t.BareExponent = true
	}
	if t.Spelling.Order() == "" {
		return
	}
	perSecond := column.PerSecond(t.Type)
	for i, v := range values {
		if state[i] == simd.Valid {
			t.checksum = t.checksum*31 + v
			t.Span = t.Span.With(v)
		}
	}
	t.Span.First, t.Span.Last = seconds(t.Span.First, perSecond), seconds(t.Span.Last, perSecond)
}

func seconds(v, perSecond int64) int64 {
	if perSecond == 0 {
		return v * value.SecondsPerDay
	}
	return v / perSecond
}
