package xlsx

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"arrowfeed/internal/parse/allowance"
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
	// room is for buf, and for the text that is made of it.
	room allowance.Gauge
	// skipped says that tags were passed over, so the depth is unknown.
	skipped bool
	// err is io.EOF after the last tag of a whole document.
	err error

	// The current tag, valid until the next. The name has no prefix.
	name, attributes []byte
	closing, empty   bool
	before           []byte // the character data before it, as written
}

func newScanner(src io.Reader, limit int, memory *allowance.Account) *scanner {
	return &scanner{src: src, limit: limit, room: memory.Gauge(allowance.Text), buf: make([]byte, 0, 16<<10)}
}

func (s *scanner) opens(name string) bool  { return !s.closing && string(s.name) == name }
func (s *scanner) closes(name string) bool { return (s.closing || s.empty) && string(s.name) == name }

func (s *scanner) next() bool {
	for !s.scan() {
		if s.err != nil {
			if s.err == io.EOF && s.depth != 0 && !s.skipped {
				s.err = io.ErrUnexpectedEOF
			}
			return false
		}
		s.refill()
	}
	return true
}

// skipPast moves past the first use of a word, or to the end, far faster than reading tags would.
func (s *scanner) skipPast(word string) {
	s.skipped = true
	for {
		if at := bytes.Index(s.buf[s.at:], []byte(word)); at >= 0 {
			s.at += at + len(word)
			return
		}
		s.at = max(s.at, len(s.buf)-len(word))
		if s.err != nil {
			return
		}
		s.refill()
	}
}

func (s *scanner) refill() {
	s.buf = s.buf[:copy(s.buf, s.buf[s.at:])]
	s.at = 0
	if len(s.buf) > s.limit {
		s.err = s.tooLong()
		return
	}
	s.makeRoom(2 * len(s.buf))
	s.buf = slices.Grow(s.buf, len(s.buf)+1)
	for len(s.buf) < cap(s.buf) && s.err == nil {
		var n int
		n, s.err = s.src.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+n]
	}
}

// makeRoom asks for so much text, and one copy of it.
func (s *scanner) makeRoom(bytes int) { s.room.Reach(2 * bytes) }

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
	s.before = buf[s.at:at]
	s.closing = buf[at+1] == '/'
	at++
	if s.closing {
		at++
	}
	start := at
	for ; at < len(buf) && buf[at] > ' ' && buf[at] != '>' && buf[at] != '/'; at++ {
		if buf[at] == ':' {
			start = at + 1
		}
	}
	s.name = buf[start:at]
	start = at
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
	s.attributes = buf[start:at]
	s.empty = buf[at-1] == '/'
	s.at = at + 1
	if s.closing {
		s.depth--
	} else if !s.empty {
		s.depth++
	}
	return true
}

// loneValue passes the rest of the current cell in one step, if that is a value and nothing else, as most are.
func (s *scanner) loneValue() (written []byte, ok bool) {
	const opening, closing = "<v>", "</v></c>"
	rest, ok := bytes.CutPrefix(s.buf[s.at:], []byte(opening))
	if !ok || s.empty {
		return nil, false
	}
	length := bytes.IndexByte(rest, '<')
	if length < 0 || !bytes.HasPrefix(rest[length:], []byte(closing)) {
		return nil, false
	}
	s.at += len(opening) + length + len(closing)
	s.depth--
	return rest[:length], true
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
			dst = appendText(dst, s.before)
			if len(dst) > s.limit {
				s.buf, s.at = nil, 0
				s.err = s.tooLong()
			}
		}
	}
	return dst
}
