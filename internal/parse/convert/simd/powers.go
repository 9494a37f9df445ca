package simd

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// scale multiplies by a power of ten as Eisel and Lemire do. The product can be
// low by less than four in its last place, so it is left when that could change its rounding.
func scale(mantissa uint64, p *power) (int64, byte) {
	if mantissa == 0 {
		return 0, Valid
	}
	zeros := bits.LeadingZeros64(mantissa)
	product, _ := bits.Mul64(mantissa<<zeros, p.mantissa)
	top := product >> 63
	product <<= 1 - top
	if product&0x7ff-0x3fc <= 4 {
		return 0, Left
	}
	return (p.exponent-int64(zeros)+int64(top))<<52 + int64((product>>10+1)>>1), Valid
}

// isFloatInFull reports whether a float64 lies surely within half of the last digit of a mantissa times a power.
func isFloatInFull(mantissa uint64, p *power) bool {
	zeros := bits.LeadingZeros64(mantissa)
	high, low := bits.Mul64(mantissa<<zeros, p.mantissa)
	tail, _ := bits.Mul64(mantissa<<zeros, p.tail)
	low, carry := bits.Add64(low, tail, 0)
	high += carry
	halfDigit := p.mantissa >> (17 - zeros)
	if high>>63 == 0 {
		high, low = high<<1|low>>63, low<<1
		halfDigit <<= 1
	}
	// These are the 59 bits after the float's 53, in the same unit as halfDigit.
	const one, margin = 1 << 59, 16
	rest := high&0x7ff<<48 | low>>16
	return min(rest, one-rest)+margin < halfDigit
}

// Within these powers of ten, any mantissa of 19 digits gives a normal float64.
const (
	minPower   = -300
	powerCount = 580
)

// power is the top 64 bits of a power of ten, and the biased exponent of a product with it.
type power struct {
	mantissa uint64
	exponent int64
	tail     uint64 // the next 64 bits
	_        uint64 // makes the size a power of two
}

var powers = sync.OnceValue(func() *[powerCount]power {
	const scaleBits = 1200 // keeps 128 bits of the smallest power
	var table [powerCount]power
	top := new(big.Int)
	lowWord := new(big.Int).SetUint64(math.MaxUint64)
	record := func(q int, scaled *big.Int) {
		excess := scaled.BitLen() - 64
		p := &table[q-minPower]
		p.exponent = int64(1148 + excess - scaleBits)
		p.mantissa = top.Rsh(scaled, uint(excess)).Uint64()
		p.tail = top.And(top.Rsh(scaled, uint(excess-64)), lowWord).Uint64()
	}
	ten := big.NewInt(10)
	up := new(big.Int).Lsh(big.NewInt(1), scaleBits)
	down := new(big.Int).Set(up)
	for q := range minPower + powerCount {
		record(q, up)
		up.Mul(up, ten)
	}
	for q := -1; q >= minPower; q-- {
		record(q, down.Quo(down, ten))
	}
	return &table
})
