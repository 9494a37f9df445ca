package describe

import (
	"strings"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/ops"
)

// Schema lists a feed's columns, and then their history.
func Schema(p *render.Page, found ops.FeedSchema) {
	if len(found.Columns) == 0 {
		p.Line("The feed %s has no columns; the next file sets them.", found.Feed)
	} else {
		p.Row("COLUMN", "TYPE", "UNIT")
	}
	for _, column := range found.Columns {
		kind := column.TypeName()
		if column.Open {
			kind += " (until a file proves a type)"
		}
		p.Row(column.Name, kind, column.UnitOrSign())
	}
	if len(found.History) > 0 {
		p.Row()
		p.Row("VERSION", "TIME", "FILE", "CHANGES")
	}
	for _, change := range found.History {
		p.Row(change.Version, stamp(change.Time), change.Source, strings.Join(change.Changes, "; "))
	}
}
