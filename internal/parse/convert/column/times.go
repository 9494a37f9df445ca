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
	formats []*value.Format // of the spellings
	times   *simd.Times
	// takesISO says that the format was declared for text, beside which a sheet may have true dates.
	takesISO bool
	span     value.Span // the last one looked up
}

// The seconds since 1970 that a timestamp in nanoseconds holds whole.
const (
	firstNanoSecond = math.MinInt64 / 1_000_000_000
	lastNanoSecond  = math.MaxInt64/1_000_000_000 - 1
)

const isoFormat = "%Y-%m-%d" + value.AnyClock

// Reasons for a local time that is not one instant. They are no sign that a column is text.
const (
	RepeatedTime = "is in the hour that is repeated when clocks go back"
	SkippedTime  = "is in the hour that is skipped when clocks go forward"
)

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

func (c *Column) appendTimes(src *cells.Column, base int) {
	view := c.unpadded(src)
	for i, suspect := 0, -1; i < src.Len; i++ {
		if suspect < i {
			suspect = c.rules.missing.nextSuspect(src, i)
		}
		if c.times != nil && i < suspect {
			run := view.Slice(0, suspect)
			if i = c.times.Convert(&run, i, c.values[base:], c.state[base:]); i == src.Len {
				break
			}
		}
		if c.findsPadding(src, i) {
			view = c.unpadded(src)
		}
		text, _, ok := c.typedValue(src, i, base)
		if !ok {
			continue
		}
		if reason := c.convertTime(text, base+i); reason != "" {
			c.misfit(i, text, reason)
		} else if i != suspect && len(view.Raw(i)) <= len(text)+2 {
			c.learn(text)
		}
	}
}

// ReadTime parses text in the column's spellings. The reason is "" if it has one reading.
func (c *Column) ReadTime(text []byte) (m *value.Moment, reason string) {
	if c.formats == nil {
		spellings := c.spellings
		if c.takesISO {
			spellings = append(slices.Clip(spellings), schema.Spelling{Format: isoFormat}, schema.Spelling{Format: value.AnyClock})
		}
		for _, spelling := range spellings {
			if format, err := value.Known(spelling.Format); err == nil && format.HasDate == (c.field.Type.Kind != schema.Time) {
				c.formats = append(c.formats, format)
			}
		}
	}
	for _, format := range c.formats {
		var other value.Moment
		switch {
		case m == nil && format.Parse(text, &c.rules.moment):
			m = &c.rules.moment
		case m != nil && format.Parse(text, &other) && other.Seconds != m.Seconds:
			return nil, "has two readings; set `date_order`"
		}
	}
	if m == nil {
		return nil, "does not fit " + c.typeName()
	}
	return m, ""
}

// convertTime stores text, or returns why it cannot.
func (c *Column) convertTime(text []byte, row int) string {
	m, reason := c.ReadTime(text)
	if reason != "" {
		return reason
	}
	t := c.field.Type
	if t.Kind == schema.Date && m.HasClock && (c.mayWiden(c.timestampFor(m)) || m.HasOffset || m.Nanos != 0 || m.Seconds%value.SecondsPerDay != 0) {
		t = c.timestampFor(m)
	}
	t.Nanos = t.Nanos || m.Nanos%1000 != 0
	if reason := c.applyZone(m, t); reason != "" {
		return reason
	}
	seconds := m.Seconds - m.Offset
	fitsNanos := seconds >= firstNanoSecond && seconds <= lastNanoSecond
	if t.Nanos && !fitsNanos || t.Kind == schema.Time && seconds >= value.SecondsPerDay || t != c.field.Type && !c.widenTimes(t, row) {
		return "does not fit " + c.typeName()
	}
	if !fitsNanos && !c.field.Narrow {
		c.field.Narrow = true
		c.changed()
	}
	c.values[row], c.state[row] = seconds/value.SecondsPerDay, simd.Valid
	if perSecond := PerSecond(t); perSecond != 0 {
		c.values[row] = seconds*perSecond + m.Nanos/(1e9/perSecond)
	}
	return ""
}

