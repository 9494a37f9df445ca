package simd

import (
	"encoding/binary"

	"arrowfeed/internal/parse/cells"
)

// The years that Times converts. All of them fit a timestamp in nanoseconds.
const (
	FirstYear = 1678
	LastYear  = 2261
)

// MaxTimeBytes is the longest cell that Times converts.
const MaxTimeBytes = 32

// The pairs of digits that make a time. The fraction takes five pairs, in the column's unit.
const (
	Century = iota
	Year
	Month
	Day
	Hour
	Minute
	Second
	Fraction = 8
	pairs    = 16
)

// NoDigit in TimePattern.At stands for a digit that is not written.
const NoDigit = MaxTimeBytes

// TimePattern describes every cell that differs from one example only in some of its digits.
type TimePattern struct {
	// At is where the cell has the two digits of each pair.
	At [pairs][2]uint8
	// A pair must be within Min and Max as written, and then has Add added.
	Min, Max, Add [pairs]int16
	// Seconds since 1970, as written, must be in [From, Until), and then lose Offset.
	From, Until, Offset int64
}

// timeShape is a TimePattern ready for use. gen/ knows the order of these fields.
type timeShape struct {
	literal [32]byte // the example, with 0 for each digit that may vary
	slack   [32]byte // added to a difference from literal, sets the top bit if that is too great
	gather  [2][32]byte
	TimePattern
	length int64
	next   int64 // the next shape with the same hash, from 1
}

// timeTables is all that the assembly reads. gen/ knows the order of these fields.
type timeTables struct {
	shapes    *timeShape
	calendar  *calendar
	perDay    int64
	perSecond int64
	searches  int        // how often the last shape did not fit
	mixed     int        // 1 once that is so common that trying it first only costs a mispredicted branch
	byHash    [256]uint8 // from 1
}

// Times converts dates and times by patterns that it has been taught.
type Times struct {
	tables timeTables
	shapes []timeShape
}

// NewTimes returns a converter to units of which a second has perSecond, or to days if that is 0.
func NewTimes(perSecond int64) *Times {
	t := &Times{tables: timeTables{calendar: gregorian(), perDay: 86400, perSecond: perSecond}}
	if perSecond == 0 {
		t.tables.perDay, t.tables.perSecond = 1, 1
	}
	return t
}

// Learn adds the pattern of an example of up to MaxTimeBytes.
func (t *Times) Learn(example []byte, pattern *TimePattern) {
	shape := timeShape{TimePattern: *pattern, length: int64(len(example))}
	copy(shape.literal[:], example)
	for i := range shape.slack {
		shape.slack[i] = 0x7f
		at := pattern.At[i/2][i%2]
		shape.gather[0][i], shape.gather[1][i] = 0x80, 0x80
		if at != NoDigit {
			shape.gather[at/16][i] = at % 16
		}
	}
	for _, pair := range pattern.At {
		for _, at := range pair {
			if at != NoDigit {
				shape.literal[at] = '0'
				shape.slack[at] = 0x7f - 9
			}
		}
	}
	if len(t.shapes) == 255 {
		t.shapes = t.shapes[:0]
		t.tables.byHash = [256]uint8{}
	}
	slot := &t.tables.byHash[shapeHash(shape.literal[:], 0, len(example))]
	shape.next = int64(*slot)
	t.shapes = append(t.shapes, shape)
	*slot = uint8(len(t.shapes))
	t.tables.shapes = &t.shapes[0]
}

// hashFactor is odd and has its bits well mixed.
const hashFactor = 0x9e3779b97f4a7c15

// shapeHash depends on where a cell has digits, and on its other bytes.
func shapeHash(data []byte, start, length int) uint8 {
	var hash uint64
	for i := 0; i < MaxTimeBytes; i += 8 {
		w := word(data, start+i) & prefixMask(length-i)
		x := w ^ '0'*eachByte
		others := (x&lowBits + 0x76*eachByte | x) & highBits >> 7
		hash = (hash + w&(others*0xff)) * hashFactor
	}
	return uint8(hash >> 56)
}

func prefixMask(length int) uint64 { return 1<<(8*uint(max(length, 0))) - 1 }

// Convert goes from cell `from` to the first that fits no pattern, and returns its position.
func (t *Times) Convert(c *cells.Column, from int, out []int64, state []byte) int {
	if len(t.shapes) == 0 {
		return from
	}
	r := newRun(c, from, c.Quote, state)
	_ = out[c.Len-1] // the assembly checks no bounds
	if Vector {
		t.tables.searches = 0
		done := timesAVX2(&r, &out[from], &t.tables)
		if t.tables.searches > 16+done/8 {
			t.tables.mixed = 1
		}
		return from + done
	}
	shape := &t.shapes[0]
	for i := from; i < c.Len; i++ {
		start, end := span(c, i, r.quote)
		if start == end {
			out[i], state[i] = 0, Null
			continue
		}
		value, fits := t.apply(shape, c.Data, start, end-start)
		if !fits {
			next := int64(t.tables.byHash[shapeHash(c.Data, start, end-start)])
			for !fits {
				if next == 0 {
					return i
				}
				shape = &t.shapes[next-1]
				value, fits = t.apply(shape, c.Data, start, end-start)
				next = shape.next
			}
		}
		out[i], state[i] = value, Valid
	}
	return c.Len
}

func (t *Times) apply(s *timeShape, data []byte, start, length int) (int64, bool) {
	if int64(length) != s.length {
		return 0, false
	}
	var digit [2 * MaxTimeBytes]byte
	var bad uint64
	for i := 0; i < length; i += 8 {
		x := word(data, start+i)&prefixMask(length-i) ^ word(s.literal[:], i)
		bad |= x&lowBits + word(s.slack[:], i) | x
		binary.LittleEndian.PutUint64(digit[i:], x)
	}
	var outside int16
	pair := func(i int) int64 {
		v := int16(digit[s.At[i][0]&63])*10 + int16(digit[s.At[i][1]&63])
		outside |= (v - s.Min[i]) | (s.Max[i] - v)
		return int64(v + s.Add[i])
	}
	year := pair(Century)*100 + pair(Year) - FirstYear
	date := pair(Month)*32 + pair(Day)
	var seconds, fraction int64
	if s.At[Hour][1] != NoDigit {
		seconds = pair(Hour)*3600 + pair(Minute)*60 + pair(Second)
	}
	if s.At[Fraction+2][0] != NoDigit || s.At[Fraction][1] != NoDigit {
		fraction = pair(Fraction)*1e8 + pair(Fraction+1)*1e6 + pair(Fraction+2)*1e4 + pair(Fraction+3)*100 + pair(Fraction+4)
	}
	if bad&highBits != 0 || outside < 0 || uint64(year) > LastYear-FirstYear {
		return 0, false
	}
	first := int64(t.tables.calendar.years[year])
	day := int64(t.tables.calendar.dates[first&1][date])
	seconds += (first>>1 + day) * t.tables.perDay
	fits := day >= 0 && seconds >= s.From && seconds < s.Until
	return (seconds-s.Offset)*t.tables.perSecond + fraction, fits
}
