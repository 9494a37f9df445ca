package value

import (
	"math"
)

// Infinity reads the words for an infinite float.
func Infinity(text []byte) (float64, bool) {
	word := text
	if len(text) > 0 && (text[0] == '+' || text[0] == '-') {
		word = text[1:]
	}
	if !isWord(word, "inf") && !isWord(word, "infinity") {
		return 0, false
	}
	if text[0] == '-' {
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

// Bool reads true and false, in any case.
func Bool(text []byte) (value, ok bool) {
	value = isWord(text, "true")
	return value, value || isWord(text, "false")
}

// IsMarker reports whether text is one of the usual ways to write "no value".
func IsMarker(text []byte) bool {
	return len(text) <= 4 && (isWord(text, "na") || isWord(text, "nan") || isWord(text, "null") || isWord(text, "n/a") || isWord(text, "#n/a"))
}

// IsNaN reports whether text is that marker. Nan is a name.
func IsNaN(text []byte) bool { return isWord(text, "nan") && string(text) != "Nan" }

// isWord compares with a lower-case ASCII word, in any case.
func isWord(text []byte, word string) bool {
	if len(text) != len(word) {
		return false
	}
	for i, b := range text {
		if b != word[i] && (b-'A' > 25 || b|0x20 != word[i]) {
			return false
		}
	}
	return true
}
