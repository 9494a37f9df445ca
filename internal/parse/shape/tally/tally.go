// Package tally finds the rows of a block that have something to rescue, and
// decides when a file has too many broken ones.
package tally

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema/rescue"
)

// Row is a row of a block that has something to rescue.
type Row struct {
	rescue.Entry
	Position int
	Broken   bool
}

// AddReason notes something wrong with the row as a whole.
func (r *Row) AddReason(reason string) { r.Reasons = append(r.Reasons, reason) }

// Merge adds what another row has to rescue.
func (r *Row) Merge(other *Row) {
	r.Misfits = append(r.Misfits, other.Misfits...)
	r.Extra = append(r.Extra, other.Extra...)
	r.Reasons = append(r.Reasons, other.Reasons...)
	if r.Raw != "" && other.Raw != "" {
		r.Raw += "\n"
	}
	r.Raw += other.Raw
	r.Broken = r.Broken || other.Broken
}

func (r *Row) addIssue(issue cells.Issue) {
	r.AddReason(issue.Reason)
	r.Extra = append(r.Extra, issue.Extra...)
	r.Raw = cmp.Or(issue.Raw, r.Raw)
	r.Broken = r.Broken || issue.Broken
}

// Rows joins a block's issues with its misfits, in order of row. The Row is reused.
func Rows(block *cells.Block, misfits []rescue.Misfit) iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		slices.SortStableFunc(misfits, func(a, b rescue.Misfit) int { return cmp.Compare(a.Row, b.Row) })
		var row Row
		for issues := block.Issues; len(issues)+len(misfits) > 0; {
			row = Row{Position: block.Rows, Entry: rescue.Entry{Reasons: row.Reasons[:0]}}
			if len(issues) > 0 {
				row.Position = issues[0].Row
			}
			if len(misfits) > 0 {
				row.Position = min(row.Position, misfits[0].Row)
			}
			for len(issues) > 0 && issues[0].Row == row.Position {
				row.addIssue(issues[0])
				issues = issues[1:]
			}
			count, columns := countMisfits(misfits, row.Position)
			row.Misfits = misfits[:count:count]
			misfits = misfits[count:]
			row.Line = block.Line(row.Position)
			if 2*columns > len(block.Columns) {
				row.Broken = true
			}
			if !yield(&row) {
				return
			}
		}
	}
}

// countMisfits counts the leading misfits that are of a row, and the columns in which they do harm.
func countMisfits(misfits []rescue.Misfit, row int) (count, columns int) {
	var last string
	for ; count < len(misfits) && misfits[count].Row == row; count++ {
		if misfit := &misfits[count]; !misfit.Harmless && (columns == 0 || misfit.Column != last) {
			last = misfit.Column
			columns++
		}
	}
	return count, columns
}

// Tally counts a file's rescued and broken records, and applies the rules by which it fails.
type Tally struct {
	Settings settings.Parser
	Records  int64
	rescued  report.Lines
	first    string
	broken   int64
	cause    report.Error // the first broken row
}

// Add counts a rescued record. It fails under `on_error: fail`.
func (t *Tally) Add(row *Row) error {
	if t.Settings.OnError == "fail" {
		return &report.Error{Line: row.Line, Cause: explain(&row.Entry), Cure: "correct the file or the parser's settings, or set `on_error` to rescue"}
	}
	t.rescued.Add(row.Line)
	if t.first == "" {
		t.first = explain(&row.Entry)
	}
	if row.Broken {
		t.broken++
		if t.broken == 1 {
			t.cause = report.Error{Line: row.Line, Cause: explain(&row.Entry)}
		}
	}
	return nil
}

func explain(e *rescue.Entry) string {
	if len(e.Misfits) == 0 {
		return report.Plain(e.Reason())
	}
	return fmt.Sprintf("%s (found %s)", report.Plain(e.Reason()), report.Excerpt(e.Misfits[0].Text))
}

// Verdict is the error of a file that has ended with too many broken rows.
func (t *Tally) Verdict() error {
	limits := t.Settings.WithDefaults()
	tooMany := t.broken > *limits.MaxBrokenRows && float64(t.broken)*100 > *limits.MaxBrokenPercent*float64(t.Records)
	all := t.broken > 0 && t.broken >= t.Records
	if !tooMany && !all {
		return nil
	}
	return &report.Error{
		Line:  t.cause.Line,
		Cause: fmt.Sprintf("%d of %d rows are broken, and this is the first: %s", t.broken, t.Records, t.cause.Cause),
		Cure:  "check the file and the parser's settings with `worker preview`, or raise `max_broken_rows`",
	}
}

// Notices says where records were rescued, if any were.
func (t *Tally) Notices() []report.Notice {
	if t.rescued.Count == 0 {
		return nil
	}
	return []report.Notice{report.Warnf("_rescued holds what did not fit on %s; the first: %s", t.rescued, t.first)}
}
