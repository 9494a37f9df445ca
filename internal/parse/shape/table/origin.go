package table

import "arrowfeed/internal/parse/cells"

// Origin is where a row came from.
type Origin struct {
	Line int64
	// Written is a reading's timestamp as the file has it.
	Written string
	// Cells has the trimmed text of the row's cells by column, without those that are empty or nested.
	Cells map[string]string
}

// OriginOf describes a row of the block that has just been converted.
func (b *Batch) OriginOf(block *cells.Block, row int) Origin {
	origin := Origin{Line: block.Line(row)}
	if b.CellsWanted == 0 {
		return origin
	}
	b.CellsWanted--
	origin.Cells = map[string]string{}
	for i := range block.Columns {
		c := b.Columns.Reading(i)
		if c == nil || c.Type().IsNested() {
			continue
		}
		text, _, _ := b.rules.Value(&block.Columns[i].Column, row)
		origin.SetCell(c.Decision().Name, string(text))
	}
	return origin
}

// SetCell gives a column's text, if the origin has its Cells.
func (o Origin) SetCell(column, text string) {
	if o.Cells == nil || text == "" {
		delete(o.Cells, column)
		return
	}
	o.Cells[column] = text
}
