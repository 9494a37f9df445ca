package celltext

import (
	"math"
	"strconv"
)

// appendFloat writes the shortest text that reads back as f, and as a float.
func appendFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e16):
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.AppendFloat(dst, f, 'f', 1, 64)
	}
	// Most measurements have few decimals. With at most 15 digits, those that read back are the shortest.
	if millionths := math.Round(f * 1e6); math.Abs(f) < 1e9 && millionths/1e6 == f {
		if f < 0 {
			dst = append(dst, '-')
			millionths = -millionths
		}
		dst = strconv.AppendInt(dst, int64(millionths)/1e6, 10)
		return appendFraction(dst, int64(millionths)%1e6, 1e6, 1)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}

// appendFraction writes part/whole after a point, without its last zeros, which go so many at a time.
func appendFraction(dst []byte, part, whole int64, zeros int) []byte {
	point := len(dst)
	dst = strconv.AppendInt(dst, whole+part, 10)
	dst[point] = '.' // over the 1 of whole, which kept the leading zeros
	for string(dst[len(dst)-zeros:]) == "000"[:zeros] {
		dst = dst[:len(dst)-zeros]
	}
	return dst
}

func appendScaled(dst []byte, digits string, scale int) []byte {
	if digits[0] == '-' {
		dst = append(dst, '-')
		digits = digits[1:]
	}
	for len(digits) <= scale {
		digits = "0" + digits
	}
	dst = append(dst, digits[:len(digits)-scale]...)
	if scale == 0 {
		return dst
	}
	return append(append(dst, '.'), digits[len(digits)-scale:]...)
}
