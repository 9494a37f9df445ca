package wire

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
)

// MaxReportBytes bounds the report header.
const MaxReportBytes = 8 << 10

// Level says whether a notice needs a look.
type Level string

const (
	// Info is for what was passed over or assumed as users would expect, such as a title above the table.
	Info Level = "info"
	// Warning is for rows or values that may not be as their reader wants them, until a setting is changed.
	Warning Level = "warning"
)

// Report sums up a load.
type Report struct {
	Rows    int64    `json:"rows"`
	Rescued int64    `json:"rescued"`
	Notices []string `json:"notices"`
	// NoticeLevels has the level of each notice, in the same order. Reports of the first release have none.
	NoticeLevels []Level `json:"notice_levels,omitempty"`
	// NoticesOmitted counts the notices that did not fit, and WarningsOmitted the warnings among them.
	NoticesOmitted  int    `json:"notices_omitted,omitempty"`
	WarningsOmitted int    `json:"warnings_omitted,omitempty"`
	Reason          string `json:"reason,omitempty"`
	// Unclaimed lists, for people, the file's tables that no feed takes. Only a load that ended ok has it.
	Unclaimed string `json:"unclaimed,omitempty"`
}

// Level returns the level of Notices[i], or "" if the report does not say.
func (r Report) Level(i int) Level {
	if i >= len(r.NoticeLevels) {
		return ""
	}
	return r.NoticeLevels[i]
}

// Warnings counts the notices of the level Warning, omitted ones too.
func (r Report) Warnings() int {
	count := r.WarningsOmitted
	for _, level := range r.NoticeLevels {
		if level == Warning {
			count++
		}
	}
	return count
}

// Within shortens the texts until the header takes at most size bytes.
// Warnings get their room first, and the notices that are kept stay in order.
func (r Report) Within(size int) Report {
	const framing = 168 // the keys and the counts
	short := r
	short.Notices, short.NoticeLevels = nil, nil
	short.Reason = clip(r.Reason, (size-framing)/2)
	short.Unclaimed = clip(r.Unclaimed, (size-framing)/2)
	kept := r.fitting(size-framing-len(asciiJSON(short.Reason+short.Unclaimed)), size/2)
	for i := range r.Notices {
		text, fits := kept[i]
		if fits {
			short.keep(text, r.Level(i))
		} else {
			short.omit(r.Level(i))
		}
	}
	return short
}

// fitting returns by position the notices that have room, each clipped to a length.
func (r Report) fitting(room, longest int) map[int]string {
	var warnings, others []int
	for i := range r.Notices {
		if r.Level(i) == Warning {
			warnings = append(warnings, i)
		} else {
			others = append(others, i)
		}
	}
	kept := map[int]string{}
	for _, i := range append(warnings, others...) {
		text := clip(r.Notices[i], longest)
		cost := len(asciiJSON(text)) + len(r.Level(i)) + len(`,"",`)
		if cost <= room {
			kept[i] = text
			room -= cost
		}
	}
	return kept
}

func (r *Report) keep(text string, level Level) {
	r.Notices = append(r.Notices, text)
	if level != "" {
		r.NoticeLevels = append(r.NoticeLevels, level)
	}
}

func (r *Report) omit(level Level) {
	r.NoticesOmitted++
	if level == Warning {
		r.WarningsOmitted++
	}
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
