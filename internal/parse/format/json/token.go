package json

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"arrowfeed/internal/parse/convert/simd"
)

// The functions here read text that has zeros after its end, which no token
// contains. They return where the token ends, or the complement of where it goes wrong.

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func word(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8]) }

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
		if at, end = end+1, skipDigits(data, end+1); end == at {
			return ^at
		}
	}
	if data[end]|0x20 == 'e' {
		if at = end + 1; data[at] == '-' || data[at] == '+' {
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

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// hexRune reads the four digits after \u, or returns the complement of the position of one that is not.
func hexRune(data []byte, at int) (r int) {
	for i := at; i < at+4; i++ {
		switch b := data[i]; {
		case b-'0' < 10:
			r = r<<4 | int(b-'0')
		case (b|0x20)-'a' < 6:
			r = r<<4 | int((b|0x20)-'a'+10)
		default:
			return ^i
		}
	}
	return r
}

// lexer reads strings. It writes those with escapes as cells: in quotes, with the quotes in them doubled.
type lexer struct {
	data       []byte // with zeros after its end
	stringEnds []byte
	copies     []byte
	// halfPair says that a string had half of a surrogate pair, which is no character.
	halfPair bool
}

func (l *lexer) setText(data []byte) {
	l.data, l.stringEnds = data, simd.StringEnds(l.stringEnds, data)
}

// nextSpecial finds a quote, a backslash or a control character.
func (l *lexer) nextSpecial(at int) int {
	for ; ; at += 56 {
		if found := word(l.stringEnds, at>>3) >> (at & 7); found != 0 {
			return at + bits.TrailingZeros64(found)
		}
	}
}

// plainStringEnd returns 0 unless a string with no escapes starts at a position.
func (l *lexer) plainStringEnd(at int) int {
	if l.data[at] == '"' {
		if end := l.nextSpecial(at + 1); l.data[end] == '"' {
			return end + 1
		}
	}
	return 0
}

// appendString reads the string that starts at a position.
func (l *lexer) appendString(at int) int {
	const short = 48 // runs up to this long are copied with no call, in moves of the most that the compiler inlines
	data, out := l.data, append(l.copies, '"')
	for at++; ; {
		from := at
		if at = l.nextSpecial(at); at-from <= short && cap(out)-len(out) >= short {
			to, run := out[len(out):len(out)+short], data[from:from+short]
			*(*[16]byte)(to), *(*[16]byte)(to[16:]), *(*[16]byte)(to[32:]) = [16]byte(run), [16]byte(run[16:]), [16]byte(run[32:])
			out = out[:len(out)+at-from]
		} else {
			out = append(out, data[from:at]...)
		}
		if data[at] == '"' {
			l.copies = append(out, '"')
			return at + 1
		}
		if data[at] != '\\' {
			return ^at
		}
		r := int(escapes[data[at+1]])
		if at += 2; data[at-1] == 'u' {
			if r, at = l.character(data, at); r < 0 {
				return r
			}
		} else if r == 0 {
			return ^(at - 1)
		}
		if r == '"' {
			out = append(out, '"', '"')
		} else {
			out = utf8.AppendRune(out, rune(r))
		}
	}
}

func (l *lexer) character(data []byte, at int) (r, end int) {
	if r = hexRune(data, at); r < 0 || !utf16.IsSurrogate(rune(r)) {
		return r, at + 4
	}
	if data[at+4] == '\\' && data[at+5] == 'u' {
		if pair := utf16.DecodeRune(rune(r), rune(max(hexRune(data, at+6), 0))); pair != utf8.RuneError {
			return int(pair), at + 10
		}
	}
	l.halfPair = true
	return utf8.RuneError, at + 4
}

// skipString checks a string and keeps nothing of it.
func (l *lexer) skipString(at int) int {
	if end := l.nextSpecial(at + 1); l.data[end] == '"' {
		return end + 1
	}
	kept, halfPair := len(l.copies), l.halfPair
	end := l.appendString(at)
	l.copies, l.halfPair = l.copies[:kept], halfPair
	return end
}

func describeByte(data []byte, at int) string {
	r, _ := utf8.DecodeRune(data[at:])
	return strconv.QuoteRune(r)
}
