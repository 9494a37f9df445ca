package xlsx

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"arrowfeed/internal/parse/report"
)

// scanner steps through the tags of the two parts that can be large.
// encoding/xml, which reads the others, is ten times slower.
type scanner struct {
	src   io.Reader
	buf   []byte
	at    int
	limit int
	depth int
	// err is io.EOF after the last tag of a whole document.
	err error

	// The current tag, valid until the next. The name has no prefix.
	name, attributes []byte
	closing, empty   bool
	before           []byte // the character data before it, as written
}

func newScanner(src io.Reader, limit int) *scanner {
	return &scanner{src: src, limit: limit, buf: make([]byte, 0, 16<<10)}
}

func (s *scanner) opens(name string) bool  { return !s.closing && string(s.name) == name }
func (s *scanner) closes(name string) bool { return (s.closing || s.empty) && string(s.name) == name }

func (s *scanner) next() bool {
	for !s.scan() {
		if s.err != nil {
			if s.err == io.EOF && s.depth != 0 {
				s.err = io.ErrUnexpectedEOF
			}
			return false
		}
		s.refill()
	}
	return true
}

func (s *scanner) refill() {
	s.buf, s.at = s.buf[:copy(s.buf, s.buf[s.at:])], 0
	if len(s.buf) > s.limit {
		s.err = s.tooLong()
		return
	}
	s.buf = slices.Grow(s.buf, len(s.buf)+1)
	for len(s.buf) < cap(s.buf) && s.err == nil {
		var n int
		n, s.err = s.src.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+n]
	}
}

func (s *scanner) tooLong() error {
	return &report.Error{Cause: fmt.Sprintf("a row of the workbook is longer than %d bytes", s.limit), Cure: "raise `max_record_bytes` if the file is genuine"}
}

// scan finds the next tag in the buffer, if all of it is there.
func (s *scanner) scan() bool {
	buf, at := s.buf, s.at
	for {
		for at < len(buf) && buf[at] != '<' {
			at++
		}
		if at+2 >= len(buf) {
			return false
		}
		if buf[at+1] != '!' && buf[at+1] != '?' {
			break
		}
		length := markupLength(buf[at:])
		if length < 0 {
			return false
		}
		at += length
	}
	s.before, s.closing = buf[s.at:at], buf[at+1] == '/'
	if at++; s.closing {
		at++
	}
	start := at
	for ; at < len(buf) && buf[at] > ' ' && buf[at] != '>' && buf[at] != '/'; at++ {
		if buf[at] == ':' {
			start = at + 1
		}
	}
	s.name, start = buf[start:at], at
	for ; at < len(buf) && buf[at] != '>'; at++ {
		if quote := buf[at]; quote == '"' || quote == '\'' {
			for at++; at < len(buf) && buf[at] != quote; {
				at++
			}
		}
	}
	if at >= len(buf) {
		return false
	}
	if s.attributes, s.empty, s.at = buf[start:at], buf[at-1] == '/', at+1; s.closing {
		s.depth--
	} else if !s.empty {
		s.depth++
	}
	return true
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// markupLength measures a comment, a declaration or a CDATA section; -1 if its end is not there.
func markupLength(text []byte) int {
	end := ">"
	if bytes.HasPrefix(text, []byte(cdataStart)) {
		end = cdataEnd
	} else if bytes.HasPrefix(text, []byte("<!--")) {
		end = "-->"
	}
	if at := bytes.Index(text, []byte(end)); at >= 0 {
		return at + len(end)
	}
	return -1
}

// eachAttribute calls use for the attributes that have names of one letter, as all that matter do.
func (s *scanner) eachAttribute(use func(name byte, value []byte)) {
	for rest, at := s.attributes, 0; at < len(rest); at++ {
		quote := rest[at]
		if quote != '"' && quote != '\'' {
			continue
		}
		name, start := at-1, at+1
		for name > 0 && (rest[name] == '=' || rest[name] <= ' ') {
			name--
		}
		for at++; at < len(rest) && rest[at] != quote; {
			at++
		}
		if name > 0 && rest[name-1] <= ' ' {
			use(rest[name], rest[start:at])
		}
	}
}

// richText appends the text of the current element's runs, without their phonetic guides.
func (s *scanner) richText(dst []byte, element string) []byte {
	for phonetic := false; !s.closes(element) && s.next(); {
		switch {
		case string(s.name) == "rPh":
			phonetic = !s.closing && !s.empty
		case s.closing && string(s.name) == "t" && !phonetic:
			if dst = appendText(dst, s.before); len(dst) > s.limit {
				s.buf, s.at, s.err = nil, 0, s.tooLong()
			}
		}
	}
	return dst
}

// appendText decodes character data, and the _x000D_ escapes of spreadsheets.
func appendText(dst, text []byte) []byte {
	for len(text) > 0 {
		plain := 0
		for plain < len(text) && text[plain] != '&' && text[plain] != '_' && text[plain] != '<' && text[plain] != '\r' {
			plain++
		}
		if dst, text = append(dst, text[:plain]...), text[plain:]; len(text) == 0 {
			break
		}
		length := 1
		switch unit, escaped := escapedUnit(text); {
		case escaped:
			if low, paired := escapedUnit(text[escapeLength:]); paired && utf16.IsSurrogate(unit) {
				unit, text = utf16.DecodeRune(unit, low), text[escapeLength:]
			}
			dst, length = utf8.AppendRune(dst, unit), escapeLength
		case text[0] == '&':
			length = max(1, bytes.IndexByte(text[:min(len(text), 12)], ';')+1)
			dst = appendEntity(dst, string(text[:length]))
		case text[0] == '<':
			if length = max(1, markupLength(text)); bytes.HasPrefix(text[:length], []byte(cdataStart)) {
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
