// Package added gives the rows of any format columns that have one value for
// the whole of a file or a part: from the key's folders, from settings, or the part's name.
package added

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/conform"
	"arrowfeed/internal/schema/rescue"
)

// Constant is a column's name and its one value, which is typed as a cell would be. "" is null.
type Constant struct{ Name, Value string }

// Columns are converted by the parser's own converters, once for as many rows as the longest batch has.
type Columns struct {
	batch *table.Batch
	cells cells.Block
	// places has the position of each among all the columns.
	places      []int
	failsMisfit bool

	converted arrow.Record
	misfits   []rescue.Misfit // of one row
	// from and to describe the last batch, without these columns and with them.
	from, to *arrow.Schema
}

// New leaves out the constants that the file has a column of its own for. It returns nil if that leaves none.
func New(constants []Constant, own schema.Schema, s settings.Parser) (*Columns, error) {
	c := &Columns{failsMisfit: s.OnError == "fail"}
	for _, constant := range constants {
		if own.Match([]string{constant.Name})[0] < 0 {
			c.places = append(c.places, len(own)+len(c.places))
			c.cells.Columns = append(c.cells.Columns, cells.Member{Name: constant.Name, Column: cells.Repeated(constant.Value, 1)})
		}
	}
	if c.places == nil {
		return nil, nil
	}
	rules, err := infer.NewRules(s, nil)
	if err != nil {
		return nil, err
	}
	rules.Whole = true
	c.cells.Rows = 1
	c.batch = table.NewBatch(infer.NewTable(&c.cells, infer.Declarations(s.Columns), rules), rules)
	return c, nil
}

// among puts one item for each of the columns among those of the file's own.
func among[T any](c *Columns, own, added []T) []T {
	all := slices.Clone(own)
	for i, place := range c.places {
		all = slices.Insert(all, min(place, len(all)), added[i])
	}
	return all
}

// Schema returns a file's columns with these among them.
func (c *Columns) Schema(own schema.Schema) schema.Schema { return among(c, own, c.batch.Schema()) }

// Describe is Schema for a preview.
func (c *Columns) Describe(own []table.Described) []table.Described {
	return among(c, own, c.batch.Describe())
}

// Adopt takes the types and places that a feed has for the columns, and returns the feed's others.
func (c *Columns) Adopt(feed schema.Schema) (others schema.Schema, err error) {
	found := feed.Match(c.batch.Schema().Names())
	var mine schema.Schema
	c.places = nil
	for place, field := range feed {
		if slices.Contains(found, place) {
			mine = append(mine, field)
			c.places = append(c.places, place)
		} else {
			others = append(others, field)
		}
	}
	for len(c.places) < len(found) { // those that the feed lacks come after its own
		c.places = append(c.places, len(others)+len(c.places))
	}
	return others, c.batch.Adopt(mine)
}

// AddTo returns a batch with the columns. A value that does not fit its feed is rescued on every row.
func (c *Columns) AddTo(batch arrow.Record) (arrow.Record, error) {
	rows := int(batch.NumRows())
	if c.converted == nil || int(c.converted.NumRows()) < rows {
		if err := c.convert(rows); err != nil {
			return nil, err
		}
	}
	if c.from != batch.Schema() {
		c.from = batch.Schema()
		c.to = arrow.NewSchema(among(c, c.from.Fields(), c.converted.Schema().Fields()), nil)
	}
	arrays := among(c, batch.Columns(), c.converted.NewSlice(0, int64(rows)).Columns())
	if c.misfits != nil {
		last := len(arrays) - 1
		arrays[last] = array.MakeFromData(conform.WithMisfits(arrays[last].(*array.String), c.misfitsOf(rows)))
	}
	return array.NewRecord(c.to, arrays, int64(rows)), nil
}

func (c *Columns) convert(rows int) error {
	if err := c.batch.Columns.Undecidable(); err != nil {
		return err
	}
	c.cells.Rows = rows
	for i := range c.cells.Columns {
		c.cells.Columns[i].Len = rows
	}
	c.batch.Reset()
	if err := c.batch.Columns.AppendRows(&c.cells); err != nil {
		return err
	}
	c.converted = c.batch.Record()
	c.misfits = nil
	for _, misfit := range c.batch.Columns.Misfits {
		if misfit.Row == 0 {
			c.misfits = append(c.misfits, misfit)
		}
	}
	if c.failsMisfit && c.misfits != nil {
		return &report.Error{Cause: c.explainMisfit(), Cure: "correct the key, or set `on_error` to rescue"}
	}
	return nil
}

func (c *Columns) misfitsOf(rows int) (all []rescue.Misfit) {
	for row := range rows {
		for _, misfit := range c.misfits {
			misfit.Row = row
			all = append(all, misfit)
		}
	}
	return all
}

func (c *Columns) explainMisfit() string {
	first := c.misfits[0]
	return "the key gives " + report.Excerpt(first.Text) + ", and " + report.Plain(first.Column+" "+first.Reason)
}

// Rescuing reports whether every row is rescued for one of the columns.
func (c *Columns) Rescuing() bool { return c.misfits != nil }

// Notices says what was assumed or rescued.
func (c *Columns) Notices() []report.Notice {
	notices := c.batch.Columns.ColumnNotices()
	if c.Rescuing() {
		notices = append(notices, report.Warnf("every row is rescued, because %s", c.explainMisfit()))
	}
	return notices
}
