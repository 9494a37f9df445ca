package load

import (
	"context"
	"fmt"
	"strings"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/parse/report"
)

// This file reports the tables that no feed takes. They are listed in the load's
// end message, so that whichever worker records the end can send their dead letter.

// listUnclaimed names the tables that were not read, and says what is wrong with the first few that cannot be.
func listUnclaimed(parts []report.Part) string {
	const mostProblems = 5
	names := report.PartNames(parts, report.Unclaimed)
	if names == nil {
		return ""
	}
	clauses := []string{report.Names(names)}
	for _, part := range parts {
		unreadable := part.Fate == report.Unclaimed && part.Problem != ""
		if unreadable && len(clauses) <= mostProblems {
			clauses = append(clauses, fmt.Sprintf("(%s cannot be read: %s)", report.Excerpt(part.Name), part.Problem))
		}
	}
	return strings.Join(clauses, " ")
}

// reportUnclaimed sends nothing for a file that has only grown, and has the same such tables as before.
func (j *job) reportUnclaimed(ctx context.Context, load ledger.Load, end wire.Envelope) error {
	if end.Continues != "" {
		before, err := j.ledger.Earlier(ctx, load.Object, load.Follows.Generation)
		if err != nil || before.Report.Unclaimed == end.Report.Unclaimed {
			return err
		}
	}
	letter := letterAbout(load, "the file is loaded, except for tables that no feed takes: "+end.Report.Unclaimed+
		"; set `part` to the table that this feed is for, or to * for all, give any other a feed with a `part` of its own, and replay the file")
	letter.Unclaimed = true
	return j.send(ctx, j.delivery, letter)
}
