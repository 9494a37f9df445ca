package simd

import "unicode/utf8"

// ValidUTF8 reports whether data[from:] is UTF-8. What comes before it must be
// at least three bytes of whole characters. It writes zeros in 32 bytes of data's spare capacity.
func ValidUTF8(data []byte, from int) bool {
	if !Vector {
		return utf8.Valid(data[from:])
	}
	padded := data[from-3 : len(data)+32]
	clear(padded[len(padded)-32:])
	return validUTF8AVX2(&padded[3], len(data)-from) != 0
}
