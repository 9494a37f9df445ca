// Package jsontext writes JSON strings without the reflection and the copies of encoding/json.
package jsontext

import "encoding/binary"

const eachByte = 0x0101010101010101

// AppendQuoted appends valid UTF-8 as a JSON string. It also escapes the
// control characters that JSON allows, so the result is safe on a terminal.
func AppendQuoted[T string | []byte](dst []byte, text T) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	start := len(dst)
	dst = append(dst, text...)
	if isPlain(dst[start:]) {
		return append(dst, '"')
	}
	dst = dst[:start]
	for i := 0; i < len(text); i++ {
		b := text[i]
		control := b < ' ' || b == 0x7f
		if b == 0xc2 && i+1 < len(text) && text[i+1] < 0xa0 {
			i++ // the second byte of U+0080 to U+009F is its number
			b = text[i]
			control = true
		}
		switch {
		case b == '"' || b == '\\':
			dst = append(dst, '\\', b)
		case b == '\n':
			dst = append(dst, '\\', 'n')
		case b == '\t':
			dst = append(dst, '\\', 't')
		case control:
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		default:
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}

// isPlain reports whether text has nothing to escape, eight bytes at a step.
func isPlain(text []byte) bool {
	below := func(w, limit uint64) uint64 { return (w - limit*eachByte) &^ w }
	var found uint64
	for ; len(text) > 0; text = text[min(8, len(text)):] {
		w := uint64('a' * eachByte)
		if len(text) >= 8 {
			w = binary.LittleEndian.Uint64(text)
		} else {
			for _, b := range text {
				w = w<<8 | uint64(b)
			}
		}
		found |= below(w, ' ') | below(w^'"'*eachByte, 1) | below(w^'\\'*eachByte, 1) | below(w^0x7f*eachByte, 1) | below(w^0xc2*eachByte, 1)
	}
	return found&(0x80*eachByte) == 0
}