func (c *Column) timestampFor(m *value.Moment) schema.Type {
	return schema.Type{Kind: schema.Timestamp, UTC: m.HasOffset || c.rules.Zone != nil}
}

// applyZone sets the offset of a local time that is bound for a column of instants.
func (c *Column) applyZone(m *value.Moment, t schema.Type) string {
	switch {
	case m.HasOffset && !t.UTC:
		return "has an offset, but the column has no time zone; set `timezone`"
	case m.HasOffset || !t.UTC:
		return ""
	case c.rules.Zone == nil:
		return "has no offset, but the column is in UTC; set `timezone`"
	}
	span := c.SpanAt(m.Seconds)
	m.Offset = span.Offsets[0]
	return [...]string{SkippedTime, "", RepeatedTime}[span.Count]
}

// SpanAt looks a local time up in the file's zone, which must be known.
func (c *Column) SpanAt(local int64) value.Span {
	if local < c.span.From || local >= c.span.Until {
		c.span = c.rules.Zone.SpanAt(local)
	}
	return c.span
}

// widenTimes converts the rows before one that needs a wider type.
func (c *Column) widenTimes(to schema.Type, rows int) bool {
	if !c.mayWiden(to) {
		return false
	}
	from, span := c.field.Type, c.span
	for i, v := range c.values[:rows] {
		switch {
		case c.state[i] == simd.Null:
		case from.Kind == schema.Timestamp:
			c.values[i] = v * 1000
		case to.UTC:
			c.values[i] = c.startOfDay(v*value.SecondsPerDay) * PerSecond(to)
		default:
			c.values[i] = v * value.SecondsPerDay * PerSecond(to)
		}
	}
	c.field.Type, c.span = to, span
	c.changed()
	return true
}

// startOfDay is the first instant of a day, also where clocks change at midnight.
func (c *Column) startOfDay(midnight int64) int64 {
	for c.SpanAt(midnight).Count == 0 {
		midnight = c.span.Until
	}
	return midnight - c.span.Offsets[0]
}

// SetTime stores a timestamp of another column, or returns why this one cannot hold it.
func (c *Column) SetTime(row int, v int64, from schema.Type) (reason string) {
	to := c.field.Type
	switch {
	case from.UTC != to.UTC, from.Nanos && !to.Nanos && v%1000 != 0, to.Nanos && !from.Nanos && v*1000/1000 != v:
		return fmt.Sprintf("the timestamp %s does not fit the feed's %s", time.Unix(v/PerSecond(from), v%PerSecond(from)*(1e9/PerSecond(from))).UTC().Format("2006-01-02T15:04:05.999999999"), to)
	case from.Nanos && !to.Nanos:
		v /= 1000
	case to.Nanos && !from.Nanos:
		v *= 1000
	}
	c.values[row], c.state[row] = v, simd.Valid
	return ""
}

// learn teaches the fast loop the pattern of the value just stored.
func (c *Column) learn(text []byte) {
	m, t := &c.rules.moment, c.field.Type
	perSecond, digits := PerSecond(t), 6
	if t.Nanos {
		digits = 9
	}
	pattern, ok := m.Pattern(digits)
	if !ok || len(c.formats) > 1 || len(text) > simd.MaxTimeBytes || t.Kind == schema.Date && m.HasClock ||
		m.Seconds < firstNanoSecond || m.Seconds > lastNanoSecond {
		return
	}
	pattern.From, pattern.Until, pattern.Offset = math.MinInt64, math.MaxInt64, m.Offset
	if t.UTC && !m.HasOffset {
		pattern.From, pattern.Until = c.span.From, c.span.Until
	}
	if c.times == nil {
		c.times = simd.NewTimes(perSecond)
	}
	c.times.Learn(text, &pattern)
}
