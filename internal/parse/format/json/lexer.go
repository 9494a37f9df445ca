package json

import (
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"

	"arrowfeed/internal/parse/convert/simd"
)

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
	l.data = data
	l.stringEnds = simd.StringEnds(l.stringEnds, data)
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
	data := l.data
	out := append(l.copies, '"')
	at++
	for {
		from := at
		at = l.nextSpecial(at)
		if at-from <= short && cap(out)-len(out) >= short {
			to := out[len(out) : len(out)+short]
			run := data[from : from+short]
			*(*[16]byte)(to) = [16]byte(run)
			*(*[16]byte)(to[16:]) = [16]byte(run[16:])
			*(*[16]byte)(to[32:]) = [16]byte(run[32:])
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
		at += 2
		if data[at-1] == 'u' {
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
	kept := len(l.copies)
	halfPair := l.halfPair
	end := l.appendString(at)
	l.copies = l.copies[:kept]
	l.halfPair = halfPair
	return end
}
