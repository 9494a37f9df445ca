// Package column turns cells into Arrow arrays, for every format.
//
// A Decision says how a column is read. A Converter is made from one, and
// fills its Buffers. Package infer makes the decisions; nothing here guesses.
package column

import (
	"slices"

	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// Decision is how one column is read. It is a plain value, so any number of
// converters can be made from it. Its Field is the part that feeds store and merge.
type Decision struct {
	schema.Field
	// Readers are the spellings to try. A value is taken if all that read it agree.
	Readers []schema.Spelling
	// KeepsReaders stops a number that only one of the Readers reads from ruling out the others.
	KeepsReaders bool
	// Lenient takes numbers that look like identifiers, and quoted values of a typed format.
	Lenient bool
	// Fixed stops the type from widening.
	Fixed bool
	// QuotedOnly text, in a typed format, does not take numbers or objects.
	QuotedOnly bool
	// NaNIsNull is for text that has had nothing else, as a dead sensor's has.
	NaNIsNull bool
	// TakesISO says that the format was declared for text, beside which a sheet may have true dates.
	TakesISO bool
}

// Prove records the spelling in use among those that the column has proved.
func (d *Decision) Prove() {
	if len(d.Readers) == 1 && !slices.Contains(d.Spellings, d.Readers[0]) {
		d.Spellings = append(slices.Clip(d.Spellings), d.Readers[0])
	}
}

// ISOFormat reads dates and timestamps as the product writes them.
const ISOFormat = "%Y-%m-%d" + value.AnyClock

// Known is the decision for a column whose own values do not say how they are written.
func (r *Rules) Known(field schema.Field) Decision {
	return Decision{Field: field, Readers: r.KnownSpellings(field)}
}

// KnownSpellings are those that a field has proved, or else the plain ones of its type.
func (r *Rules) KnownSpellings(field schema.Field) []schema.Spelling {
	var spellings []schema.Spelling
	for _, s := range field.Spellings {
		s.Zone = ""
		if s.Decimal != "" && s.Thousands == "" {
			s.Thousands = OtherMark(s.Decimal)
		}
		allowed := s.Decimal == "" || slices.Contains(r.Decimals, s.Decimal)
		if allowed && !slices.Contains(spellings, s) {
			spellings = append(spellings, s)
		}
	}
	switch {
	case spellings != nil:
		return spellings
	case field.Type.IsNumber():
		return r.OpenSpellings()
	case field.Type.Kind == schema.Time:
		return []schema.Spelling{{Format: value.AnyClock}}
	case field.Type.IsTemporal():
		return []schema.Spelling{{Format: ISOFormat}}
	}
	return nil
}
