// Package value reads one cell at a time, carefully. It defines what a number
// or a time is; the loops in package simd are shortcuts for the common cases.
package value

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow/decimal128"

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

// Float returns the nearest float64. It refuses an integer that would be
// rounded, and a number that would become zero or infinite.
func (n *Number) Float() (float64, bool) {
	if digits, divisor, ok := n.short(); ok && digits != 0 {
		return float64(digits) / float64(divisor), true
	}
	f, err := strconv.ParseFloat(string(n.Plain), 64)
	switch {
	case err != nil:
		return 0, false
	case f == 0:
		mantissa, _, _ := bytes.Cut(bytes.ToLower(n.Plain), []byte("e"))
		return f, !bytes.ContainsAny(mantissa, "123456789")
	case n.Integer && math.Abs(f) >= 1<<53:
		return f, strconv.FormatFloat(math.Abs(f), 'f', 0, 64) == string(bytes.TrimLeft(n.Plain, "-0"))
	}
	return f, true
}

// ExactFloat reports whether float64 holds an integer.
func ExactFloat(i int64) bool {
	f := float64(i)
	return f < 1<<63 && int64(f) == i
}

// HeldBy reports whether the shortest spelling of f has all the digits of the number.
func (n *Number) HeldBy(f float64) bool {
	significant := func(text string) string {
		mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
		return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
	}
	return significant(string(n.Plain)) == significant(strconv.FormatFloat(f, 'e', -1, 64))
}

// Decimal returns the number in a decimal type, if no digit is lost.
func (n *Number) Decimal(t schema.Type) (decimal128.Num, bool) {
	mantissa, written, _ := strings.Cut(strings.ToLower(string(n.Plain)), "e")
	exponent, err := strconv.ParseInt(written, 10, 16)
	if err != nil && written != "" {
		return decimal128.Num{}, false
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	all := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(all, "0")
	zeros := t.Scale + int(exponent) - len(fraction) + len(all) - len(digits)
	if digits == "" || zeros < 0 || len(digits)+zeros > t.Precision {
		return decimal128.Num{}, digits == ""
	}
	scaled, _ := new(big.Int).SetString(digits+strings.Repeat("0", zeros), 10)
	if negative {
		scaled.Neg(scaled)
	}
	return decimal128.FromBigInt(scaled), true
}
