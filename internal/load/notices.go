package load

import "arrowfeed/feed/wire"

func (a *attempt) summary() wire.Report {
	if a.rows == nil {
		return wire.Report{}
	}
	summary := wire.Report{Rescued: a.rows.rescued}
	for _, notice := range a.rows.parser.Report().Notices {
		summary.Notices = append(summary.Notices, notice.Text)
	}
	return summary
}

// announceNotices returns what the log says of an ended load's notices.
func (j *job) announceNotices(summary wire.Report) []any {
	return []any{"notices", len(summary.Notices)}
}
