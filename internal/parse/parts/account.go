package parts

import (
	"fmt"
	"slices"

	"arrowfeed/internal/parse/report"
)

// mostNotices is how many different ones are kept, however many parts there are.
const mostNotices = 100

// Account adds up the reports of the parts that are read.
type Account struct {
	Rows, Rescued int64
	read          int
	notices       []repeated
	// within are the parts of those parts.
	within []report.Part
}

// repeated is a notice, and the parts that gave it.
type repeated struct {
	report.Notice
	first string
	count int
}

// Clone returns an account that can be added to on its own.
func (a Account) Clone() Account {
	a.notices, a.within = slices.Clone(a.notices), slices.Clip(a.within)
	return a
}

// Add takes in the report of one part.
func (a *Account) Add(name string, r report.Report) {
	a.read++
	a.Rows += r.Rows
	a.Rescued += r.Rescued
	for _, notice := range r.Notices {
		a.note(name, notice)
	}
	for _, part := range r.Parts {
		part.Name = name + "/" + part.Name
		a.within = append(a.within, part)
	}
}

func (a *Account) note(name string, notice report.Notice) {
	isSame := func(r repeated) bool { return r.Notice == notice }
	if len(a.notices) >= mostNotices && !slices.ContainsFunc(a.notices, isSame) {
		notice.Text = "there are more notices; parse the part alone to see them"
	}
	if at := slices.IndexFunc(a.notices, isSame); at >= 0 {
		a.notices[at].count++
		return
	}
	a.notices = append(a.notices, repeated{Notice: notice, first: name, count: 1})
}

// Report is that of the whole file, whose parts have these fates.
func (a Account) Report(fates []report.Part) report.Report {
	whole := report.Report{Rows: a.Rows, Rescued: a.Rescued, Notices: fateNotices(fates)}
	for _, r := range a.notices {
		switch {
		case r.count > 1:
			r.Text = fmt.Sprintf("in %s and %d more: %s", report.Excerpt(r.first), r.count-1, r.Text)
		case a.read > 1:
			r.Text = fmt.Sprintf("in %s: %s", report.Excerpt(r.first), r.Text)
		}
		whole.Notices = append(whole.Notices, r.Notice)
	}
	if len(fates) > 1 || a.within != nil {
		whole.Parts = slices.Concat(fates, a.within)
	}
	return whole
}

func fateNotices(fates []report.Part) []report.Notice {
	notices := []report.Notice{}
	read := report.Names(report.PartNames(fates, report.Read))
	if names := report.PartNames(fates, report.Unclaimed); names != nil {
		notices = append(notices, report.Warnf("the rows are those of %s, and these other tables were not read: %s; set `part` to a name, or to * for all",
			read, report.Names(names)))
	}
	unreadable := slices.IndexFunc(fates, func(p report.Part) bool { return p.Fate == report.Unclaimed && p.Problem != "" })
	if unreadable >= 0 {
		notices = append(notices, report.Warnf("the part %s cannot be read: %s", report.Excerpt(fates[unreadable].Name), fates[unreadable].Problem))
	}
	if names := report.PartNames(fates, report.NoTable); names != nil {
		notices = append(notices, report.Infof("these parts are not tables, and were skipped: %s; set `part` to read one", report.Names(names)))
	}
	if names := report.PartNames(fates, report.Hidden); names != nil {
		notices = append(notices, report.Infof("these sheets are hidden, and were skipped: %s; set `part` to read one", report.Names(names)))
	}
	return notices
}
