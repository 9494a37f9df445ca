package schema

// Int64Digits is the most digits that an int64 has.
const Int64Digits = 19

// WidensTo reports whether a wider type holds every value that the column has
// had exactly. A date is an instant only when a time zone is known.
func (f Field) WidensTo(to Type, zoneKnown bool) bool {
	from := f.Type
	switch {
	case from.Kind == Int && to.Kind == String:
		// Grouping and signs are not in the integers, so their text could not be given back.
		return len(f.Spellings) == 0 && f.Sign == ""
	case from.Kind == Int:
		return to.Kind == Float && !f.Narrow
	case to.Kind != Timestamp, to.Nanos && f.Narrow:
		return false
	case from.Kind == Date:
		return !to.UTC || zoneKnown && !f.hasSeveralHeadingZones()
	default:
		return from.Kind == Timestamp && from.UTC == to.UTC && to.Nanos && !from.Nanos
	}
}

// Holding returns the narrowest decimal type for the values of t and for numbers of so many digits, if there is one.
func (t Type) Holding(whole, scale int) (Type, bool) {
	ownWhole, ownScale := t.digits()
	whole, scale = max(whole, ownWhole), max(scale, ownScale)
	return Type{Kind: Decimal, Precision: whole + scale, Scale: scale}, whole+scale <= MaxPrecision
}

func (t Type) digits() (whole, scale int) {
	if t.Kind == Int {
		return Int64Digits, 0
	}
	return t.Precision - t.Scale, t.Scale
}

// widenedFor returns the type that a feed's column takes for a file's; its own, if no wider one would do.
func (f Field) widenedFor(file Field) Type {
	if file.Type.Kind == Decimal && (f.Type.Kind == Int || f.Type.Kind == Decimal) {
		if t, ok := f.Type.Holding(file.Type.digits()); ok {
			return t
		}
	}
	if f.WidensTo(file.Type, file.Zone() != "") {
		return file.Type
	}
	return f.Type
}

// common returns a type for the values of two columns, if there is one.
func (f Field) common(other Field) (Type, bool) {
	if t := f.widenedFor(other); t != f.Type {
		return t, true
	}
	if t := other.widenedFor(f); t != other.Type {
		return t, true
	}
	switch kinds := [2]Kind{f.Type.Kind, other.Type.Kind}; kinds {
	case [2]Kind{Float, Decimal}, [2]Kind{Decimal, Float}:
		return Type{Kind: Float}, true // which keeps the text of a long decimal in Rescued
	}
	return f.Type, f.Type == other.Type
}

// SameFamily reports whether values of one type may be read as the other.
func SameFamily(a, b Type) bool {
	return a.Kind == b.Kind || a.IsNumber() && b.IsNumber() || a.hasDate() && b.hasDate()
}

func (t Type) hasDate() bool { return t.Kind == Date || t.Kind == Timestamp }

// satisfies reports whether a column has the type that is declared. A plain
// timestamp says nothing of unit or zone, so the column keeps those that it has.
func (f Field) satisfies(declared Type) bool {
	if f.Type.Kind == Timestamp && declared.Kind == Timestamp {
		return (f.Type.UTC || !declared.UTC) && (f.Type.Nanos || !declared.Nanos)
	}
	return f.Type == declared && !f.Open
}
