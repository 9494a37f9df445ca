package column

import (
	"math"
	"slices"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// missing holds the markers of the `missing` setting.
type missing struct {
	texts  []string
	ints   []int64
	floats []float64
	// starts has the first bytes of all the ways to write a marker.
	starts [256]bool
	number value.Number
}

var plainSpellings = [...]schema.Spelling{{Decimal: "."}, {Decimal: ","}}

func newMissing(markers []string) missing {
	var m missing
	for _, marker := range markers {
		text := strings.TrimSpace(marker)
		if text == "" {
			continue
		}
		m.texts = append(m.texts, text)
		m.starts[text[0]] = true
		if m.parse([]byte(text)) {
			m.addNumber(&m.number)
		}
	}
	return m
}

// addNumber makes a marker match by its value.
func (m *missing) addNumber(n *value.Number) {
	if i, ok := n.Int(); ok {
		m.ints = append(m.ints, i)
	}
	f, exact, _ := n.Nearest()
	if !exact {
		return
	}
	m.floats = append(m.floats, f)
	isWhole := f == math.Trunc(f) && math.Abs(f) < 1<<53
	if isWhole && !n.Integer {
		m.ints = append(m.ints, int64(f))
	}
	if f <= 0 {
		m.starts['-'] = true
	}
	if f >= 0 {
		for _, b := range []byte("+.,0123456789") {
			m.starts[b] = true
		}
	}
}

func (m *missing) parse(text []byte) bool {
	return (m.number.Parse(text, &plainSpellings[0]) || m.number.Parse(text, &plainSpellings[1])) && !m.number.Identifier
}

func (m *missing) matches(text []byte) bool {
	if !m.starts[text[0]] {
		return false
	}
	for _, marker := range m.texts {
		if marker == string(text) {
			return true
		}
	}
	if m.floats == nil || !m.parse(text) {
		return false
	}
	if i, ok := m.number.Int(); ok {
		return slices.Contains(m.ints, i)
	}
	// 1,000 is not the marker 1 unless the column says so, and then clear finds it.
	if point := len(text) - 4; point > 0 && text[point] == ',' {
		return false
	}
	f, exact, _ := m.number.Nearest()
	return exact && slices.Contains(m.floats, f)
}

// nextSuspect returns the first cell from a position on that starts as a marker does.
func (m *missing) nextSuspect(src *cells.Column, from int) int {
	if m.texts == nil {
		return src.Len
	}
	for i := from; i < src.Len; i++ {
		start := src.Bounds[i*src.Stride] + 1
		if src.Data[start] == src.Quote {
			start++
		}
		if first := src.Data[start]; m.starts[first] || cells.IsBlank(first) {
			return i
		}
	}
	return src.Len
}

// clear makes null the converted numbers that equal a marker.
func (m *missing) clear(kind schema.Kind, values []int64, state []byte) {
	clearAll := func(bits int64) {
		for i, v := range values {
			if v == bits && state[i] == simd.Valid {
				values[i], state[i] = 0, simd.Null
			}
		}
	}
	if kind == schema.Int {
		for _, marker := range m.ints {
			clearAll(marker)
		}
		return
	}
	for _, marker := range m.floats {
		clearAll(int64(math.Float64bits(marker)))
		if marker == 0 {
			clearAll(int64(math.Float64bits(-marker)))
		}
	}
}
