package xlsx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/parse/allowance"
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
// For a mere glance, a large sheet is read as if nothing in it were merged.
func (w *Workbook) Records(s Sheet, glance bool, memory *allowance.Account) (*Rows, error) {
	const largeBytes = 4 << 20
	cells, err := w.cells(s, w.styles, memory)
	if err != nil {
		return nil, err
	}
	r := &Rows{cells: cells}
	r.filler.merges = merges{book: w, part: s.part, atOnce: mergesAtOnce, memory: memory, room: memory.Gauge(allowance.Directory)}
	if glance && s.part != "" && w.parts[s.part].UncompressedSize64 > largeBytes {
		r.filler.merges.part = ""
	}
	return r, nil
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
