// Package value reads one cell at a time, carefully. It defines what a number
// or a time is; the loops in package simd are shortcuts for the common cases.
package value

import (
	"bytes"
	"slices"
	"strconv"

	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
)

// Number is a cell that is written as a number.
type Number struct {
	// Plain is the number with no grouping and a dot for its decimal mark.
	Plain []byte
	// Integer says that it has no decimal mark or exponent.
	Integer bool
	// Scientific says that it has an exponent.
	Scientific bool
	// Identifier says that a number would lose something: leading zeros, or the + of a telephone number.
	Identifier bool

	digits []byte
}

const (
	unicodeMinus    = "−"
	telephoneDigits = 8
)

func isDigit(b byte) bool { return b-'0' < 10 }

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// Parse reads text in a spelling, reusing the memory of n.
func (n *Number) Parse(text []byte, spelling *schema.Spelling) bool {
	plain := n.Plain[:0]
	plus := false
	switch {
	case hasPrefix(text, "-"):
		plain = append(plain, '-')
		text = text[1:]
	case hasPrefix(text, "+"):
		plus = true
		text = text[1:]
	case hasPrefix(text, unicodeMinus):
		plain = append(plain, '-')
		text = text[len(unicodeMinus):]
	}
	whole := countDigits(text)
	padded := whole > 1 && text[0] == '0'
	mayGroup := spelling.Thousands != "" && whole >= 1 && whole <= 3 && text[0] != '0'
	n.Integer, n.Scientific = true, false
	plain = append(plain, text[:whole]...)
	text = text[whole:]
	for mayGroup && hasPrefix(text, spelling.Thousands) {
		text = text[len(spelling.Thousands):]
		if countDigits(text) != 3 {
			return false
		}
		plain = append(plain, text[:3]...)
		text = text[3:]
	}
	fraction := 0
	if len(text) > 0 && hasPrefix(text, spelling.Decimal) {
		fraction = countDigits(text[1:])
		plain = append(plain, '.')
		plain = append(plain, text[1:1+fraction]...)
		text = text[1+fraction:]
		n.Integer = false
	}
	if len(text) > 1 && text[0]|0x20 == 'e' {
		sign := 1
		if text[1] == '-' || text[1] == '+' {
			sign++
		}
		if len(text) == sign || countDigits(text[sign:]) != len(text)-sign {
			return false
		}
		plain = append(plain, text...)
		text = nil
		n.Integer, n.Scientific = false, true
	}
	telephone := plus && n.Integer && whole >= telephoneDigits
	n.Plain = plain
	n.Identifier = padded || telephone
	return len(text) == 0 && whole+fraction > 0
}

// short returns the number as a quotient of two integers that float64 holds exactly, if it has few digits.
func (n *Number) short() (digits, divisor int64, ok bool) {
	if len(n.Plain) > simd.ExactDigits || n.Scientific {
		return 0, 0, false
	}
	sign := int64(1)
	for _, b := range n.Plain {
		switch b {
		case '-':
			sign = -1
		case '.':
			divisor = 1
		default:
			digits = digits*10 + int64(b-'0')
			divisor *= 10
		}
	}
	return sign * digits, max(divisor, 1), true
}

// Int returns the number if it is written as an integer and fits.
func (n *Number) Int() (int64, bool) {
	if !n.Integer {
		return 0, false
	}
	if digits, _, ok := n.short(); ok {
		return digits, true
	}
	i, err := strconv.ParseInt(string(n.Plain), 10, 64)
	return i, err == nil
}

// Negate makes a number that has no sign negative.
func (n *Number) Negate() { n.Plain = slices.Insert(n.Plain, 0, '-') }

// BareExponent reports whether the number is written as 12E3 is, and as many codes are.
func (n *Number) BareExponent() bool {
	return n.Scientific && !bytes.ContainsAny(bytes.TrimPrefix(n.Plain, []byte("-")), ".+-")
}

// ExactFloat reports whether float64 holds an integer.
func ExactFloat(i int64) bool {
	f := float64(i)
	return f < 1<<63 && int64(f) == i
}
