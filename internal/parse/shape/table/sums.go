package table

import (
	"bytes"
	"math"

	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/totals"
	"arrowfeed/internal/schema"
)

// runningSums add up the numbers of a file of several blocks as they are converted, for a total that may come at its end.
type runningSums struct{ columns []totals.Sum }

// add takes in a table's rows from a position on.
func (s *runningSums) add(table *infer.Column, width, from int) {
	if s.columns == nil {
		s.columns = make([]totals.Sum, width)
	}
	for i := range s.columns {
		c := table.Reading(i)
		kind := c.Type().Kind
		if kind != schema.Int && kind != schema.Float {
			continue
		}
		values, state := c.Values()
		sum := &s.columns[i]
		if first := bytes.IndexByte(state[from:], simd.Valid); sum.Count == 0 && first >= 0 {
			sum.First = addUp(kind, values[from+first:][:1])
		}
		sum.Value += addUp(kind, values[from:])
		sum.Count += bytes.Count(state[from:], []byte{simd.Valid})
		sum.Rounded = kind == schema.Float
	}
}

// addUp takes four at a step, so that the additions overlap. A null is 0.
func addUp(kind schema.Kind, values []int64) float64 {
	if kind == schema.Int {
		var a, b, c, d int64
		for ; len(values) >= 4; values = values[4:] {
			a, b, c, d = a+values[0], b+values[1], c+values[2], d+values[3]
		}
		for _, v := range values {
			a += v
		}
		return float64(a + b + c + d)
	}
	float := func(bits int64) float64 { return math.Float64frombits(uint64(bits)) }
	var a, b, c, d float64
	for ; len(values) >= 4; values = values[4:] {
		a, b, c, d = a+float(values[0]), b+float(values[1]), c+float(values[2]), d+float(values[3])
	}
	for _, v := range values {
		a += float(v)
	}
	return a + b + c + d
}
