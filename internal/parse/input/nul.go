package input

import (
	"bufio"
	"bytes"

	"arrowfeed/internal/parse/report"
)

// A power cut leaves a run of NULs where a file had grown but was not yet written.
// A run at the start of a line is dropped. One inside a line stays, shortened, to show where the line was cut.
const (
	// ShortestRun is more than a lone NUL, which may be a value.
	ShortestRun = "\x00\x00"
	longestKept = 16
)

// nulRuns is what a Stream knows of the runs that it has met.
type nulRuns struct {
	dropped, kept report.Lines
	// begun says that there has been some text, and midLine that its last line has not ended.
	begun, midLine bool
}

// HasCutLines reports whether a run of NULs has been left inside any line so far.
func (s *Stream) HasCutLines() bool { return s.runs.kept.Count > 0 }

// Notices says where runs of NULs have been so far.
func (s *Stream) Notices() (notices []report.Notice) {
	if s.runs.dropped.Count > 0 {
		notices = append(notices, report.Infof("NULs, such as a power cut leaves, were skipped at the start of %s", s.runs.dropped))
	}
	if s.HasCutLines() {
		notices = append(notices, report.Warnf("NULs, such as a power cut leaves, cut into %s", s.runs.kept))
	}
	return notices
}

// pass notes the text that comes before a run.
func (r *nulRuns) pass(text []byte) {
	if len(text) > 0 {
		last := text[len(text)-1]
		r.begun = true
		r.midLine = last != '\n' && last != '\r'
	}
}

// squeeze drops or shortens the runs in what a window has just gained.
func (s *Stream) squeeze(window []byte, from int) []byte {
	rest := window[from:]
	if bytes.IndexByte(rest, 0) < 0 {
		s.runs.pass(rest)
		return window
	}
	window = window[:from]
	line := s.lineAt(window)
	for len(rest) > 0 {
		text, _, _ := bytes.Cut(rest, []byte{0})
		run := leadingNULs(rest[len(text):])
		rest = rest[len(text)+run:]
		line += s.countLines(text)
		s.runs.pass(text)
		window = append(window, text...)
		if run == 0 {
			break
		}
		endsText := false
		if len(rest) == 0 {
			var more int
			more, endsText = s.finishRun()
			run += more
		}
		window = append(window, make([]byte, s.runs.keep(run, line, endsText))...)
	}
	return window
}

// keep returns how many NULs of a run stay in the text.
func (r *nulRuns) keep(run int, line int64, endsText bool) int {
	isLone := run < len(ShortestRun)
	switch {
	case endsText && !r.begun: // nothing but NULs is no text, and is refused
	case !r.midLine && (!isLone || endsText):
		r.dropped.Add(line)
		return 0
	case !isLone:
		r.kept.Add(line)
	}
	r.pass([]byte{0})
	return min(run, longestKept)
}

// finishRun uses up the NULs that the source has next.
func (s *Stream) finishRun() (count int, endsText bool) {
	src := bufio.NewReader(s.src)
	s.src = src
	for {
		next, err := src.Peek(src.Size()) // an error comes again with the next read
		run, _ := src.Discard(leadingNULs(next))
		count += run
		if run < len(next) || err != nil {
			return count, run == len(next)
		}
	}
}

func leadingNULs(text []byte) int { return len(text) - len(bytes.TrimLeft(text, "\x00")) }

// shortenFirstRun leaves a few of the NULs that undecoded text starts with, so that a mark after them can be seen.
// It drops only whole characters of any encoding.
func shortenFirstRun(src *bufio.Reader) {
	const widestCharacter = 4
	for {
		head, _ := src.Peek(src.Size()) // an error comes again with the next read
		spare := (leadingNULs(head) - longestKept) / widestCharacter * widestCharacter
		if spare <= 0 {
			return
		}
		_, _ = src.Discard(spare) // they are in the buffer
	}
}

// withoutCuts leaves out the runs of a text that has no more of them than lines, as wide characters and binary numbers have.
func withoutCuts(text []byte) []byte {
	const longerThanInCharacters = "\x00\x00\x00\x00"
	var written []byte
	runs := 0
	for rest := text; ; runs++ {
		before, after, found := bytes.Cut(rest, []byte(longerThanInCharacters))
		if !found && runs == 0 {
			return text
		}
		written = append(written, before...)
		if !found {
			break
		}
		rest = after[leadingNULs(after):]
	}
	if runs > max(bytes.Count(written, []byte("\n")), bytes.Count(written, []byte("\r"))) {
		return text
	}
	return written
}
