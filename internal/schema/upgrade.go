package schema

import "slices"

// firstReleaseCentury is the one that the first release read every two-digit year in.
const firstReleaseCentury = 1969

// FromFirstRelease returns columns that the first release stored, with what it took for granted written out.
func FromFirstRelease(columns Schema) Schema {
	columns = slices.Clone(columns)
	for i := range columns {
		f := &columns[i]
		f.Fields = FromFirstRelease(f.Fields)
		f.Unsurveyed = f.Open
		f.AssumesDot = f.Type.IsNumber() && f.Type.Kind != Int && len(f.Spellings) == 0
		f.Spellings = slices.Clone(f.Spellings)
		for n, s := range f.Spellings {
			f.Spellings[n] = s.InCentury(firstReleaseCentury)
		}
	}
	return columns
}
