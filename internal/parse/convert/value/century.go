package value

import "arrowfeed/internal/parse/convert/simd"

// With no century set, two-digit years below these are 20xx and those above 19xx.
// The ones between are as often years of birth as of expiry.
const (
	firstDoubtfulYear = 40
	lastDoubtfulYear  = 68
)

// InCentury returns the format with its two-digit years in the hundred that begins with a year.
func (f *Format) InCentury(first int) *Format {
	if first == f.century || !f.ShortYear {
		return f
	}
	placed := *f
	placed.century = first
	return &placed
}

// placeShortYear gives a two-digit year its century.
func (m *Moment) placeShortYear(first int) {
	year := m.parts[simd.Year].value
	place := func(century, from, to int) {
		m.parts[simd.Century].value = century
		m.shortYears = [2]int{from, to}
	}
	switch {
	case first != 0 && year >= first%100:
		place(first/100, first%100, 99)
	case first != 0:
		place(first/100+1, 0, first%100-1)
	case year < firstDoubtfulYear:
		place(20, 0, firstDoubtfulYear-1)
	case year > lastDoubtfulYear:
		place(19, lastDoubtfulYear+1, 99)
	default:
		place(20, firstDoubtfulYear, lastDoubtfulYear)
		m.TwoCenturies = true
	}
}
