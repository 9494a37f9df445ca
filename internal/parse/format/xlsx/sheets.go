package xlsx

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/report"
)

// Sheet is a worksheet as records.
type Sheet struct {
	records.Reader
	Name    string
	Notices []report.Notice
}

// Sheet reads the sheet with a name or a position from 1, or if that is "", the first visible one with data.
func (w *Workbook) Sheet(wanted string) (Sheet, error) {
	styles, err := w.readStyles()
	if err != nil {
		return Sheet{}, err
	}
	if err := w.readStrings(); err != nil {
		return Sheet{}, err
	}
	var chosen int
	var notices []report.Notice
	if wanted != "" {
		chosen, err = w.find(wanted)
	} else {
		chosen, notices, err = w.firstWithData(styles)
	}
	if err != nil {
		return Sheet{}, err
	}
	var s sheet // an empty one, if none has data
	if chosen >= 0 {
		s = w.sheets[chosen]
	}
	cells, err := w.cells(s, styles)
	return Sheet{&rows{cells: cells}, s.name, notices}, err
}

func (w *Workbook) find(wanted string) (int, error) {
	names := make([]string, len(w.sheets))
	for i, s := range w.sheets {
		names[i] = s.name
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
		return i, nil
	}
	if position, err := strconv.Atoi(wanted); err == nil && position >= 1 && position <= len(names) {
		return position - 1, nil
	}
	return -1, &report.Error{Cause: fmt.Sprintf("the workbook has no sheet %s; it has %s", report.Excerpt(wanted), report.Names(names)), Cure: "set `sheet` to one of those, or to a position from 1"}
}

func (w *Workbook) firstWithData(styles []style) (chosen int, notices []report.Notice, err error) {
	chosen = -1
	var others []string
	for i, s := range w.sheets {
		cells, err := w.cells(s, styles)
		if err != nil {
			return -1, nil, err
		}
		switch err := cells.next(); {
		case err == io.EOF:
		case err != nil:
			return -1, nil, err
		case chosen < 0 && !s.hidden:
			chosen = i
		default:
			others = append(others, s.name)
		}
	}
	switch {
	case others != nil && chosen < 0:
		return -1, nil, &report.Error{Cause: "only hidden sheets have data: " + report.Names(others), Cure: "set `sheet` to read one"}
	case others != nil:
		notices = []report.Notice{report.Warnf("only the sheet %s was read; these also have data: %s; set `sheet` to choose", report.Excerpt(w.sheets[chosen].name), report.Names(others))}
	}
	return chosen, notices, nil
}
