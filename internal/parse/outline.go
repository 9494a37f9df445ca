package parse

import "arrowfeed/internal/schema"

// Outline is a file's own columns, before settings or a feed have renamed, reshaped or added any.
type Outline struct {
	// Names leaves out the columns that the file does not name.
	Names []string
	Width int
	// NoRows says that the file has no records at all.
	NoRows bool
	JSON   bool
}

// Outline describes the file as its sample shows it. It must come before Adopt and Next.
func (r *Reader) Outline() Outline {
	sample := r.blocks.Sample()
	o := Outline{NoRows: r.whole && sample.Rows == 0, JSON: r.layout == nil}
	var names []string
	if o.JSON {
		for _, member := range sample.Columns {
			names = append(names, member.Name)
		}
	} else {
		names = r.layout.Names
	}
	o.Width = len(names)
	hasHeader := !o.JSON && r.layout.HeaderRow > 0
	for i, name := range names {
		madeUp := !hasHeader && name == schema.Unnamed(i)
		if name != "" && !madeUp {
			o.Names = append(o.Names, name)
		}
	}
	return o
}
