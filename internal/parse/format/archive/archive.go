// Package archive lists the files in a zip or tar archive, and reads each.
// A member's name is only ever text: nothing is written or looked up by it.
package archive

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"arrowfeed/internal/base/scratch"
	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/report"
)

// MostMembers is the limit on the files in one archive.
const MostMembers = 100_000

// Member is a file in an archive.
type Member struct {
	Name string
	// Open reads it from its start, as often as it is called.
	Open func(*allowance.Account) (io.Reader, error)
}

// isClutter finds what archivers, desktops and jobs leave beside the files that were meant.
func isClutter(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, ".") || base == "Thumbs.db" || strings.Contains("/"+name, "/__MACOSX/") || scratch.IsTemporary(name)
}

func cleanName(name string) string {
	return strings.ToValidUTF8(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./"), "\ufffd")
}

func tooMany() error {
	return &report.Error{
		Cause: fmt.Sprintf("the archive has more than %d members", MostMembers),
		Cure:  "split it into several",
		Scope: report.WholeFile,
	}
}

// source marks the errors of what an archive is read from, which say nothing about it.
type source struct{ io.ReaderAt }

type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

func (s source) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, errors.New("an offset is negative")
	}
	n, err := s.ReaderAt.ReadAt(p, offset)
	if err != nil && err != io.EOF {
		err = sourceError{err}
	}
	return n, err
}

// damaged blames the archive for an error, unless it is its source's.
func damaged(err error) error {
	if _, ok := errors.AsType[sourceError](err); ok {
		return err
	}
	return &report.Error{
		Cause: "the archive or workbook is truncated or corrupt (" + report.Plain(err.Error()) + ")",
		Cure:  "make and upload it again",
		Scope: report.WholeFile,
	}
}

// blaming is a member's content.
type blaming struct{ content io.Reader }

func (b blaming) Read(p []byte) (int, error) {
	n, err := b.content.Read(p)
	if err != nil && err != io.EOF {
		err = damaged(err)
	}
	return n, err
}
