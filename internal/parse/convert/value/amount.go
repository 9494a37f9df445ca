package value

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// Amount is a number with something around it: ($1,234.50), 12.5%, 250,00- or 20,-.
type Amount struct {
	// Digits is what is left for Number.Parse.
	Digits []byte
	// Sign is a currency sign or %, if there is one.
	Sign []byte
	// Negative says that a minus or parentheses stood apart from the digits.
	Negative bool
	// Parentheses may as well mark an estimate or a note, and a LoneMinus, as in 65-, a range or a grade.
	Parentheses, LoneMinus bool
}

// ReadAmount takes a cell apart. It reports false if there is nothing around the digits, or something twice.
func ReadAmount(text []byte) (Amount, bool) {
	a := Amount{Digits: text}
	for a.cutSign() || a.cutNegative() || a.cutDashForZeros() {
		a.Digits = bytes.TrimFunc(a.Digits, unicode.IsSpace)
	}
	if len(a.Digits) == 0 || len(a.Digits) == len(text) {
		return a, false
	}
	startsUnsigned := isDigit(a.Digits[0]) || a.Digits[0] == '.' || a.Digits[0] == ','
	return a, startsUnsigned || !a.Negative
}

func (a *Amount) cutSign() bool {
	if a.Sign != nil {
		return false
	}
	plus := 0
	if hasPrefix(a.Digits, "+") {
		plus = 1
	}
	if length := leadingCurrency(a.Digits[plus:]); length > 0 {
		a.Sign, a.Digits = a.Digits[plus:plus+length], a.Digits[plus+length:]
		return true
	}
	last, length := utf8.DecodeLastRune(a.Digits)
	if last != '%' && !unicode.Is(unicode.Sc, last) {
		return false
	}
	at := len(a.Digits) - length
	a.Digits, a.Sign = a.Digits[:at], a.Digits[at:]
	return true
}

// leadingCurrency is the length of a currency sign at the start of text, with the letters of one such as R$ or US$.
func leadingCurrency(text []byte) int {
	letters := 0
	for letters < min(len(text), 3) && text[letters]-'A' < 26 {
		letters++
	}
	sign, length := utf8.DecodeRune(text[letters:])
	if sign == '$' || letters == 0 && sign >= utf8.RuneSelf && unicode.Is(unicode.Sc, sign) {
		return letters + length
	}
	return 0
}

func (a *Amount) cutNegative() bool {
	text := a.Digits
	if a.Negative || len(text) < 2 {
		return false
	}
	last := len(text) - 1
	afterMinus := bytes.TrimPrefix(bytes.TrimPrefix(text, []byte("-")), []byte(unicodeMinus))
	switch {
	case text[0] == '(' && text[last] == ')':
		a.Digits = text[1:last]
		a.Parentheses = true
	case text[last] == '-' && isDigit(text[last-1]):
		a.Digits = text[:last]
		a.LoneMinus = !bytes.ContainsAny(text, ".,")
	case len(afterMinus) < len(text) && leadingCurrency(bytes.TrimLeft(afterMinus, " ")) > 0:
		a.Digits = afterMinus
	default:
		return false
	}
	a.Negative = true
	return true
}

// cutDashForZeros reads 20,- as 20, and keeps the decimal mark.
func (a *Amount) cutDashForZeros() bool {
	rest := bytes.TrimRight(a.Digits, "-–—")
	endsInMark := bytes.HasSuffix(rest, []byte(",")) || bytes.HasSuffix(rest, []byte("."))
	if len(rest) == len(a.Digits) || !endsInMark {
		return false
	}
	a.Digits = rest
	return true
}
