package parts

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/parse/report"
)

// Wanted is the setting `part`: a name, a pattern in which * stands for any text, or a position from 1. Case is ignored.
type Wanted string

// All is the pattern for every table.
const All Wanted = "*"

// IsPattern reports whether it may choose several parts.
func (w Wanted) IsPattern() bool { return strings.Contains(string(w), "*") }

// Pick is a part that is wanted, and what is wanted of the parts within it.
type Pick struct {
	Position int
	Within   Wanted
}

// Pick finds the wanted parts by their names alone. A pattern or a position passes over hidden ones.
func (w Wanted) Pick(kind Kind, all []Summary) ([]Pick, error) {
	picks := w.byName(all)
	if picks == nil {
		picks = w.byPosition(all)
	}
	if picks == nil && kind == Members {
		picks = w.byPath(all)
	}
	if picks != nil {
		return picks, nil
	}
	var names []string
	for _, s := range all {
		names = append(names, s.Name)
	}
	return nil, w.Missing("it has " + report.Names(names))
}

// Missing is the error for a file that has no such part.
func (w Wanted) Missing(has string) *report.Error {
	return &report.Error{
		Cause: fmt.Sprintf("the file has no part %s; %s", report.Excerpt(string(w)), has),
		Cure:  "set `part` to a name, a pattern with *, or a position from 1",
	}
}

// TakesWhole reports whether a file that has no parts is wanted.
func (w Wanted) TakesWhole() bool { return w == "" || w == All || w == "1" }

// byName knows a member by its whole path, or else without its folders.
func (w Wanted) byName(all []Summary) (picks []Pick) {
	matches := w.matcher()
	var within Wanted
	if w == All {
		within = All
	}
	for _, nameOf := range []func(string) string{strings.Clone, path.Base} {
		for i, s := range all {
			if matches(nameOf(s.Name)) && (!s.Hidden || !w.IsPattern()) {
				picks = append(picks, Pick{Position: i, Within: within})
			}
		}
		if picks != nil {
			break
		}
	}
	return picks
}

func (w Wanted) byPosition(all []Summary) []Pick {
	position, err := strconv.Atoi(string(w))
	for i, s := range all {
		if !s.Hidden {
			position--
		}
		if err == nil && position == 0 && !s.Hidden {
			return []Pick{{Position: i}}
		}
	}
	return nil
}

// byPath finds parts within members: book.xlsx/Sales, or just Sales in an archive of one file.
func (w Wanted) byPath(all []Summary) []Pick {
	for at, b := range slices.Backward([]byte(w)) {
		if b != '/' {
			continue
		}
		if picks := w[:at].byName(all); picks != nil {
			for i := range picks {
				picks[i].Within = w[at+1:]
			}
			return picks
		}
	}
	if len(all) == 1 {
		return []Pick{{Within: w}}
	}
	return nil
}

func (w Wanted) matcher() func(name string) bool {
	literal := regexp.QuoteMeta(strings.ToValidUTF8(string(w), "\ufffd"))
	return regexp.MustCompile(`(?is)^` + strings.ReplaceAll(literal, `\*`, ".*") + `$`).MatchString
}
