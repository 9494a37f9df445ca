package xlsx

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"slices"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/format/records"
)

const (
	// mergesAtOnce bounds the merges held in memory. A sheet with more is searched again as its rows reach them.
	mergesAtOnce = 1 << 18
	// Headings are merged within these first rows, in no more places than these.
	headingRows, mostHeadingMerges = 2000, 1 << 16
	mergeBytes                     = 24
)

// merges finds a sheet's merged ranges. They are listed after its rows, so that
// costs another pass over the sheet, which is put off until a gap calls for it.
type merges struct {
	book *Workbook
	// part is empty if there is nothing to search.
	part   string
	atOnce int
	memory *allowance.Account
	// down has those of several rows that are not yet taken, in order. It is complete for the rows above until.
	down  []records.Merge
	until int32
	// top has all those that may be headings.
	top  []records.Merge
	room allowance.Gauge
}

func (m *merges) searched() bool { return m.until > 0 }

// startingOn takes the merges that go down from a row. Rows must be asked for in order.
func (m *merges) startingOn(row int32) ([]records.Merge, error) {
	if row >= m.until {
		if err := m.search(row); err != nil {
			return nil, err
		}
	}
	for len(m.down) > 0 && m.down[0].Top < row {
		m.down = m.down[1:]
	}
	count := 0
	for count < len(m.down) && m.down[count].Top == row {
		count++
	}
	return m.down[:count], nil
}

func (m *merges) search(from int32) error {
	m.down, m.top = nil, nil
	m.until = math.MaxInt32
	if m.part == "" {
		return nil
	}
	content, err := m.book.open(m.part)
	if err != nil {
		return err
	}
	tags := newScanner(content, m.book.limits.MaxRecordBytes, m.memory)
	defer tags.room.Clear()
	tags.skipPast("mergeCells")
	for tags.next() {
		if !tags.opens("mergeCell") {
			continue
		}
		if merge, ok := readRange(tags.attributes); ok {
			m.add(merge, from)
			m.room.Reach(mergeBytes * (len(m.down) + len(m.top)))
		}
	}
	m.trim(from)
	if tags.err == io.EOF {
		tags.err = nil
	}
	if err := errors.Join(tags.err, content.Close()); err != nil {
		return damaged(err)
	}
	return nil
}

func (m *merges) add(merge records.Merge, from int32) {
	if merge.Top <= headingRows && len(m.top) < mostHeadingMerges {
		m.top = append(m.top, merge)
	}
	if merge.Bottom == merge.Top || merge.Top < from || merge.Top >= m.until {
		return
	}
	m.down = append(m.down, merge)
	if len(m.down) == 2*m.atOnce {
		m.trim(from)
	}
}

// trim puts the merges in order, and leaves the last ones to a later search if they are too many.
func (m *merges) trim(from int32) {
	slices.SortFunc(m.down, func(a, b records.Merge) int { return cmp.Compare(a.Top, b.Top) })
	if len(m.down) > m.atOnce {
		// Only merges that overlap can be so many in one row.
		m.until = max(m.down[m.atOnce].Top, from+1)
		m.down = m.down[:m.atOnce]
	}
}

// readRange reads a merge's one attribute, such as ref="A2:B7".
func readRange(attributes []byte) (records.Merge, bool) {
	_, reference, _ := bytes.Cut(attributes, []byte("="))
	first, last, _ := bytes.Cut(bytes.Trim(reference, "\"'/ \t\r\n"), []byte(":"))
	left, firstRow := splitReference(first)
	right, lastRow := splitReference(last)
	top, bottom := integer(firstRow), min(integer(lastRow), mostRows)
	if left < 1 || right < left || right > mostColumns || top < 1 || bottom < top {
		return records.Merge{}, false
	}
	return records.Merge{Top: int32(top), Bottom: int32(bottom), Left: int32(left - 1), Right: int32(right - 1)}, true
}
