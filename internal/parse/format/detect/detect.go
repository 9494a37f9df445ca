// Package detect works out from the start of a file where its table is.
// A setting that is given always stands, and every line that is left out of
// the table is named in a notice.
//
// A file is first tried as its feed remembers (recall*.go). One that differs is
// detected as it would be alone, and may prove a layout to remember (proof.go).
//
// The layout (header, preamble, units, footer) is found in a head: the first
// records of any format. Delimited text needs a dialect before it has records,
// and all that concerns text alone is in the files named text*.go.
package detect

import (
	"cmp"
	"fmt"
	"slices"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Result is how to read a file, and why.
type Result struct {
	records.Table
	// Layout is set for delimited text.
	csv.Layout
	// Physical lines; 0 for none. The header is HeaderRows records.
	HeaderRow, HeaderRows, UnitsRow int
	// CommentMark starts the comments above the data.
	CommentMark string
	// Reasons has an explanation for each setting that was detected.
	Reasons map[string]string
	Notices []report.Notice
	// Padded says that a space follows each delimiter, which is no part of the next value even where values are not trimmed.
	Padded bool
	// Proved is nil unless the file leaves no doubt about its layout.
	Proved *schema.TableLayout
}

type detector struct {
	Result
	settings settings.Parser
	limits   settings.Limits
	// known is the layout that the feed remembers, or nil.
	known *schema.TableLayout
	// tableLine is the first line that the settings leave to the table.
	tableLine int64
}

func newDetector(s settings.Parser, known *schema.TableLayout) *detector {
	d := &detector{settings: s, limits: s.WithDefaults(), known: known, Result: Result{Reasons: map[string]string{}}}
	if s.HeaderRow != nil && *s.HeaderRow > 0 {
		d.tableLine = int64(*s.HeaderRow)
	} else if s.FirstDataRow > 0 {
		d.tableLine = int64(s.FirstDataRow)
	}
	return d
}

func (d *detector) because(setting, reason string) { d.Reasons[setting] = reason }

func (d *detector) notice(n report.Notice) {
	d.Notices = append(d.Notices, n)
}

// The first look at a file is this many bytes, and each further one is four times the last.
const firstLook = 32 << 10

// seenEnough reports whether a look holds the rows that the settings name, and some more.
// The longer the lines are, the fewer will do.
func (d *detector) seenEnough(lines, size int) bool {
	const enoughLines = 200
	named := max(d.settings.FirstDataRow, int(d.tableLine), *cmp.Or(d.settings.UnitsRow, new(0)))
	switch {
	case size > 16*firstLook:
		return lines > named+1
	case size > firstLook:
		return lines > named+enoughRows
	}
	return lines > named+enoughLines
}

// checkLook fails when a look that was not enough is too large to try another.
func (d *detector) checkLook(size int) error {
	if size <= max(4*d.limits.MaxRecordBytes, 64<<20) {
		return nil
	}
	return &report.Error{Cause: fmt.Sprintf("the table does not start within the first %d bytes", size), Cure: "check `header_row` and `first_data_row`"}
}

func (d *detector) checkWidth(width int) error {
	if width <= d.limits.MaxColumns {
		return nil
	}
	return &report.Error{
		Line:  1,
		Cause: fmt.Sprintf("the table has more than %d columns", d.limits.MaxColumns),
		Cure:  "check the delimiter and the line ends, or raise `max_columns`",
	}
}

// findLayout finds the table among the first records of a file.
func (d *detector) findLayout(h *head) (*layout, error) {
	s := d.settings
	if err := d.checkWidth(h.width); err != nil {
		return nil, err
	}
	if h.grid {
		h.padRows()
	}
	body := newProfile(h, max(d.tableLine, int64(s.FirstDataRow), h.top), s.Missing.Strings())
	l := &layout{head: h, profile: body, header: -1, units: -1}
	return l, d.placeRows(l)
}

// describeTable fills in the table that a layout has placed.
func (d *detector) describeTable(l *layout) error {
	body := l.profile
	d.nameColumns(l)
	width := len(d.Names)
	if err := d.checkWidth(width); err != nil {
		return err
	}
	d.Line = l.lineOf(l.data)
	// In a grid every line is as wide as the rows, so without a header little sets a footer apart.
	if width > 1 && settings.On(d.settings.Footer) && (!l.grid || l.hasHeader()) {
		d.MayTotal = d.settings.Readings == nil && slices.Contains(body.kinds, word) && slices.Contains(body.kinds, number)
		d.Dated = slices.Contains(body.kinds, moment)
		d.Footer = func(cells []string) records.LineKind { return body.judgeLastLine(width, cells) }
	}
	return nil
}
