package xlsx

import "arrowfeed/internal/parse/format/records"

// filler repeats merged text and dates down the first column of their range.
// A number is not repeated, so that sums hold, and no row is made of repeats alone.
type filler struct {
	merges merges
	// above is the last row that had a value.
	above     records.Record
	aboveLine int32
	// columns has what is being repeated in each, up to the last that has anything.
	columns []repeat
}

type repeat struct {
	text   []byte
	bottom int32
}

// fill completes a row that has a value. It stops once the row is past a limit, for which it is refused.
func (f *filler) fill(record *records.Record, line int32, hasGaps bool, limit int) error {
	mayBeMerged := f.merges.searched() || (hasGaps || record.Len() < f.above.Len()) && f.hasGapUnderText(record)
	if mayBeMerged {
		if err := f.follow(line); err != nil {
			return err
		}
	}
	f.above.Copy(record)
	f.aboveLine = line
	if len(f.columns) == 0 {
		return nil
	}
	record.ClearCells()
	for c := 0; c < max(f.above.Len(), len(f.columns)) && len(record.Written()) <= limit; c++ {
		if f.above.IsEmpty(c) && c < len(f.columns) && f.columns[c].bottom >= line {
			record.AddRepeat(f.columns[c].text)
		} else {
			record.AddFrom(&f.above, c)
		}
	}
	return nil
}

func (f *filler) hasGapUnderText(record *records.Record) bool {
	for c := range f.above.Len() {
		if record.IsEmpty(c) && f.above.IsText(c) {
			return true
		}
	}
	return false
}

// follow takes up the merges that start in the row above, and drops those that end before a line.
func (f *filler) follow(line int32) error {
	started, err := f.merges.startingOn(f.aboveLine)
	if err != nil {
		return err
	}
	for _, merge := range started {
		c := int(merge.Left)
		if merge.Bottom < line || !f.above.IsText(c) {
			continue
		}
		f.columns = append(f.columns, make([]repeat, max(c+1-len(f.columns), 0))...)
		if f.columns[c].bottom < line {
			text, _ := f.above.Cell(c)
			f.columns[c] = repeat{text: []byte(text), bottom: merge.Bottom}
		}
	}
	reach := 0
	for c := range f.columns {
		if f.columns[c].bottom >= line {
			reach = c + 1
		} else {
			f.columns[c] = repeat{}
		}
	}
	f.columns = f.columns[:reach]
	return nil
}
