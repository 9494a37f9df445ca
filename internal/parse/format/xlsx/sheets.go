package xlsx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/report"
)

// Sheet is one of a workbook's.
type Sheet struct {
	Name   string
	Hidden bool
	part   string // none for a chart
}

// Sheets lists them all, in order.
func (w *Workbook) Sheets() []Sheet { return w.sheets }

// Records reads a sheet from its start.
func (w *Workbook) Records(s Sheet) (records.Reader, error) {
	cells, err := w.cells(s, w.styles)
	return &rows{cells: cells}, err
}

// Find returns the sheet with a name, or a position from 1.
func (w *Workbook) Find(wanted string) (Sheet, error) {
	names := make([]string, len(w.sheets))
	for i, s := range w.sheets {
		names[i] = s.Name
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
		return w.sheets[i], nil
	}
	if position, err := strconv.Atoi(wanted); err == nil && position >= 1 && position <= len(names) {
		return w.sheets[position-1], nil
	}
	return Sheet{}, &report.Error{Cause: fmt.Sprintf("the workbook has no sheet %s; it has %s", report.Excerpt(wanted), report.Names(names)), Cure: "set `sheet` to one of those, or to a position from 1"}
}
