package simd

import "slices"

// StringEnds returns a bit for each byte of text at which a run inside a JSON
// string ends: a quote, a backslash or a control character. It leaves out up to
// 31 last bytes, and ends with a word of set bits instead.
func StringEnds(dst, text []byte) []byte {
	vectors := len(text) / 32
	dst = slices.Grow(dst[:0], 4*vectors+8)[:4*vectors]
	if Vector && vectors > 0 {
		stringEndsAVX2(&text[0], vectors, &dst[0])
	} else {
		for i := range dst {
			w := word(text, 8*i)
			low := w & lowBits
			others := (low + 0x60*eachByte) & ((low ^ '"'*eachByte) + lowBits) & ((low ^ '\\'*eachByte) + lowBits)
			dst[i] = byte((^(others | w) & highBits >> 7) * gatherBits >> 56)
		}
	}
	return append(dst, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff)
}
