package column

import (
	"fmt"
	"math"
	"slices"
	"time"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// temporal is the state of a column of dates or times.
type temporal struct {
	formats []*value.Format // of the Readers
	times   *simd.Times
	zone    *value.Zone // of times without an offset, if known
	span    value.Span  // the last one looked up
}

// SetZone gives a column that has no rows a zone of its own, in place of the file's.
func (c *Converter) SetZone(zone *value.Zone) {
	if zone != c.zone {
		c.zone = zone
		c.span = value.Span{}
	}
}

// The seconds since 1970 that a timestamp in nanoseconds holds whole.
const (
	firstNanoSecond = math.MinInt64 / 1_000_000_000
	lastNanoSecond  = math.MaxInt64/1_000_000_000 - 1
)

func fitsNanos(seconds int64) bool { return seconds >= firstNanoSecond && seconds <= lastNanoSecond }

// PerSecond is how many of a type's units make a second; 0 for days.
func PerSecond(t schema.Type) int64 {
	switch {
	case t.Kind == schema.Date:
		return 0
	case t.Nanos:
		return 1e9
	}
	return 1e6
}

func (c *Converter) appendTimes(src *cells.Column, base int) {
	values, state := c.rows.from(base)
	view := c.unpadded(src)
	suspect := -1
	for i := 0; i < src.Len; i++ {
		if suspect < i {
			suspect = c.rules.missing.nextSuspect(src, i)
		}
		if c.times != nil && i < suspect {
			run := view.Slice(0, suspect)
			i = c.times.Convert(&run, i, values, state)
		}
		if i == src.Len {
			break
		}
		if c.findsPadding(src, i) {
			view = c.unpadded(src)
		}
		text, _, ok := c.typedValue(src, i, base)
		if !ok {
			continue
		}
		onlyQuotesAround := len(view.Raw(i)) <= len(text)+2
		if reason := c.convertTime(text, base+i); reason != "" {
			c.misfit(i, text, reason)
		} else if i != suspect && onlyQuotesAround {
			c.learn(text)
		}
	}
}

// ReadTime parses text in the column's spellings. The reason is "" if it has one reading.
func (c *Converter) ReadTime(text []byte) (m *value.Moment, reason string) {
	if c.formats == nil {
		c.compileFormats()
	}
	for _, format := range c.formats {
		var other value.Moment
		switch {
		case m == nil && format.Parse(text, &c.rules.moment):
			m = &c.rules.moment
		case m != nil && c.decided.Choice == ByOrder:
		case m != nil && format.Parse(text, &other) && other.Seconds != m.Seconds:
			return nil, twoOrders
		}
	}
	switch {
	case m == nil:
		return nil, c.doesNotFit()
	case m.TwoCenturies && !c.decided.Trial:
		return nil, twoCenturies
	case m.TwoCenturies:
		c.Doubts.TwoCenturies = true
	}
	return m, ""
}

func (c *Converter) compileFormats() {
	spellings := c.decided.Readers
	if c.decided.TakesISO {
		spellings = append(slices.Clip(spellings), schema.Spelling{Format: ISOFormat}, schema.Spelling{Format: value.AnyClock})
	}
	needsDate := c.decided.Type.Kind != schema.Time
	for _, spelling := range spellings {
		if format, err := value.Known(spelling.Format); err == nil && format.HasDate == needsDate {
			c.formats = append(c.formats, format.InCentury(spelling.Century))
		}
	}
}

// convertTime stores text, or returns why it cannot.
func (c *Converter) convertTime(text []byte, row int) string {
	m, reason := c.ReadTime(text)
	if reason != "" {
		return reason
	}
	t := c.typeFor(m)
	if reason := c.applyZone(m, t); reason != "" {
		return reason
	}
	seconds := m.Seconds - m.Offset
	outOfRange := t.Nanos && !fitsNanos(seconds) || t.Kind == schema.Time && seconds >= value.SecondsPerDay
	if outOfRange || t != c.decided.Type && !c.widenTimes(t, row) {
		return c.doesNotFit()
	}
	if !fitsNanos(seconds) {
		c.markNarrow()
	}
	if perSecond := PerSecond(t); perSecond != 0 {
		c.rows.set(row, seconds*perSecond+m.Nanos/(1e9/perSecond))
	} else {
		c.rows.set(row, seconds/value.SecondsPerDay)
	}
	return ""
}

// typeFor is the type that the column needs for a moment. Dates that cannot widen still take a plain midnight.
func (c *Converter) typeFor(m *value.Moment) schema.Type {
	t := c.decided.Type
	if t.Kind == schema.Date && m.HasClock {
		isMidnight := !m.HasOffset && m.Nanos == 0 && m.Seconds%value.SecondsPerDay == 0
		if stamp := TimestampFor(m, c.zone); !isMidnight || c.mayWiden(stamp) {
			t = stamp
		}
	}
	t.Nanos = t.Nanos || m.Nanos%1000 != 0
	return t
}

// applyZone sets the offset of a local time that is bound for a column of instants.
func (c *Converter) applyZone(m *value.Moment, t schema.Type) string {
	switch {
	case m.HasOffset && !t.UTC:
		return "has an offset, but the column has no time zone; set `timezone`"
	case m.HasOffset || !t.UTC:
		return ""
	case c.zone == nil:
		return "has no offset, but the column is in UTC; set `timezone`"
	}
	span := c.SpanAt(m.Seconds)
	m.Offset = span.Offsets[0]
	return [...]string{SkippedTime, "", RepeatedTime}[span.Count]
}

// SpanAt looks a local time up in the column's zone, which must be known.
func (c *Converter) SpanAt(local int64) value.Span {
	if local < c.span.From || local >= c.span.Until {
		c.span = c.zone.SpanAt(local)
	}
	return c.span
}

// widenTimes converts the rows before one that needs a wider type.
func (c *Converter) widenTimes(to schema.Type, rows int) bool {
	if !c.mayWiden(to) {
		return false
	}
	values, state := c.rows.from(0)
	span := c.span
	for i, v := range values[:rows] {
		switch {
		case state[i] == simd.Null:
		case c.decided.Type.Kind == schema.Timestamp:
			values[i] = v * 1000
		case to.UTC:
			values[i] = c.startOfDay(v*value.SecondsPerDay) * PerSecond(to)
		default:
			values[i] = v * value.SecondsPerDay * PerSecond(to)
		}
	}
	c.span = span
	c.decided.Type = to
	c.changed()
	return true
}

// startOfDay is the first instant of a day, also where clocks change at midnight.
func (c *Converter) startOfDay(midnight int64) int64 {
	for c.SpanAt(midnight).Count == 0 {
		midnight = c.span.Until
	}
	return midnight - c.span.Offsets[0]
}

// SetTime stores a timestamp of another column, or returns why this one cannot hold it.
func (c *Converter) SetTime(row int, v int64, from schema.Type) (reason string) {
	to := c.decided.Type
	stored, exact := v, true
	switch {
	case from.Nanos && !to.Nanos:
		stored = v / 1000
		exact = v%1000 == 0
	case to.Nanos && !from.Nanos:
		stored = v * 1000
		exact = stored/1000 == v
	}
	if !exact || from.UTC != to.UTC {
		perSecond := PerSecond(from)
		instant := time.Unix(v/perSecond, v%perSecond*(1e9/perSecond)).UTC()
		return fmt.Sprintf("the timestamp %s does not fit the feed's %s", instant.Format("2006-01-02T15:04:05.999999999"), to)
	}
	c.rows.set(row, stored)
	return ""
}

// learn teaches the fast loop the pattern of the value just stored.
func (c *Converter) learn(text []byte) {
	m, t := &c.rules.moment, c.decided.Type
	dropsClock := t.Kind == schema.Date && m.HasClock
	if len(c.formats) > 1 || len(text) > simd.MaxTimeBytes || dropsClock || !fitsNanos(m.Seconds) {
		return
	}
	fractionDigits := 6
	if t.Nanos {
		fractionDigits = 9
	}
	pattern, ok := m.Pattern(fractionDigits)
	if !ok {
		return
	}
	pattern.Offset = m.Offset
	pattern.From, pattern.Until = math.MinInt64, math.MaxInt64
	if t.UTC && !m.HasOffset {
		pattern.From, pattern.Until = c.span.From, c.span.Until
	}
	if c.times == nil {
		c.times = simd.NewTimes(PerSecond(t))
	}
	c.times.Learn(text, &pattern)
}
