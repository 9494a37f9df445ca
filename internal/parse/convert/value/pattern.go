package value

import (
	"arrowfeed/internal/parse/convert/simd"
)

var partRanges = [simd.Second + 1][2]int16{{0, 99}, {0, 99}, {1, 12}, {1, 31}, {0, 23}, {0, 59}, {0, 59}}

// Pattern describes the cells that differ from this one only in their digits,
// for a column that keeps so many digits of a second. The caller sets its
// range and offset. Days of the year and Unix times have no pattern.
func (m *Moment) Pattern(fractionDigits int) (simd.TimePattern, bool) {
	var p simd.TimePattern
	for i := range p.At {
		p.At[i] = [2]uint8{simd.NoDigit, simd.NoDigit}
		p.Max[i] = 99
	}
	if m.ordinal || m.parts[simd.Hour].value == 24 {
		return p, false
	}
	for i, part := range m.parts {
		if part.digits == 0 {
			p.Add[i] = int16(part.value)
			continue
		}
		p.Min[i], p.Max[i] = partRanges[i][0], partRanges[i][1]
		for d := range part.digits {
			p.At[i][2-part.digits+d] = uint8(part.at + d)
		}
	}
	if year := m.parts[simd.Year]; year.digits > 0 && m.parts[simd.Century].digits == 0 {
		p.Min[simd.Year], p.Max[simd.Year] = int16(m.shortYears[0]), int16(m.shortYears[1])
	}
	if m.meridiem != 0 {
		p.Min[simd.Hour], p.Max[simd.Hour] = 1, 11
		p.Add[simd.Hour] = int16(m.hourShift())
		if hour := int16(m.parts[simd.Hour].value); hour%12 == 0 {
			p.Min[simd.Hour], p.Max[simd.Hour] = hour, hour
		}
	}
	for d := range min(m.fraction.digits, fractionDigits) {
		place := 10 - fractionDigits + d
		p.At[simd.Fraction+place/2][place%2] = uint8(m.fraction.at + d)
	}
	return p, true
}
