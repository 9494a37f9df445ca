package describe

import (
	"cmp"
	"fmt"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/ops"
)

// Status is a table of the feeds.
func Status(p *render.Page, status ops.Status) {
	p.Row("FEED", "OK", "FAILED", "SUPERSEDED", "RUNNING", "ROWS", "RESCUED", "BACKLOG", "DEAD LETTERS", "WARNED", "LAST LOAD")
	for _, f := range status.Feeds {
		p.Row(f.Feed, f.OK, f.Failed, f.Superseded, f.Running, f.Rows, f.Rescued, f.Backlog, f.DeadLetters, f.Warned, ago(f.LastLoad))
	}
	p.Row()
	p.Line("Events waiting, running or due for a retry: %d", status.Backlog)
}

// Letters is a table of dead letters.
func Letters(p *render.Page, letters []deadletter.Letter) {
	if len(letters) == 0 {
		p.Line("No dead letters.")
		return
	}
	p.Row("TIME", "FEED", "SOURCE", "REASON")
	for _, letter := range letters {
		p.Row(stamp(letter.Time), letter.Feed, cmp.Or(letter.Source, "-"), letter.Reason)
	}
}

// Object tells the story of one object.
func Object(p *render.Page, status ops.ObjectStatus) {
	p.Line("%s", status.Source)
	if why := cmp.Or(status.Ignored, status.Unrouted); why != "" {
		p.Line("  %s", why)
	} else if len(status.Loads)+len(status.DeadLetters) == 0 {
		p.Line("  No worker has taken it up. Its event may be waiting or lost; `worker backfill` queues it.")
	}
	for _, load := range status.Loads {
		p.Row()
		generation(p, load)
	}
	if len(status.DeadLetters) > 0 {
		p.Row()
		p.Line("Dead letters, including any that have been put right:")
		Letters(p, status.DeadLetters)
	}
}

func generation(p *render.Page, load ops.LoadStatus) {
	p.Line("Generation %d of the feed %s: %s", load.Generation, load.Feed, load.State)
	detail := func(shown bool, name string, value any) {
		if shown {
			p.Row("  "+name, value)
		}
	}
	detail(load.Withdrawn != "", "withdrawal", load.Withdrawn)
	detail(load.Report.Reason != "", "reason", load.Report.Reason)
	detail(load.Report.Unclaimed != "", "unclaimed", load.Report.Unclaimed)
	detail(true, "subject", load.Subject)
	detail(load.ETag != "", "content", fmt.Sprintf("%d bytes, ETag %s", load.Size, load.ETag))
	detail(load.Version != "", "version", load.Version)
	detail(!load.Finished.IsZero(), "ended", fmt.Sprintf("%s with %d rows, %d rescued", stamp(load.Finished), load.Report.Rows, load.Report.Rescued))
	detail(load.Continues, "continues", fmt.Sprintf("generation %d, after row %d", load.Follows.Generation, load.Skipped))
	detail(load.ReplacedBy > 0, "replaced by", fmt.Sprint("generation ", load.ReplacedBy))
	detail(load.Purged, "purged", "its messages have been removed")
	for _, attempt := range load.Attempts {
		text := fmt.Sprintf("%s on %s, event %s", stamp(attempt.Started), attempt.Worker, attempt.Event)
		if attempt.Waited {
			text += "; met an outage"
		}
		if attempt.Left != "" {
			text += "; left: " + attempt.Left
		}
		detail(true, "attempt", text)
	}
	for i, notice := range load.Report.Notices {
		detail(true, "notice", render.Notice(load.Report.Level(i), notice))
	}
	detail(load.Report.NoticesOmitted > 0, "notices omitted", load.Report.NoticesOmitted)
}
