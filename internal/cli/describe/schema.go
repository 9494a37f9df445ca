package describe

import (
	"strings"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/ops"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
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
	if lines := undecided("", found.Columns, false); lines != nil {
		p.Row()
		for _, line := range lines {
			p.Line("%s", line)
		}
	}
	if len(found.History) > 0 {
		p.Row()
		p.Row("VERSION", "TIME", "FILE", "CHANGES")
	}
	for _, change := range found.History {
		p.Row(change.Version, stamp(change.Time), change.Source, strings.Join(change.Changes, "; "))
	}
}

// undecided explains each column, at any depth, whose values are open to several readings.
func undecided(parent string, fields schema.Schema, inList bool) (lines []string) {
	for _, field := range fields {
		path := rescue.Path(parent, field.Name, inList)
		if field.Open && len(field.Possible) > 0 {
			lines = append(lines, path+" "+infer.Explain(field.Possible))
		}
		lines = append(lines, undecided(path, field.Fields, field.Type.Kind == schema.List)...)
	}
	return lines
}
