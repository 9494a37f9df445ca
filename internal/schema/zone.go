package schema

import "slices"

// A zone that is set holds for all of a feed's files. One that a heading names
// holds for that file alone, so no other file's stored text may be read in it.

// Zone is the time zone that the column's stored local times are read in, if any:
// that of the heading they were stored under, or else the last that was set.
func (f Field) Zone() (zone string) {
	for _, s := range f.Spellings {
		switch {
		case s.ZoneInHeading && zone == "":
			return s.Zone
		case !s.ZoneInHeading && s.Zone != "":
			zone = s.Zone
		}
	}
	return zone
}

// HoldsLocalTimes reports whether a feed has stored dates or times in the column with no zone, or may have.
func (f Field) HoldsLocalTimes() bool {
	if f.Open {
		return f.Unsurveyed || slices.ContainsFunc(f.Possible, func(r Reading) bool { return !r.Type.UTC && r.Spelling.Zone == "" })
	}
	return f.Type.Kind == Timestamp && !f.Type.UTC || f.Type.Kind == Date && f.Zone() == ""
}

func (f Field) hasSeveralHeadingZones() bool {
	zone := f.Zone()
	return slices.ContainsFunc(f.Spellings, func(s Spelling) bool { return s.ZoneInHeading && s.Zone != zone })
}

// zoneClashes reports whether a later file's zone cannot stand for that of text in this spelling.
func (s Spelling) zoneClashes(later Spelling) bool {
	return s.Zone != later.Zone && (later.ZoneInHeading || s.ZoneInHeading && later.Zone == "")
}

func (s Spelling) inZoneOf(other Spelling) Spelling {
	s.Zone, s.ZoneInHeading = other.Zone, other.ZoneInHeading
	return s
}

func (p Readings) zoneClashes(later Readings) bool {
	return len(p) > 0 && len(later) > 0 && p[0].Spelling.zoneClashes(later[0].Spelling)
}

// inZoneOf returns the readings as they would be of text that was stored with other ones.
func (p Readings) inZoneOf(stored Reading) Readings {
	p = slices.Clone(p)
	for i, r := range p {
		p[i].Spelling = r.Spelling.inZoneOf(stored.Spelling)
		p[i].Type.UTC = r.Type.Kind == Timestamp && stored.Spelling.Zone != ""
	}
	return p
}

// storedSpellings say how to read what a column holds, once a file under a heading with a zone has declared its type.
// Unless the zone is in the column's very name, earlier files may have had others.
func (f Field) storedSpellings(file Field) []Spelling {
	if len(file.Spellings) == 0 || !file.Spellings[0].ZoneInHeading || f.isBlank() && !f.Unsurveyed {
		return nil
	}
	declared := file.Spellings[0]
	switch {
	case HeadingZone(f.Name) == declared.Zone:
		return nil
	case f.Possible != nil && f.Possible[0].Spelling.Zone != "":
		return []Spelling{declared.inZoneOf(f.Possible[0].Spelling)}
	}
	return []Spelling{declared.inZoneOf(Spelling{ZoneInHeading: true})}
}

// movesZone reports whether a units cell only names another zone, in a column that goes by each file's.
func (f Field) movesZone(file Field) bool {
	return f.Unit != file.Unit && !f.HoldsLocalTimes() && HeadingZone(f.Unit) != "" && HeadingZone(file.Unit) != ""
}
