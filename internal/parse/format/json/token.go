package json

import (
	"encoding/binary"
	"math/bits"
)

// The functions here read text that has zeros after its end, which no token
// contains. They return where the token ends, or the complement of where it goes wrong.

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func word(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8]) }

func isOpener(b byte) bool { return b == '{' || b == '[' }

func skipSpace(data []byte, at int) int {
	for data[at] <= ' ' && (data[at] == ' ' || data[at] == '\n' || data[at] == '\r' || data[at] == '\t') {
		at++
	}
	return at
}

func skipDigits(data []byte, at int) int {
	for ; ; at += 8 {
		w := word(data, at) ^ '0'*eachByte
		if found := (w + 0x76*eachByte | w) & highBits; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
}

func skipNumber(data []byte, at int) int {
	if data[at] == '-' {
		at++
	}
	end := skipDigits(data, at)
	if end == at {
		return skipWord(data, at, "Infinity")
	}
	if data[at] == '0' && end > at+1 {
		return ^(at + 1)
	}
	if data[end] == '.' {
		at = end + 1
		end = skipDigits(data, at)
		if end == at {
			return ^at
		}
	}
	if data[end]|0x20 == 'e' {
		at = end + 1
		if data[at] == '-' || data[at] == '+' {
			at++
		}
		if end = skipDigits(data, at); end == at {
			return ^at
		}
	}
	return end
}

func skipWord(data []byte, at int, want string) int {
	for i := range len(want) {
		if data[at+i] != want[i] {
			return ^(at + i)
		}
	}
	return at + len(want)
}

// skipScalar reads anything but a string, an object or an array. It takes NaN and Infinity, which Python writes.
func skipScalar(data []byte, at int) int {
	switch data[at] {
	case 't':
		return skipWord(data, at, "true")
	case 'f':
		return skipWord(data, at, "false")
	case 'n':
		return skipWord(data, at, "null")
	case 'N':
		return skipWord(data, at, "NaN")
	}
	return skipNumber(data, at)
}
