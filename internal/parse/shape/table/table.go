// Package table turns the blocks of any format into Arrow batches, a row for each record.
package table

import (
	"cmp"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/tally"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

// Batch is the rows of a table that are on their way out.
type Batch struct {
	Columns *infer.Column
	Rescued rescue.Column
	// Origins has an entry for each row, if it is not nil.
	Origins []Origin
	// CellsWanted is how many more origins are to have their Cells.
	CellsWanted int

	rules    *infer.Rules
	schema   schema.Schema
	arrow    *arrow.Schema
	schemaAt int // the value of Rules.Changes that they describe
}

// NewBatch returns an empty batch of a table's columns.
func NewBatch(columns *infer.Column, rules *infer.Rules) *Batch {
	return &Batch{Columns: columns, rules: rules, schemaAt: -1}
}

// Schema describes the columns as they are now.
func (b *Batch) Schema() schema.Schema {
	if b.schemaAt != b.rules.Changes {
		now := b.Columns.Field().Fields
		b.schemaAt = b.rules.Changes
		if !now.Equal(b.schema) {
			b.schema, b.arrow = now, nil
		}
	}
	return b.schema
}

// Adopt makes a batch that has no rows yet take the columns of a feed.
func (b *Batch) Adopt(feed schema.Schema) error {
	return b.Columns.Adopt(schema.Field{Type: schema.Type{Kind: schema.Struct}, Fields: feed})
}

// Output returns the batch itself, for the types that embed one and add rows to it.
func (b *Batch) Output() *Batch { return b }

// Bytes is about the size of the rows.
func (b *Batch) Bytes() int { return b.Columns.Bytes() + b.Rescued.Bytes(b.Columns.Len()) }

// Reset drops the rows, and so ends the life of the last Record.
func (b *Batch) Reset() {
	b.Columns.Reset()
	b.Rescued.Reset()
	b.Origins = b.Origins[:0]
}

// Record wraps the rows, without copying them.
func (b *Batch) Record() arrow.Record {
	if fields := b.Schema(); b.arrow == nil {
		b.arrow = fields.Arrow()
	}
	rows := b.Columns.Len()
	data := append(b.Columns.MemberData(), b.Rescued.Data(rows))
	arrays := make([]arrow.Array, len(data))
	for i := range data {
		arrays[i] = array.MakeFromData(data[i])
	}
	return array.NewRecord(b.arrow, arrays, int64(rows))
}

// Table reads a file as it is.
type Table struct {
	*Batch
	blocks *cells.Blocks
	tally  tally.Tally
	sums   runningSums
	// totals are the lines that were skipped as such.
	totals []report.Line
}

// New infers a table from its sample.
func New(blocks *cells.Blocks, s settings.Parser, rules *infer.Rules) *Table {
	columns := infer.NewTable(blocks.Sample(), infer.Declarations(s.Columns), rules)
	return &Table{Batch: NewBatch(columns, rules), blocks: blocks, tally: tally.Tally{Settings: s}}
}

// Step converts one more block. After the last it returns io.EOF, or why the file fails.
func (t *Table) Step() error {
	if t.tally.Records == 0 {
		if err := t.Columns.Undecidable(); err != nil {
			return err
		}
	}
	block, err := t.blocks.Next()
	if err != nil {
		return err
	}
	if block.Totals == nil {
		err = t.add(block)
	} else {
		err = t.addWithTotals(block)
	}
	if err != nil || !block.Last {
		return err
	}
	return cmp.Or(t.tally.Verdict(), io.EOF)
}

// addWithTotals judges a short file's totals first, so that its subtotals can be marked, and a long one's once all is added up.
func (t *Table) addWithTotals(block *cells.Block) error {
	var kept *cells.Block
	if t.rules.Whole {
		kept = t.reckon(block)
	}
	if err := t.add(block); err != nil {
		return err
	}
	if kept == nil {
		kept = t.reckon(block)
	}
	return t.add(kept)
}

func (t *Table) add(block *cells.Block) error {
	base := t.Columns.Len()
	if err := t.Columns.AppendRows(block); err != nil {
		return err
	}
	if block.NeedsSums && !t.rules.Whole {
		t.sums.add(t.Columns, len(block.Columns), base)
	}
	for row := range tally.Rows(block, t.Columns.Misfits) {
		if err := t.tally.Add(row); err != nil {
			return err
		}
		t.Rescued.Set(base+row.Position, &row.Entry)
	}
	for row := 0; t.Origins != nil && row < block.Rows; row++ {
		t.Origins = append(t.Origins, t.OriginOf(block, row))
	}
	t.tally.Records += int64(block.Rows)
	return nil
}

// Notices lists what was assumed, tolerated or rescued so far.
func (t *Table) Notices() []report.Notice {
	notices := append(t.Columns.Notices(), t.tally.Notices()...)
	if t.totals != nil {
		notices = append(notices, report.Skipped("footer", t.totals, report.FooterCure))
	}
	return notices
}
