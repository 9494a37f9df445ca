package detect

import (
	"strings"
	"unicode"

	"arrowfeed/internal/parse/convert/value"
)

// kind is what a cell looks like. It is looser than a type: $5 and 0075 look like numbers.
type kind uint8

const (
	empty kind = iota
	marker
	word
	number
	moment
	truth
	kinds
)

func (k kind) isValue() bool { return k >= number }

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func kindOf(cell string) kind {
	const longestValue = 48
	switch {
	case cell == "":
		return empty
	case len(cell) > longestValue:
		return word
	case !strings.ContainsFunc(cell, isDigit):
		return kindWithoutDigits(cell)
	case strings.TrimLeftFunc(cell, isDigit) == "":
		return number
	case looksLikeMoment(cell):
		return moment
	case looksLikeNumber(cell):
		return number
	case isDigit(rune(cell[len(cell)-1])) && strings.Count(cell, " ")+strings.Count(cell, "-")+strings.Count(cell, "/") >= 2 &&
		value.TimeFormats([]byte(cell), "") != nil:
		return moment
	}
	return word
}

func kindWithoutDigits(cell string) kind {
	if _, ok := value.Bool([]byte(cell)); ok {
		return truth
	}
	if _, infinite := value.Infinity([]byte(cell)); infinite || value.IsMarker([]byte(cell)) || cell == "-" || cell == "?" || cell == "." {
		return marker
	}
	return word
}

// looksLikeMoment finds a cell that starts as 10:30 or as three numbers with the same mark between them.
func looksLikeMoment(cell string) bool {
	rest := strings.TrimLeftFunc(cell, isDigit)
	if len(rest) == len(cell) || len(rest) < 3 || !isDigit(rune(rest[1])) {
		return false
	}
	after := strings.TrimLeftFunc(rest[1:], isDigit)
	digits := len(rest) - 1 - len(after)
	switch mark := rest[0]; mark {
	case ':':
		return digits >= 2 && !strings.ContainsAny(after, ";\t|") && !strings.Contains(after, ",")
	case '-', '/', '.':
		clock := strings.TrimLeft(after, "0123456789-/.")
		return digits <= 2 && len(after) > 1 && after[0] == mark && isDigit(rune(after[1])) &&
			(clock == "" || strings.ContainsAny(clock[:1], " T_") && strings.Contains(clock, ":") && !strings.ContainsAny(clock, ";\t|,"))
	}
	return false
}

func looksLikeNumber(cell string) bool {
	cell = strings.TrimFunc(cell, func(r rune) bool {
		return strings.ContainsRune("+-−()% <>", r) || unicode.Is(unicode.Sc, r)
	})
	if mantissa, exponent, found := strings.Cut(strings.ToLower(cell), "e"); found {
		if exponent = strings.TrimLeft(exponent, "+-"); exponent == "" || strings.TrimLeftFunc(exponent, isDigit) != "" {
			return false
		}
		cell = mantissa
	}
	// Every group but the first and the last has three digits.
	groups, digits, last := 0, 0, '0'
	for _, r := range cell {
		if isDigit(r) {
			digits++
			continue
		}
		if !strings.ContainsRune(".,' \u00a0\u202f’", r) || groups > 0 && digits != 3 {
			return false
		}
		groups, digits, last = groups+1, 0, r
	}
	return cell != "" && (groups == 0 || digits == 3 || last == '.' || last == ',' && digits > 0)
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}
