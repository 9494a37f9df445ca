package value

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow/decimal128"

	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
)

// significant returns the digits from the first to the last that is not 0, and the
// power of ten of that last. They live until the next call. Zero has none.
func (n *Number) significant() (digits []byte, power int, ok bool) {
	mantissa := n.Plain
	if n.Scientific {
		at := bytes.IndexAny(mantissa, "eE")
		exponent, err := strconv.ParseInt(string(mantissa[at+1:]), 10, 16)
		if err != nil {
			return nil, 0, false
		}
		mantissa = mantissa[:at]
		power = int(exponent)
	}
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	n.digits = append(append(n.digits[:0], whole...), fraction...)
	digits = bytes.TrimRight(n.digits, "0")
	power += len(n.digits) - len(digits) - len(fraction)
	return bytes.TrimLeft(digits, "-0"), power, true
}

// Nearest returns the nearest float64, unless the number would become zero or
// infinite. It is exact if it loses nothing that was written: the number has
// no more digits than floats are written with, or is that float written out in full.
func (n *Number) Nearest() (f float64, exact, ok bool) {
	if digits, divisor, ok := n.short(); ok && digits != 0 {
		return float64(digits) / float64(divisor), true, true
	}
	f, err := strconv.ParseFloat(string(n.Plain), 64)
	digits, _, ok := n.significant()
	switch {
	case err != nil, !ok, f == 0 && len(digits) > 0:
		return 0, false, false
	case n.Integer && math.Abs(f) >= 1<<53:
		return f, strconv.FormatFloat(math.Abs(f), 'f', 0, 64) == string(bytes.TrimLeft(n.Plain, "-0")), true
	}
	return f, len(digits) <= simd.FloatDigits || hasDigits(f, digits, len(digits)-1), true
}

// HeldBy reports whether the shortest spelling of f has all the digits of the number.
func (n *Number) HeldBy(f float64) bool {
	digits, _, ok := n.significant()
	return ok && hasDigits(f, digits, -1)
}

// hasDigits reports whether f has these significant digits when it is written with a precision.
func hasDigits(f float64, digits []byte, precision int) bool {
	written := strconv.AppendFloat(make([]byte, 0, 32), f, 'e', precision, 64)
	mantissa, _, _ := bytes.Cut(written, []byte("e"))
	mantissa = slices.DeleteFunc(mantissa, func(b byte) bool { return b == '.' })
	return bytes.Equal(bytes.Trim(mantissa, "-0"), digits)
}

// Places counts the digits that a decimal type needs for the number, before its point and after it.
func (n *Number) Places() (whole, scale int, ok bool) {
	digits, power, ok := n.significant()
	if len(digits) == 0 {
		return 0, 0, ok
	}
	return max(0, len(digits)+power), max(0, -power), ok
}

// Decimal returns the number in a decimal type, if no digit is lost.
func (n *Number) Decimal(t schema.Type) (decimal128.Num, bool) {
	digits, power, ok := n.significant()
	zeros := t.Scale + power
	if !ok || len(digits) == 0 || zeros < 0 || len(digits)+zeros > t.Precision {
		return decimal128.Num{}, ok && len(digits) == 0
	}
	var high, low uint64
	for i := range len(digits) + zeros {
		carry, product := bits.Mul64(low, 10)
		high, low = 10*high+carry, product
		if i < len(digits) {
			low, carry = bits.Add64(low, uint64(digits[i]-'0'), 0)
			high += carry
		}
	}
	d := decimal128.New(int64(high), low)
	if n.Plain[0] == '-' {
		d = d.Negate()
	}
	return d, true
}
