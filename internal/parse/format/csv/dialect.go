package csv

import (
	"bytes"

	"arrowfeed/internal/parse/settings"
)

// Dialect is how a file is written.
type Dialect struct {
	Delimiter     settings.Delimiter
	Quote, Escape byte // 0 for none
	// Newline is LF, which may have CR before it; or CR, and then LF and CRLF end lines too.
	Newline byte
	// Comment starts lines that are not records.
	Comment string
	// Aligned, unless nil, cuts lines by position. The delimiter is then runs of blanks, and there is no quote.
	Aligned *Alignment
}

// MarkText writes a quote or an escape, and is empty for none.
func MarkText(mark byte) string {
	if mark == 0 {
		return ""
	}
	return string(rune(mark))
}

// LineEnd returns where the text of the line at a position stops, and where
// the next line starts: -1 if the data does not show that yet.
func (d *Dialect) LineEnd(data []byte, at int, eof bool) (stop, next int) {
	stop = bytes.IndexByte(data[at:], d.Newline)
	if d.Newline == '\r' {
		stop = bytes.IndexAny(data[at:], "\r\n")
	}
	stop += at
	if stop < at {
		stop = len(data)
	}
	next = stop + 1
	switch {
	case !eof && (next > len(data) || next == len(data) && data[stop] == '\r'):
		return stop, -1
	case next < len(data) && data[stop] == '\r' && data[next] == '\n':
		next++
	}
	for stop > at && data[stop-1] == '\r' {
		stop--
	}
	return stop, min(next, len(data))
}

// endsLine reports whether a byte can be the last of a line end.
func (d *Dialect) endsLine(b byte) bool { return b == d.Newline || d.Newline == '\r' && b == '\n' }

// lineStart returns where the line that ends at a position starts, looking no further back than earliest.
func (d *Dialect) lineStart(data []byte, earliest, end int) int {
	start := end - 1
	if d.Newline == '\r' && bytes.HasSuffix(data[earliest:end], []byte("\r\n")) {
		start--
	}
	for start > earliest && !d.endsLine(data[start-1]) {
		start--
	}
	return start
}
