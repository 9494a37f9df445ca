package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/report"
)

// Stream hands out windows of text. A window is cells.Pad bytes of nothing and
// then valid UTF-8, with room for twice cells.Pad after it. Its length depends
// only on what was asked for, never on the sizes of reads.
type Stream struct {
	// Encoding is the label of what the text was decoded from.
	Encoding string
	// Newline ends a line, for the positions in errors.
	Newline byte
	// Memory is the account of the file or part.
	Memory *allowance.Account
	// usual is for windows of the usual sizes, which pools pass from file to file.
	usual allowance.Gauge

	src   io.Reader
	kept  []byte // a window that was looked at and not used
	split []byte // the start of a character that a window's end cut
	line  int64  // of the start of kept
	eof   bool
	runs  nulRuns
	// squeezing says that the text has had a NUL.
	squeezing bool
}

// NewStream reads src, which should be UTF-8.
func NewStream(src io.Reader, encoding string, memory *allowance.Account) *Stream {
	return &Stream{
		Encoding: encoding, Newline: '\n', Memory: memory, usual: memory.Gauge(allowance.Text),
		src: src, line: 1, kept: make([]byte, cells.Pad),
	}
}

// Line is the one on which the next window starts.
func (s *Stream) Line() int64 { return s.line }

// EOF reports whether the last window reached the end of the text.
func (s *Stream) EOF() bool { return s.eof }

// Peek returns about the next size bytes, or more, without using them up.
func (s *Stream) Peek(size int) (text []byte, err error) {
	s.kept, err = s.Extend(s.kept, size)
	return s.kept[cells.Pad:], err
}

// Window returns, in the memory of buf, what was kept and enough more to make about size bytes.
func (s *Stream) Window(buf []byte, size int) ([]byte, error) {
	buf = append(s.Grow(buf[:0], len(s.kept)+2*cells.Pad), s.kept...)
	s.kept = s.kept[:cells.Pad]
	return s.Extend(buf, size)
}

// Keep puts back the end of a window, which starts on a line, for the next one.
func (s *Stream) Keep(rest []byte, line int64) {
	s.kept = append(s.Grow(s.kept[:cells.Pad], len(rest)), rest...)
	s.line = line
}

// Extend makes the last window longer.
func (s *Stream) Extend(window []byte, size int) ([]byte, error) {
	start := len(window)
	length := cells.Pad + size
	if s.eof || start >= length {
		return window, nil
	}
	window, err := s.fillWhole(window, start, length)
	if err != nil {
		return window, err
	}
	if !s.squeezing && simd.ValidUTF8(window, start) {
		s.runs.pass(window[start:])
		return window, nil
	}
	// Only a text with NULs, or one that is about to fail, pays for a search for them.
	if !s.squeezing {
		s.squeezing = true
		window = s.squeeze(append(window, s.split...), start)
		s.split = s.split[:0]
		if window, err = s.fillWhole(window, start, length); err != nil {
			return window, err
		}
	}
	clear(window[len(window):][:cells.Pad])
	if !utf8.Valid(window[start:]) {
		return window, s.invalid(window, start)
	}
	return window, nil
}

// fillWhole is fill for whole characters, from start on.
func (s *Stream) fillWhole(window []byte, start, length int) ([]byte, error) {
	window = append(window, s.split...)
	s.split = s.split[:0]
	window, err := s.fill(window, length)
	s.eof = err == io.EOF
	if err != nil && !s.eof {
		return window, s.readError(window, err)
	}
	if !s.eof {
		window = s.holdSplit(window, start)
	}
	return window, nil
}

// fill reads until the window has a length, and leaves room after it.
func (s *Stream) fill(window []byte, length int) (_ []byte, err error) {
	for len(window) < length && err == nil {
		// Growing in steps keeps a small file small.
		step := min(length, max(cap(window)-2*cells.Pad, stepUp(len(window))))
		window = s.Grow(window, step-len(window)+2*cells.Pad)
		from := len(window)
		window, err = readUpTo(s.src, window, step)
		if s.squeezing {
			window = s.squeeze(window, from)
		}
	}
	if len(window) >= length {
		err = nil // some readers end with their last bytes and some after; all say so again next time
	}
	return s.Grow(window, 2*cells.Pad), err
}

// stepUp is the next length for a window. The steps of a long one are short, since it is held twice during each.
func stepUp(length int) int {
	return max(8<<10, min(8*length, cells.LongWindow), length+length/2)
}

// Grow is slices.Grow for a window.
func (s *Stream) Grow(window []byte, by int) []byte {
	const usualCopies = 2 // what is kept, and a block's
	length := len(window) + by
	s.usual.Reach(usualCopies * min(length, cells.LongWindow))
	switch {
	case length <= cells.LongWindow || length <= cap(window):
		return slices.Grow(window, by)
	case cap(window) <= cells.LongWindow:
		return append(allowance.Grow(s.Memory, allowance.Text, []byte{}, length), window...)
	}
	return allowance.Grow(s.Memory, allowance.Text, window, by)
}

// readError gives a bad file's error the line at which the window ends.
func (s *Stream) readError(window []byte, err error) error {
	if bad, ok := errors.AsType[*report.Error](err); ok {
		placed := *bad
		placed.Line = s.lineAt(window)
		return &placed
	}
	return fmt.Errorf("reading the file: %w", err)
}

// holdSplit takes a cut character off the end of the text from start on, and keeps it for the next read.
func (s *Stream) holdSplit(window []byte, start int) []byte {
	for i := len(window) - 1; i >= max(start, len(window)-utf8.UTFMax); i-- {
		if !utf8.RuneStart(window[i]) {
			continue
		}
		if utf8.FullRune(window[i:]) {
			break
		}
		s.split = append(s.split, window[i:]...)
		return window[:i]
	}
	return window
}

func (s *Stream) lineAt(before []byte) int64 {
	return s.line + s.countLines(before[cells.Pad:])
}

func (s *Stream) countLines(text []byte) int64 {
	count := bytes.Count(text, []byte{s.Newline})
	if count == 0 {
		count = bytes.Count(text, []byte{'\r'})
	}
	return int64(count)
}

func (s *Stream) invalid(window []byte, at int) error {
	for {
		r, size := utf8.DecodeRune(window[at:])
		if r == utf8.RuneError && size <= 1 {
			break
		}
		at += size
	}
	if s.eof && !utf8.FullRune(window[at:]) && len(window)-at > 1 {
		return &report.Error{
			Line:  s.lineAt(window[:at]),
			Cause: "the file is truncated in the middle of a character",
			Cure:  "upload the whole file again, or set `encoding` if it is not " + s.Encoding,
		}
	}
	const context = 24
	before := window[max(cells.Pad, at-context):at]
	before = bytes.ToValidUTF8(before[bytes.LastIndexAny(before, "\r\n")+1:], nil)
	return &report.Error{
		Line:  s.lineAt(window[:at]),
		Cause: fmt.Sprintf("the file is not %s text after %s", s.Encoding, report.Excerpt(string(before))),
		Cure:  "set `encoding` to the file's own, such as windows-1252 for an export from Windows in a Western language",
	}
}
