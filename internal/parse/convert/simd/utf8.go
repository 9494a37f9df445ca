package simd

import "sync"

// ValidUTF8 reports whether data[from:] is UTF-8 with no NUL. What comes before it must be
// at least three bytes of whole characters. It writes zeros in 32 bytes of data's spare capacity.
func ValidUTF8(data []byte, from int) bool {
	if !Vector {
		return validUTF8Go(data[from:])
	}
	padded := data[from-3 : len(data)+32]
	spare := padded[len(padded)-32:]
	for i := range spare {
		spare[i] = ' '
	}
	valid := validUTF8AVX2(&padded[3], len(data)-from) != 0
	clear(spare)
	return valid
}

// The states of a decoder, as shifts into a row of transitions. The last four wait for a byte in a narrowed range.
const (
	failed = 6 * iota
	between
	needsOne
	needsTwo
	needsThree
	afterE0
	afterED
	afterF0
	afterF4
)

var transitions = sync.OnceValue(func() *[256]uint64 {
	var rows [256]uint64
	for _, t := range []struct{ from, least, most, to uint64 }{
		{between, 1, 0x7f, between},
		{between, 0xc2, 0xdf, needsOne},
		{between, 0xe0, 0xe0, afterE0},
		{between, 0xe1, 0xec, needsTwo},
		{between, 0xed, 0xed, afterED},
		{between, 0xee, 0xef, needsTwo},
		{between, 0xf0, 0xf0, afterF0},
		{between, 0xf1, 0xf3, needsThree},
		{between, 0xf4, 0xf4, afterF4},
		{needsOne, 0x80, 0xbf, between},
		{needsTwo, 0x80, 0xbf, needsOne},
		{needsThree, 0x80, 0xbf, needsTwo},
		{afterE0, 0xa0, 0xbf, needsOne},
		{afterED, 0x80, 0x9f, needsOne},
		{afterF0, 0x90, 0xbf, needsTwo},
		{afterF4, 0x80, 0x8f, needsTwo},
	} {
		for b := t.least; b <= t.most; b++ {
			rows[b] |= t.to << t.from
		}
	}
	return &rows
})

// validUTF8Go takes a shift for each byte. Unlike utf8.Valid, it has no branch on the length of a character.
func validUTF8Go(text []byte) bool {
	rows := transitions()
	state := uint64(between)
	for ; len(text) >= 16; text = text[16:] {
		first, second := word(text, 0), word(text, 8)
		if (first|second|(first-eachByte)|(second-eachByte))&highBits == 0 && state&63 == between {
			continue
		}
		for _, b := range (*[16]byte)(text) {
			state = rows[b] >> (state & 63)
		}
	}
	for _, b := range text {
		state = rows[b] >> (state & 63)
	}
	return state&63 == between
}
