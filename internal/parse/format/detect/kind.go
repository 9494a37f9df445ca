package detect

import (
	"strings"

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

// kindNames are how a feed's memory writes them.
var kindNames = [kinds]string{"empty", "marker", "word", "number", "moment", "truth"}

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
	case isSpelledMoment(cell):
		return moment
	}
	return word
}

// isSpelledMoment finds a cell such as "3 May 2025". The cheap tests spare most words the search of formats.
func isSpelledMoment(cell string) bool {
	marks := strings.Count(cell, " ") + strings.Count(cell, "-") + strings.Count(cell, "/")
	endsInDigit := isDigit(rune(cell[len(cell)-1]))
	return endsInDigit && marks >= 2 && value.TimeFormats([]byte(cell), "") != nil
}

func kindWithoutDigits(cell string) kind {
	if _, ok := value.Bool([]byte(cell)); ok {
		return truth
	}
	_, infinite := value.Infinity([]byte(cell))
	if infinite || value.IsMarker([]byte(cell)) {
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
		return digits >= 2 && !hasDelimiter(after)
	case '-', '/', '.':
		hasThird := len(after) > 1 && after[0] == mark && isDigit(rune(after[1]))
		tail := strings.TrimLeft(after, "0123456789-/.")
		return digits <= 2 && hasThird && (tail == "" || isClockAfterDate(tail))
	}
	return false
}

func isClockAfterDate(tail string) bool {
	return strings.ContainsAny(tail[:1], " T_") && strings.Contains(tail, ":") && !hasDelimiter(tail)
}

func hasDelimiter(text string) bool { return strings.ContainsAny(text, ",;\t|") }

func looksLikeNumber(cell string) bool {
	if isBareNumber(cell) {
		return true
	}
	text := []byte(cell)
	amount, isAmount := value.ReadAmount(text)
	return isAmount && isBareNumber(string(amount.Digits)) || value.IsBound(text)
}

func isBareNumber(cell string) bool {
	cell = strings.TrimLeft(cell, "+-− ")
	if mantissa, exponent, found := strings.Cut(strings.ToLower(cell), "e"); found {
		exponent = strings.TrimLeft(exponent, "+-")
		if exponent == "" || strings.TrimLeftFunc(exponent, isDigit) != "" {
			return false
		}
		cell = mantissa
	}
	return cell != "" && isGroupedDigits(cell)
}

// isGroupedDigits reports whether marks part the digits as in a number: every group but the first and the last has three.
func isGroupedDigits(text string) bool {
	var marks, digits int
	var lastMark rune
	for _, r := range text {
		if isDigit(r) {
			digits++
			continue
		}
		if !strings.ContainsRune(".,' \u00a0\u202f’", r) || marks > 0 && digits != 3 {
			return false
		}
		marks++
		digits = 0
		lastMark = r
	}
	endsInFraction := lastMark == '.' || lastMark == ',' && digits > 0
	return marks == 0 || digits == 3 || endsInFraction
}
