package detect

import (
	"slices"
	"strconv"
)

// namesYears reports whether a row's numbers are years that head columns of other numbers.
func (p *profile) namesYears(r *row) bool {
	years := yearsInOrder(r)
	if years == nil {
		return false
	}
	below, yearsBelow := p.countBelowValues(r)
	hasLabel := r.kinds[0] != number
	if len(years) == 1 {
		return hasLabel && below > 0 && yearsBelow == 0
	}
	unbrokenRun := len(years) > 2 && years[len(years)-1]-years[0] == len(years)-1
	return yearsBelow*2 <= below || hasLabel && unbrokenRun
}

// yearsInOrder returns a row's values from the least, if they are years that only rise or only fall.
func yearsInOrder(r *row) (years []int) {
	for c, k := range r.kinds {
		if !k.isValue() {
			continue
		}
		year, ok := asYear(r.cells[c])
		if !ok {
			return nil
		}
		years = append(years, year)
	}
	if len(years) > 1 && years[0] > years[1] {
		slices.Reverse(years)
	}
	for i := 1; i < len(years); i++ {
		if years[i] <= years[i-1] {
			return nil
		}
	}
	return years
}

// countBelowValues counts the body's cells in the columns where a row has values, and the years among them.
func (p *profile) countBelowValues(r *row) (cells, years int) {
	for _, other := range p.picked {
		for c, cell := range other.cells[:min(len(other.cells), len(r.kinds))] {
			if other == r || cell == "" || !r.kinds[c].isValue() {
				continue
			}
			cells++
			if _, ok := asYear(cell); ok {
				years++
			}
		}
	}
	return cells, years
}

func asYear(cell string) (year int, ok bool) {
	if len(cell) != 4 {
		return 0, false
	}
	year, err := strconv.Atoi(cell)
	return year, err == nil && year >= 1800 && year <= 2100
}
