package load

import (
	"arrowfeed/feed/wire"
	"arrowfeed/internal/parse/report"
)

// summary is the report of a load that ends ok, or that fails for a reason.
func (a *attempt) summary(reason string) wire.Report {
	if a.rows == nil {
		return wire.Report{Reason: reason}
	}
	summary := wire.Report{Rescued: a.rows.rescued, Reason: reason}
	parsed := a.rows.parser.Report()
	if reason == "" {
		summary.Unclaimed = listUnclaimed(parsed.Parts)
	}
	notices := parsed.Notices
	if _, others := a.rows.contract.split(a.rows.parser.Schema()); others != nil && !a.rows.contract.refuses {
		notices = append(notices, report.Warnf("`on_new_column` is rescue, so _rescued holds the columns that the feed lacks: %s", report.Names(others)))
	}
	for _, notice := range notices {
		summary.Notices = append(summary.Notices, notice.Text)
		summary.NoticeLevels = append(summary.NoticeLevels, wire.Level(notice.Level))
	}
	return summary
}

// announceNotices counts an ended load's notices, and returns what the log says
// of them. That is never their text, which quotes the file.
func (j *job) announceNotices(summary wire.Report) []any {
	notices := len(summary.Notices) + summary.NoticesOmitted
	warnings := summary.Warnings()
	j.feed.metrics.Infos.Add(float64(notices - warnings))
	j.feed.metrics.Warnings.Add(float64(warnings))
	return []any{"notices", notices, "warnings", warnings}
}
