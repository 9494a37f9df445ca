package value

import (
	"bytes"
	"math"
	"slices"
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

// markersByLength has the usual ways to write "no value", in lower case.
var markersByLength = [...][]string{
	1: {".", "?"},
	2: {"na", `\n`},
	3: {"nan", "n/a", "nat"},
	4: {"null", "#n/a", "n.a.", "<na>"},
	6: {"(null)", "<null>"},
}

// IsMarker reports whether text is one of those, or a row of dashes.
func IsMarker(text []byte) bool {
	if len(text) == 0 || isDigit(text[len(text)-1]) {
		return false
	}
	if text[0] == '-' || hasPrefix(text, "–") || hasPrefix(text, "—") {
		return len(bytes.TrimLeft(text, "-")) == 0 || len(bytes.TrimLeft(text, "–—")) == 0
	}
	return len(text) < len(markersByLength) &&
		slices.ContainsFunc(markersByLength[len(text)], func(marker string) bool { return isWord(text, marker) })
}

// HasDigit is false for a word, and for the one error of spreadsheets that is written with a digit.
func HasDigit(text []byte) bool {
	return slices.ContainsFunc(text, isDigit) && string(text) != "#DIV/0!"
}

// IsBound reports whether text says only that a number is below or above a limit, as <0.05 does.
func IsBound(text []byte) bool {
	if !hasPrefix(text, "<") && !hasPrefix(text, ">") && !hasPrefix(text, "≤") && !hasPrefix(text, "≥") {
		return false
	}
	limit := bytes.TrimLeft(text, "<>≤≥= ")
	return NumberSpellings(limit, []string{".", ","}, GroupMarks) != nil
}

// YesOrNo reads what a column that is declared as bool takes.
func YesOrNo(text []byte) (value, ok bool) {
	for _, pair := range [...][2]string{{"true", "false"}, {"yes", "no"}, {"t", "f"}, {"y", "n"}, {"1", "0"}, {"on", "off"}} {
		if yes := isWord(text, pair[0]); yes || isWord(text, pair[1]) {
			return yes, true
		}
	}
	return false, false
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
