package parquet

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/decimal128"

	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
)

func words(s *slots) [][]byte { return [][]byte{arrow.GetBytes(s.words)} }

// newWords gives each slot so many words, which are 0.
func (s *slots) newWords(each int) {
	s.converted.words = sized(s.converted.words, each*len(s.valid))
	s.words = s.converted.words
	clear(s.words)
}

func bools(s *slots) [][]byte {
	s.converted.text = sized(s.converted.text, len(s.words))
	for i, word := range s.words {
		s.converted.text[i] = byte(word)
	}
	s.packed, _ = simd.PackBits(s.packed, s.converted.text)
	return [][]byte{s.packed}
}

func singles(s *slots) [][]byte {
	for i, word := range s.words {
		s.words[i] = int64(math.Float64bits(float64(math.Float32frombits(uint32(word)))))
	}
	return words(s)
}

func halves(s *slots) [][]byte {
	s.newWords(1)
	for i, valid := range s.valid {
		if valid == 1 {
			s.words[i] = int64(math.Float64bits(half(binary.LittleEndian.Uint16(s.at(i)))))
		}
	}
	return words(s)
}

func half(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	size := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		size = math.Inf(1)
	case exponent == 0x1f:
		return math.NaN()
	}
	return math.Copysign(size, float64(int16(bits)))
}

func unsigned32(s *slots) [][]byte {
	for i := range s.words {
		s.words[i] &= math.MaxUint32
	}
	return words(s)
}

func unsigned63(s *slots) [][]byte {
	for i, word := range s.words {
		if word < 0 {
			s.reject(i, strconv.FormatUint(uint64(word), 10), "does not fit int64")
			s.words[i] = 0
		}
	}
	return words(s)
}

func unsigned64(s *slots) [][]byte {
	stored := s.words
	s.newWords(2)
	for i, word := range stored {
		s.words[2*i] = word
	}
	return words(s)
}

// decimalTarget is text for a decimal that no column holds.
func decimalTarget(precision, scale int, fromWords bool) target {
	t := schema.Type{Kind: schema.Decimal, Precision: precision, Scale: scale}
	if precision < 1 || precision > schema.MaxPrecision || scale < 0 || scale > precision {
		return as(schema.String, func(s *slots) [][]byte {
			return s.rewrite(func(dst []byte, i int) []byte { return append(dst, s.decimalText(i, scale, fromWords)...) })
		})
	}
	return target{Type: t, convert: func(s *slots) [][]byte { return decimals(s, t, fromWords) }}
}

func decimals(s *slots, t schema.Type, fromWords bool) [][]byte {
	s.converted.words = sized(s.converted.words, 2*len(s.valid))
	pairs := s.converted.words
	above := decimal128.GetScaleMultiplier(t.Precision)
	below := above.Negate()
	for i := range s.valid {
		var n decimal128.Num
		fits := true
		if fromWords {
			n = decimal128.FromI64(s.words[i])
		} else {
			n, fits = fromBigEndian(s.at(i))
		}
		if !fits || !n.Less(above) || !below.Less(n) {
			s.reject(i, s.decimalText(i, t.Scale, fromWords), "does not fit "+t.String())
			n = decimal128.Num{}
		}
		pairs[2*i], pairs[2*i+1] = int64(n.LowBits()), n.HighBits()
	}
	return [][]byte{arrow.GetBytes(pairs)}
}

// fromBigEndian reads two's complement.
func fromBigEndian(digits []byte) (_ decimal128.Num, fits bool) {
	if len(digits) == 0 {
		return decimal128.Num{}, true
	}
	high := int64(int8(digits[0])) >> 7
	low := uint64(high)
	for _, b := range digits {
		if high>>55 != high>>63 {
			return decimal128.Num{}, false
		}
		high = high<<8 | int64(low>>56)
		low = low<<8 | uint64(b)
	}
	return decimal128.New(high, low), true
}

func (s *slots) decimalText(i, scale int, fromWords bool) string {
	n := new(big.Int)
	if fromWords {
		n.SetInt64(s.words[i])
	} else if digits := s.at(i); n.SetBytes(digits).BitLen() == 8*len(digits) && len(digits) > 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(scale, -scale))), nil)
	if scale < 0 {
		return n.Mul(n, power).String()
	}
	return new(big.Rat).SetFrac(n, power).FloatString(scale)
}
