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
	// Readers are the spellings to try.
	Readers []schema.Spelling
	// Choice says what is done about a value that the Readers do not agree on.
	Choice Choice
	// Lenient is for a declared type. It takes numbers that look like identifiers, yes and no, and quoted values of a typed format.
	Lenient bool
	// Fixed stops the type from widening.
	Fixed bool
	// Stored is for values that were stored under another type. They change nothing about the column.
	Stored bool
	// Trial takes values that are in doubt only for want of evidence, and records that in Doubts.
	Trial bool
	// HasWords says that words are expected among the values, however many different ones.
	HasWords bool
	// QuotedOnly text, in a typed format, does not take numbers or objects.
	QuotedOnly bool
	// NaNIsNull is for text that has had nothing else, as a dead sensor's has.
	NaNIsNull bool
	// TakesISO says that the format was declared for text, beside which a sheet may have true dates.
	TakesISO bool
}

// Choice is how a converter chooses among several Readers.
type Choice uint8

const (
	// ByEvidence takes a value if all that read it agree. A number that only one reads rules the others out.
	ByEvidence Choice = iota
	// ByAgreement is ByEvidence, but never rules a reader out.
	ByAgreement
	// ByOrder takes the first that reads a value.
	ByOrder
)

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
		s.Zone, s.ZoneInHeading = "", false
		s = s.InCentury(field.Century())
		if r.Century != 0 && s.ShortYear() {
			s.Century = r.Century
		}
		// Once the decimal mark is proved, the other can only be grouping.
		if s.Decimal != "" && s.Thousands == "" && slices.Contains(r.Groups, OtherMark(s.Decimal)) {
			s.Thousands = OtherMark(s.Decimal)
		}
		allowed := s.Decimal == "" || slices.Contains(r.Decimals, s.Decimal)
		for _, reader := range r.Readers(s, field.Sign) {
			if allowed && !slices.Contains(spellings, reader) {
				spellings = append(spellings, reader)
			}
		}
	}
	switch {
	case spellings != nil:
		return spellings
	case field.Type.IsNumber():
		return r.OpenSpellings(field.Sign)
	case field.Type.Kind == schema.Time:
		return []schema.Spelling{{Format: value.AnyClock}}
	case field.Type.IsTemporal():
		return []schema.Spelling{{Format: ISOFormat}}
	}
	return nil
}
