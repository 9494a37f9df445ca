package xlsx

import (
	"bytes"
	"html"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// appendText decodes character data, and the _x000D_ escapes of spreadsheets.
func appendText(dst, text []byte) []byte {
	for len(text) > 0 {
		plain := 0
		for plain < len(text) && !needsDecoding(text[plain]) {
			plain++
		}
		dst = append(dst, text[:plain]...)
		text = text[plain:]
		if len(text) == 0 {
			break
		}
		length := 1
		switch unit, escaped := escapedUnit(text); {
		case escaped:
			if low, paired := escapedUnit(text[escapeLength:]); paired && utf16.IsSurrogate(unit) {
				unit = utf16.DecodeRune(unit, low)
				text = text[escapeLength:]
			}
			dst = utf8.AppendRune(dst, unit)
			length = escapeLength
		case text[0] == '&':
			length = max(1, bytes.IndexByte(text[:min(len(text), 12)], ';')+1)
			dst = appendEntity(dst, string(text[:length]))
		case text[0] == '<':
			length = max(1, markupLength(text))
			if bytes.HasPrefix(text[:length], []byte(cdataStart)) {
				dst = append(dst, text[len(cdataStart):length-len(cdataEnd)]...)
			}
		case text[0] == '_':
			dst = append(dst, '_')
		case !bytes.HasPrefix(text, []byte("\r\n")):
			dst = append(dst, '\n')
		}
		text = text[length:]
	}
	return dst
}

func needsDecoding(b byte) bool { return b == '&' || b == '_' || b == '<' || b == '\r' }

func appendEntity(dst []byte, entity string) []byte {
	// HTML gives other meanings to some numbers, so those are read here.
	if len(entity) > 3 && entity[1] == '#' {
		digits, base := entity[2:len(entity)-1], 10
		if digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		if code, err := strconv.ParseInt(digits, base, 32); err == nil {
			return utf8.AppendRune(dst, rune(code))
		}
	}
	return append(dst, html.UnescapeString(entity)...)
}

const escapeLength = len("_x000D_")

func escapedUnit(text []byte) (rune, bool) {
	if len(text) < escapeLength || text[0] != '_' || text[1] != 'x' || text[escapeLength-1] != '_' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[2:escapeLength-1]), 16, 16)
	return rune(unit), err == nil
}
