package cells

import (
	"cmp"
	"slices"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/report"
)

const (
	// SampleBytes is how much text decides a file's types.
	SampleBytes = 1 << 20
	// BlockBytes keeps a block and its index in a core's second-level cache.
	BlockBytes = 128 << 10
	// LongWindow is a size that only a long record takes a block's text past.
	LongWindow = 2 * SampleBytes
	// MaxCells ends a block early, so that short rows in a wide table cannot multiply its size.
	MaxCells = 1 << 21
)

// Sizes replace SampleBytes and BlockBytes where they are not 0, so that small tests can cross those edges.
type Sizes struct{ Sample, Block int }

// Source is a format. Its first block is the sample.
type Source interface {
	// Read fills the block with the next records, reusing the block's memory.
	// It is not called again after an error or a block that is Last.
	Read(*Block) error
	// Notices lists what was skipped or tolerated so far.
	Notices() []report.Notice
}

// Block is a run of records.
type Block struct {
	Columns []Member
	Rows    int
	Issues  []Issue // in order of row
	Last    bool
	// Totals are the lines after the last block's rows that fit the table but may be totals, and the doubtful ones below them.
	Totals []Line
	// NeedsSums says that only its sums can tell such a line from a row. Among dated rows, its lack of a date can.
	NeedsSums bool
	// Room is for what the source keeps in the block's Memory, apart from a stream's window.
	Room allowance.Gauge
	Memory
}

// AddIssue gives each of some rows one more issue, and keeps the issues in order of row.
func (b *Block) AddIssue(rows []int, reason string) {
	b.Issues = slices.Clip(b.Issues) // the format reuses its own
	for _, row := range rows {
		b.Issues = append(b.Issues, Issue{Row: row, Reason: reason})
	}
	slices.SortStableFunc(b.Issues, func(x, y Issue) int { return cmp.Compare(x.Row, y.Row) })
}

// Memory is a format's own storage for one block.
type Memory interface {
	// Line is the physical line on which a row starts.
	Line(row int) int64
	// Release gives the storage up for other files to use.
	Release()
}

// Issue is something wrong with the shape of a record.
type Issue struct {
	Row    int
	Reason string
	Extra  []string // surplus fields
	Raw    string   // the record's text, when its cells do not hold all of it
	Broken bool     // it could not be split
}

// Bytes is about what the issue takes, here and once it is in _rescued.
func (i *Issue) Bytes() int {
	const own, perField = 400, 24
	bytes := own + 2*len(i.Raw)
	for _, field := range i.Extra {
		bytes += perField + 2*len(field)
	}
	return bytes
}
