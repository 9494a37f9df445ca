package describe

import (
	"cmp"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/ops"
)

// Cursors is a table of cursors.
func Cursors(p *render.Page, cursors []ops.Cursor) {
	if len(cursors) == 0 {
		p.Line("No cursors.")
		return
	}
	p.Row("CURSOR", "FEED", "UNREAD LOADS", "UNREAD ROWS", "OLDEST UNREAD", "LAST USED", "HOLDER")
	unnamed := false
	for _, c := range cursors {
		if c.Lag == nil {
			unnamed = true
			p.Row(c.Name, "?", "?", "?", "?", ago(c.LastUsed), "-")
			continue
		}
		oldest := "-"
		if c.Lag.Loads > 0 {
			oldest = ago(c.Lag.Oldest)
		}
		p.Row(c.Name, cmp.Or(c.Feed, "(all)"), c.Lag.Loads, c.Lag.Rows, oldest, ago(c.LastUsed), cmp.Or(c.Holder, "-"))
	}
	if unnamed {
		p.Row()
		p.Line("The first release stored only a digest of a cursor's name and feed. They show once a later reader has used it.")
	}
}
