package detect

import (
	"strings"
	"sync"
	"unicode"
)

var (
	unitWords = sync.OnceValue(func() map[string]bool {
		return wordSet(`m mm cm km um nm ft in inch inches mi nmi meter meters metre metres feet m2 m3 l ml gal
			s ms us sec secs second seconds min mins mn minute minutes h hr hrs hour hours d dy day days mo yr year years
			g kg mg ug t lb lbs oz c f k deg degc degf degk degt degree degrees celsius kelvin rad
			pa hpa kpa mpa bar mbar dbar psi mmhg inhg atm v mv kv volt volts millivolt millivolts a ma amp amps
			w kw mw wh kwh mwh j kj mj n kn ohm ohms hz khz rpm db ppm ppb ppt psu ntu fnu rfu lux lx mol umol mmol
			kt kts knots mph kph cfs pct percent unit units unitless count counts pcs ts rn utc gmt eur usd gbp chf
			hhmm hhmmss yyyymmdd mmddyy ddmmyy`)
	})
	typeWords = sync.OnceValue(func() map[string]bool {
		return wordSet("string str text char varchar int integer long float double real number numeric decimal bool boolean date time datetime timestamp")
	})
	faultWords = sync.OnceValue(func() map[string]bool {
		return wordSet("err error fail failed off offline ovf ovl invalid bad nodata nd")
	})
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

// isUnit reports whether a cell reads as a unit of measure or a pattern for a date.
func isUnit(cell string) bool {
	const longest, longestQualifier = 24, 4 // as in "% sat"
	cell = strings.ToLower(strings.TrimLeft(cell, "#"))
	if cell == "" || len(cell) > longest || kindOf(cell).isValue() {
		return false
	}
	isDatePattern := strings.Trim(cell, "ymdhs/:.- t") == "" && strings.ContainsAny(cell, "/:.-")
	if bracketed(cell) || isDatePattern {
		return true
	}
	parts := strings.FieldsFunc(strings.TrimSuffix(cell, "."), func(r rune) bool { return strings.ContainsRune(" /*·^-123", r) })
	known := 0
	for _, part := range parts {
		if unitWords()[part] || strings.ContainsFunc(part, isUnitSign) {
			known++
		} else if len(part) > longestQualifier {
			return false
		}
	}
	return known > 0 && known*2 >= len(parts)
}

// isFault reports whether a cell is what an instrument writes in place of a reading.
func isFault(cell string) bool { return faultWords()[strings.ToLower(cell)] }

func isUnitSign(r rune) bool {
	return strings.ContainsRune("°º%‰µμ²³Ω℃", r) || unicode.Is(unicode.Sc, r)
}

func bracketed(cell string) bool {
	return len(cell) >= 2 && (cell[0] == '(' && cell[len(cell)-1] == ')' || cell[0] == '[' && cell[len(cell)-1] == ']')
}

// isRule reports whether a row is only a drawn line.
func isRule(fields []string) bool {
	drawn := 0
	for _, cell := range fields {
		if strings.Trim(cell, "-=_*+~: |") != "" {
			return false
		}
		drawn = max(drawn, len(cell))
	}
	return drawn >= 3
}
