package parse

// KeepCells makes the origins of the next rows hold the text of their cells. The options must ask for Origins.
func (r *Reader) KeepCells(rows int) { r.batch.CellsWanted = rows }
