package load

import (
	"fmt"
	"slices"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/report"
)

// This file decides whether an overwrite is junk. It sends nothing.

// overwrite is new content for a key, with what it would replace.
type overwrite struct {
	size    int64
	file    parse.Outline
	earlier replaced
}

// replaced is the file whose rows stand, or stood last.
type replaced struct {
	ledger.Outline
	// blanks counts further columns that it may have had, if it is known only by its stored rows.
	blanks int
}

// junk says why an overwrite cannot be taken for a correction, or is "".
func (o overwrite) junk() string {
	emptyList := o.file.JSON && o.file.NoRows
	nothingToLose := o.earlier.Width == 0
	switch {
	case o.size == 0:
		return "it has zero bytes"
	case emptyList, nothingToLose, slices.ContainsFunc(o.file.Names, o.earlier.Has):
		return ""
	case len(o.file.Names) > 0:
		return "it has none of that file's columns, only " + report.Names(o.file.Names)
	case o.file.Width == 0:
		return "it has no columns"
	case o.file.Width < o.earlier.Width || o.file.Width > o.earlier.Width+o.earlier.blanks:
		return fmt.Sprintf("it has no header and a width of %d, where that file has %d", o.file.Width, o.earlier.Width)
	case o.file.Width == 1 && len(o.earlier.Names) > 0: // any text at all has this width
		return "it is bare lines of text, where that file names its column"
	}
	return ""
}

func junkError(cause string) error {
	return &report.Error{
		Cause: "this upload does not replace the file that was loaded before, because " + cause,
		Cure:  "upload the right file or, if this one is meant, give its key to `worker replay --force`",
	}
}
