package wire

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
)

// MaxReportBytes bounds the report header.
const MaxReportBytes = 8 << 10

// Report sums up a load.
type Report struct {
	Rows    int64    `json:"rows"`
	Rescued int64    `json:"rescued"`
	Notices []string `json:"notices"`
	// NoticesOmitted counts the notices that did not fit.
	NoticesOmitted int    `json:"notices_omitted,omitempty"`
	Reason         string `json:"reason,omitempty"`
}

// Within shortens the reason and the notices until the header takes at most size bytes.
func (r Report) Within(size int) Report {
	const framing = 128 // the keys and the counts
	notices := r.Notices
	r.Notices = nil
	r.Reason = clip(r.Reason, (size-framing)/2)
	room := size - framing - len(asciiJSON(r.Reason))
	for _, notice := range notices {
		notice = clip(notice, size/2)
		if cost := len(asciiJSON(notice)) + len(","); cost <= room {
			r.Notices = append(r.Notices, notice)
			room -= cost
		} else {
			r.NoticesOmitted++
		}
	}
	return r
}

// clip shortens a text, by an eighth at a time, until it takes at most size bytes as JSON.
func clip(text string, size int) string {
	keep := min(len(text), size)
	for keep > 0 && len(asciiJSON(text)) > size {
		text = strings.ToValidUTF8(text[:keep], "") + "..."
		keep = min(keep, len(text)) * 7 / 8
	}
	return text
}

func (r Report) encode() string {
	if r.Notices == nil {
		r.Notices = []string{}
	}
	return asciiJSON(r)
}

// asciiJSON escapes all but printable ASCII, because clients disagree on the encoding of headers.
func asciiJSON[T string | Report](value T) string {
	encoded, _ := json.Marshal(value) // neither type can fail
	var ascii []byte
	for _, character := range string(encoded) {
		if character < 0x7f {
			ascii = append(ascii, byte(character))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, character) {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return string(ascii)
}
