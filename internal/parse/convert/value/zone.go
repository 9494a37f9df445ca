package value

import (
	"fmt"
	"math"
	"sync"
	"time"
	_ "time/tzdata" // images have no zone files
)

// Zone turns local times into instants.
type Zone struct {
	Name     string
	location *time.Location
}

var zones sync.Map // reading one costs as much as parsing a small file

// LoadZone reads an IANA name, or a fixed offset such as +01:00.
func LoadZone(name string) (*Zone, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*Zone), nil
	}
	zone, err := readZone(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

func readZone(name string) (*Zone, error) {
	c := cursor{text: []byte(name), Moment: &Moment{}}
	if c.offset() && c.at == len(name) {
		return &Zone{name, time.FixedZone(name, int(c.Offset))}, nil
	}
	location, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("%q is not a time zone; use a name such as Europe/Berlin or UTC, or an offset such as +01:00", name)
	}
	return &Zone{name, location}, nil
}

// Span is a stretch of local time, [From, Until), whose times all have the
// same offsets: one, none when clocks go forward, or two when they go back.
type Span struct {
	From, Until int64
	Count       int
	Offsets     [2]int64 // the earlier instant's first
}

// SpanAt returns a span that holds a local time, in seconds since 1970.
func (z *Zone) SpanAt(local int64) Span {
	const margin = 2 * SecondsPerDay // more than any offset
	span := Span{From: math.MinInt64, Until: math.MaxInt64}
	for at := time.Unix(local-margin, 0).In(z.location); ; {
		_, seconds := at.Zone()
		offset := int64(seconds)
		from, until := int64(math.MinInt64), int64(math.MaxInt64)
		start, end := at.ZoneBounds()
		if !end.IsZero() && !end.After(at) {
			end = at.Add(time.Hour) // bounds worked out from a rule can stop short at a year's end
			start = at
		}
		if !start.IsZero() {
			from = start.Unix() + offset
		}
		if !end.IsZero() {
			until = end.Unix() + offset
		}
		switch {
		case local < from:
			span.Until = min(span.Until, from)
		case local >= until:
			span.From = max(span.From, until)
		default:
			span.From, span.Until = max(span.From, from), min(span.Until, until)
			span.Offsets[min(span.Count, 1)] = offset
			span.Count = min(span.Count+1, 2)
		}
		if end.IsZero() || end.Unix() > local+margin {
			return span.within(local)
		}
		at = end
	}
}

// within keeps a span clear of the changes that SpanAt did not look at.
func (s Span) within(local int64) Span {
	if s.From != math.MinInt64 && s.From < local-SecondsPerDay {
		s.From = min(s.From+SecondsPerDay, local-SecondsPerDay)
	}
	if s.Until != math.MaxInt64 && s.Until > local+SecondsPerDay {
		s.Until = max(s.Until-SecondsPerDay, local+SecondsPerDay)
	}
	return s
}
