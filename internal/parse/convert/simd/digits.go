package simd

import (
	"math"
	"math/bits"
)

// These are the plain Go forms of reading a number, eight digits at a step.

var tens = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// lastBytes returns the count bytes before a position, up to eight, as digits at the top of a word.
func lastBytes(data []byte, end, count int) uint64 {
	return (word(data, end-8) ^ '0'*eachByte) &^ (math.MaxUint64 >> (8 * uint(count)))
}

func notDigits(w uint64) uint64 { return (w + 0x76*eachByte | w) & highBits }

func eightDigits(w uint64) uint64 {
	w = (w * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	w = (w * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

// digits reads the count digits before a position. It refuses more than 19, leading zeros aside.
func digits(data []byte, end, count int) (value uint64, ok bool) {
	low := lastBytes(data, end, count)
	if count <= 8 {
		return eightDigits(low), notDigits(low) == 0
	}
	middle, high := lastBytes(data, end-8, count-8), lastBytes(data, end-16, max(count-16, 0))
	top := eightDigits(high)
	value = top*1e16 + eightDigits(middle)*1e8 + eightDigits(low)
	others := notDigits(low) | notDigits(middle) | notDigits(high)
	return value, others == 0 && count <= 24 && top < 1000
}

func isIdentifier(data []byte, start int) bool { return data[start] == '0' && data[start+1]-'0' < 10 }

// shortFloat reads up to eight bytes, closing the decimal point's gap within one word.
func shortFloat(data []byte, end, count int, decimal byte) (f float64, ok bool) {
	w := lastBytes(data, end, count)
	x := w ^ uint64(decimal^'0')*eachByte
	point := (x - eachByte) &^ x & highBits
	upTo := (point ^ (point - 1)) & -uint64(asInt(point != 0))
	w = w&^upTo | w<<8&upTo
	places := max(0, 7-bits.TrailingZeros64(point)/8)
	f = float64(int64(eightDigits(w))) / float64(int64(tens[places]))
	return f, notDigits(w) == 0 && count > asInt(point != 0)
}

// longFloat reads any number without its sign, and returns the bits of a float64.
// It takes more than FloatDigits only if they are a float's own.
func longFloat(data []byte, start, end int, decimal byte, table *[powerCount]power) (int64, byte) {
	point := start
	for point < end && data[point]-'0' < 10 {
		point++
	}
	end, exponent, scientific := cutExponent(data, point, end)
	places := max(0, end-point-1)
	whole, wholeOK := digits(data, point, point-start)
	fraction, fractionOK := digits(data, end, places)
	count := point - start + places
	if !wholeOK || !fractionOK || count == 0 {
		return 0, Left
	}
	if point < end && data[point] != decimal {
		return 0, Left
	}
	if whole > 0 && count > 19 { // too many for the mantissa
		return 0, Left
	}
	mantissa := whole*tens[min(places, 19)] + fraction
	exponent -= places
	switch {
	case count <= ExactDigits && !scientific:
		return int64(math.Float64bits(float64(int64(mantissa)) / float64(int64(tens[places])))), Valid
	case point == end && !scientific, exponent < minPower, exponent >= minPower+powerCount:
		return 0, Left
	case mantissa >= tens[FloatDigits] && !isFloatInFull(mantissa, &table[exponent-minPower]):
		return 0, Left
	}
	return scale(mantissa, &table[exponent-minPower])
}

// cutExponent takes an exponent of up to three digits off the end of a number, if it has one.
func cutExponent(data []byte, from, end int) (_, exponent int, found bool) {
	x := word(data, end-8) | 0x20*eachByte ^ 'e'*eachByte
	tail := bits.LeadingZeros64(^(x&lowBits+lowBits|x)&highBits) / 8
	letter := end - 1 - tail
	if tail == 0 || tail > 4 || letter < from {
		return end, 0, false
	}
	minus := asInt(data[letter+1] == '-')
	count := tail - minus - asInt(data[letter+1] == '+')
	written, ok := digits(data, end, count)
	if !ok || count == 0 || count > 3 {
		return end, 0, false
	}
	return letter, int(written) * (1 - 2*minus), true
}
