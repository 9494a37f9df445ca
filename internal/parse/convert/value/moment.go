package value

import (
	"bytes"
	"strconv"
	"time"

	"arrowfeed/internal/parse/convert/simd"
)

// SecondsPerDay is the length of a day on a clock that has no zone.
const SecondsPerDay = 86400

// Moment is a date, a time of day or both, as a cell writes it.
type Moment struct {
	Seconds             int64 // since 1970 on the writer's clock; since midnight for a time alone
	Nanos               int64
	Offset              int64 // seconds east of UTC
	HasClock, HasOffset bool
	// TwoCenturies says that the year has two digits, and could as well be a hundred years earlier.
	TwoCenturies bool

	// The rest lets Pattern describe cells like this one.
	parts    [simd.Second + 1]part
	fraction part
	meridiem byte // 'a' or 'p'
	ordinal  bool
	// shortYears are the first and last two-digit years that are read as this one is.
	shortYears [2]int
}

// part is a number of a date, with the place of its digits if it has any.
type part struct{ value, at, digits int }

// Parse reads text into m.
func (f *Format) Parse(text []byte, m *Moment) bool {
	*m = Moment{}
	if f.epochDigits >= 0 {
		return m.parseEpoch(text, f.epochDigits)
	}
	m.parts[simd.Century].value, m.parts[simd.Year].value = 19, 70
	m.parts[simd.Month].value, m.parts[simd.Day].value = 1, 1
	c := cursor{text: text, Moment: m}
	for i, s := range f.steps {
		next := step{}
		if i+1 < len(f.steps) {
			next = f.steps[i+1]
		}
		ownFraction := i+2 < len(f.steps) && f.steps[i+2].token == 'f'
		if !c.step(f, s, next, ownFraction) {
			return false
		}
	}
	return c.at == len(text) && m.settle()
}

func (m *Moment) settle() bool {
	p := &m.parts
	year := p[simd.Century].value*100 + p[simd.Year].value
	month, day := p[simd.Month].value, p[simd.Day].value
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	y, _, d := date.Date()
	if year == 0 || y != year || d != day && !m.ordinal {
		return false
	}
	hour, minute, second := p[simd.Hour].value, p[simd.Minute].value, p[simd.Second].value
	if m.meridiem != 0 {
		if hour > 12 || hour == 0 && m.meridiem == 'p' {
			return false
		}
		hour += m.hourShift()
	}
	clock := int64(hour*3600 + minute*60 + second)
	m.Seconds = date.Unix() + clock
	endOfDay := clock == SecondsPerDay && m.Nanos == 0
	return minute < 60 && second < 60 && (clock < SecondsPerDay || endOfDay)
}

func (m *Moment) hourShift() int {
	switch twelve := m.parts[simd.Hour].value == 12; {
	case m.meridiem == 'a' && twelve:
		return -12
	case m.meridiem == 'p' && !twelve:
		return 12
	}
	return 0
}

func (m *Moment) parseEpoch(text []byte, subsecondDigits int) bool {
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	count, err := strconv.ParseInt(string(whole), 10, 64)
	fraction = bytes.TrimRight(fraction, "0")
	if err != nil || countDigits(fraction) != len(fraction) || subsecondDigits+len(fraction) > 9 {
		return false
	}
	perSecond := pow10(subsecondDigits)
	below := int64(numberOf(fraction)) * pow10(9-subsecondDigits-len(fraction))
	if whole[0] == '-' {
		below = -below
	}
	instant := time.Unix(count/perSecond, count%perSecond*pow10(9-subsecondDigits)+below)
	m.Seconds = instant.Unix()
	m.Nanos = int64(instant.Nanosecond())
	m.HasClock = true
	m.HasOffset = true
	m.ordinal = true
	const year1, year10000 = -62135596800, 253402300800
	return m.Seconds >= year1 && m.Seconds < year10000
}

func pow10(n int) int64 {
	p := int64(1)
	for range n {
		p *= 10
	}
	return p
}

func numberOf(digits []byte) int {
	n := 0
	for _, d := range digits {
		n = n*10 + int(d-'0')
	}
	return n
}
