package load

import "arrowfeed/feed/wire"

func (a *attempt) summary() wire.Report {
	if a.rows == nil {
		return wire.Report{}
	}
	summary := wire.Report{Rescued: a.rows.rescued}
	for _, notice := range a.rows.parser.Report().Notices {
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
