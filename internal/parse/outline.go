package parse

import (
	"arrowfeed/internal/parse/format/json"
	"arrowfeed/internal/schema"
)

// Outline is a file's own columns, before settings or a feed have renamed, reshaped or added any.
type Outline struct {
	// Names leaves out the columns that the file does not name.
	Names []string
	Width int
	// NoRows says that the file has no records at all.
	NoRows bool
	// EmptyList says that it is JSON with a place for records, and none there.
	EmptyList   bool
	RecordsPath []string
}

func (r *shaped) Outline() Outline {
	sample := r.blocks.Sample()
	o := Outline{NoRows: r.whole && sample.Rows+len(sample.Totals) == 0, RecordsPath: r.recordsPath}
	var names []string
	source, isJSON := r.source.(*json.Source)
	if isJSON {
		names = json.RecordKeys(sample)
		o.EmptyList = o.NoRows && source.HasList()
	} else {
		names = r.layout.Names
	}
	o.Width = len(names)
	hasHeader := !isJSON && r.layout.HeaderRow > 0
	for i, name := range names {
		madeUp := !hasHeader && name == schema.Unnamed(i)
		if name != "" && !madeUp {
			o.Names = append(o.Names, name)
		}
	}
	return o
}
