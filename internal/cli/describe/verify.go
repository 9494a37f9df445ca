package describe

import (
	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/ops"
)

// Loss names a load whose rows are missing.
func Loss(p *render.Page, loss ops.Loss) {
	verdict := "lost"
	if loss.Queued {
		verdict = "queued"
	}
	p.Line("%s: %s, generation %d in the feed %s (load %s, %d rows)", verdict, loss.Source, loss.Generation, loss.Feed, loss.Load, loss.Rows)
}

// Verified sums up a comparison of the ledger with the stream.
func Verified(p *render.Page, total ops.Verified) {
	p.Line("%d current loads: %d whole, %d expired, %d with rows missing.", total.Loads, total.Loads-total.Expired-total.Lost, total.Expired, total.Lost)
}
