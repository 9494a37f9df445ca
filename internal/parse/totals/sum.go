package totals

import "math"

// Sum is a column's numbers, added up.
type Sum struct {
	Value float64
	Count int
	// First is the first of them, and Rounded says that they have fractions.
	First   float64
	Rounded bool
}

// Add takes in one number.
func (s *Sum) Add(number float64) {
	if s.Count == 0 {
		s.First = number
	}
	s.Value += number
	s.Count++
	s.Rounded = s.Rounded || number != math.Trunc(number)
}

// Figure is a number of a line that may be a total, with the decimals that it is printed with.
type Figure struct {
	Value    float64
	Decimals int
}

// AddsUpTo allows for the rounding of the figure, and of the rows. Zeros add up to anything's zero, so they prove nothing.
func (s Sum) AddsUpTo(f Figure) bool {
	return s.Count > 0 && f.Value != 0 && math.Abs(s.Value-f.Value) <= f.rounding()+s.rounding(f)
}

// AveragesTo is AddsUpTo for the mean.
func (s Sum) AveragesTo(f Figure) bool {
	count := float64(s.Count)
	return s.Count > 0 && math.Abs(s.Value/count-f.Value) <= f.rounding()+s.rounding(f)/count
}

// MayBeConstant reports whether the mean is just the first number, as it is in a column of one year.
func (s Sum) MayBeConstant() bool { return s.Value == s.First*float64(s.Count) }

func (f Figure) rounding() float64 { return 0.5*math.Pow10(-f.Decimals) + 1e-9*math.Abs(f.Value) }

// rounding is what the rows may have lost in print. Many such errors mostly cancel out.
func (s Sum) rounding(f Figure) float64 {
	if !s.Rounded {
		return 0
	}
	count := float64(s.Count)
	return min(count, 3*math.Sqrt(count)) * 0.5 * math.Pow10(-max(f.Decimals, 1))
}
