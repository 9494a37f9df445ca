// Package report holds what a parse tells its user: notices, counts, and the
// error for a bad file.
package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"arrowfeed/internal/base/safetext"
)

// Report sums up a parse.
type Report struct {
	Rows    int64    `json:"rows"`
	Rescued int64    `json:"rescued"`
	Notices []Notice `json:"notices"`
	// Parts lists those of a file that has several.
	Parts []Part `json:"parts,omitempty"`
}

// Error says that a file is bad: reading the same bytes with the same
// settings fails again. Errors of the underlying reader are never of this type.
type Error struct {
	Line  int64 // physical line or sheet row, from 1; 0 when no line is to blame
	Cause string
	Cure  string
	// Scope says what the error means for a file, when it is about one of its parts.
	Scope Scope
}

// Scope is how far an error in a part reaches.
type Scope uint8

const (
	// OnePart is for a part that may be a table, but cannot be read.
	OnePart Scope = iota
	// NotData is for one that is plainly no table, such as a picture.
	NotData
	// WholeFile is for damage, and for limits that the parts share.
	WholeFile
)

func (e *Error) Error() string {
	message := e.Cause
	if e.Line > 0 {
		message = fmt.Sprintf("line %d: %s", e.Line, message)
	}
	if e.Cure != "" {
		message += "; " + e.Cure
	}
	return message
}

const (
	excerptBytes = 120
	linesListed  = 10
)

// Excerpt quotes the start of a user's text so that it is safe in any message.
func Excerpt(text string) string {
	if len(text) <= excerptBytes {
		return strconv.Quote(text)
	}
	cut := excerptBytes
	for cut > 0 && !utf8.RuneStart(text[cut]) {
		cut--
	}
	return strconv.Quote(text[:cut]) + "…"
}

// Names lists the first few of a user's names or words, each as an Excerpt.
func Names(names []string) string {
	quoted := make([]string, min(len(names), 2*linesListed))
	for i := range quoted {
		quoted[i] = Excerpt(names[i])
	}
	return listOf(quoted, int64(len(names)))
}

func listOf(first []string, count int64) string {
	list := strings.Join(first, ", ")
	if more := count - int64(len(first)); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

// Lines counts the lines on which something happened, and keeps the first few.
type Lines struct {
	Count int64
	First []int64
	last  int64
}

// Add records a line, unless it is the same as the last.
func (l *Lines) Add(line int64) {
	if line == l.last {
		return
	}
	l.last = line
	l.Count++
	if len(l.First) < linesListed {
		l.First = append(slices.Clip(l.First), line)
	}
}

func (l Lines) String() string {
	numbers := make([]string, len(l.First))
	for i, line := range l.First {
		numbers[i] = strconv.FormatInt(line, 10)
	}
	if l.Count == 1 {
		return "line " + numbers[0]
	}
	return "lines " + listOf(numbers, l.Count)
}

// Line is a physical line of a file.
type Line struct {
	Number int64
	Text   string
}

// FooterCure is the setting that makes rows of a footer.
const FooterCure = "set `footer` to false to read it as rows"

// Skipped words the notice for lines that are not rows. It gives the text of
// each, because the notice is the only trace that they leave.
func Skipped(as string, lines []Line, cure string) Notice {
	const most = 100
	listed := make([]string, min(len(lines), most))
	for i := range listed {
		listed[i] = fmt.Sprintf("line %d %s", lines[i].Number, Excerpt(lines[i].Text))
	}
	return Infof("skipped as %s (%s): %s", as, cure, listOf(listed, int64(len(lines))))
}

// Plain makes a sentence that may hold a user's names safe in any message.
func Plain(text string) string {
	const longest = 400
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return safetext.Escape(text)
}
