package simd

import (
	"math/big"
	"math/bits"
	"sync"
)

// scale multiplies by a power of ten as Eisel and Lemire do. The product can be
// low by less than four in its last place, so it is left when that could change its rounding.
func scale(mantissa uint64, p power) (int64, byte) {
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

// Within these powers of ten, any mantissa of 19 digits gives a normal float64.
const (
	minPower   = -300
	powerCount = 580
)

// power is the top 64 bits of a power of ten, and the biased exponent of a product with it.
type power struct {
	mantissa uint64
	exponent int64
}

var powers = sync.OnceValue(func() *[powerCount]power {
	const scaleBits = 1100 // keeps 64 bits of the smallest power
	var table [powerCount]power
	top := new(big.Int)
	record := func(q int, scaled *big.Int) {
		excess := scaled.BitLen() - 64
		table[q-minPower] = power{top.Rsh(scaled, uint(excess)).Uint64(), int64(1148 + excess - scaleBits)}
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
