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
	// byRows says that it is known only by its stored rows, and blanks counts further columns that it may have had.
	byRows bool
	blanks int
}

// junk says why an overwrite cannot be taken for a correction, or is "".
func (o overwrite) junk() string {
	nothingToLose := o.earlier.Width == 0
	switch {
	case o.size == 0:
		return "it has zero bytes"
	case nothingToLose, o.emptiesRecords(), slices.ContainsFunc(o.file.Names, o.earlier.Has):
		return ""
	case o.file.EmptyList:
		return "it has only an empty list under " + report.Names(o.file.RecordsPath) + ", which is not where that file has its records"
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

// emptiesRecords tells [] and {"data": []} from an error such as {"code": 503, "details": []}.
func (o overwrite) emptiesRecords() bool {
	bare := len(o.file.RecordsPath) == 0
	samePlace := o.earlier.byRows || slices.Equal(o.file.RecordsPath, o.earlier.RecordsPath)
	return o.file.EmptyList && (bare || samePlace)
}

func junkError(cause string) error {
	return &report.Error{
		Cause: "this upload does not replace the file that was loaded before, because " + cause,
		Cure:  "upload the right file or, if this one is meant, give its key to `worker replay --force`",
	}
}
