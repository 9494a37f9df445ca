package readings

import (
	"cmp"
	"io"
	"math"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/parse/shape/tally"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

const noTime = math.MinInt64

func (p *pivot) cellsOf(c *gathered) cells.Column {
	if c.isKey {
		return c.builder.Column(cells.Syntax{Quote: '"'})
	}
	return c.builder.Column(p.syntax)
}

// prepare infers each column from its own first values, wherever in the file they were.
func (p *pivot) prepare() *table.Batch {
	var namer schema.Namer
	stamps := p.stamps().Field()
	declarations := map[string]column.Declaration{
		namer.Next("timestamp"):  {Type: &stamps.Type, Spellings: stamps.Spellings},
		namer.Next("instrument"): {Type: textType},
	}
	p.block.Columns = []cells.Member{{Name: "timestamp"}, {Name: "instrument"}}
	for _, c := range p.columns {
		c.builder.Reset()
		for id, size := int32(0), 0; int(id) < len(c.pages)*pageCells && size < cells.SampleBytes; id++ {
			if cell, _ := c.get(&p.store, id); cell != nil {
				c.builder.Write(cell)
				c.builder.End()
				size += len(cell) + 1
			} else if c.pages[id/pageCells] == nil {
				id += pageCells - 1
			}
		}
		name := namer.Next(c.name)
		declarations[name], p.block.Columns = c.Declaration, append(p.block.Columns, cells.Member{Name: name, Column: p.cellsOf(c)})
	}
	p.out, p.block.Memory = table.NewBatch(column.NewTable(&p.block, declarations, p.view.rules), p.view.rules), p
	return p.out
}

// Line implements cells.Memory for the points being emitted.
func (p *pivot) Line(row int) int64 { return p.points[p.emitted+row].line }

// Release implements cells.Memory.
func (p *pivot) Release() {}

// emit converts the next points, and returns those to rescue.
func (p *pivot) emit() (rescues []*tally.Row, err error) {
	const cellsAtOnce = 1 << 14
	if p.emitted == 0 {
		if err := cmp.Or(p.Columns.Undecidable(), p.out.Columns.Undecidable()); err != nil {
			return nil, err
		}
	}
	points := p.points[p.emitted:min(len(p.points), p.emitted+max(16, cellsAtOnce/len(p.block.Columns)))]
	p.fillBlock(points)
	base := p.out.Columns.Len()
	if err := p.out.Columns.AppendRows(&p.block); err != nil {
		return nil, err
	}
	for row := range tally.Rows(&p.block, p.out.Columns.Misfits) {
		id := int32(p.emitted + row.Position)
		p.trouble(id, p.lineOf(id, row)).Merge(row)
	}
	for i, at := range points {
		if at.time != noTime {
			if reason := p.out.Columns.Reading(timestampAt).SetTime(base+i, at.time, p.stamps().Field().Type); reason != "" {
				p.trouble(int32(p.emitted+i), at.line).Merge(&tally.Row{Entry: rescue.Entry{Reasons: []string{reason}}})
			}
		}
		if row := p.troubles[int32(p.emitted+i)]; row != nil {
			row.Position, rescues = base+i, append(rescues, row)
		}
		if p.out.Origins != nil && p.KeepWritten {
			p.out.Origins = append(p.out.Origins, table.Origin{Line: at.line, Written: p.written[p.emitted+i]})
		}
	}
	if p.emitted += len(points); p.emitted == len(p.points) {
		err = io.EOF
	}
	return rescues, err
}

func (p *pivot) fillBlock(points []point) {
	p.block.Rows, p.block.Columns[timestampAt].Column = len(points), withLen(absent, len(points))
	names := &p.view.joined
	names.Reset()
	for _, at := range points {
		p.keyText = append(p.keyText[:0], p.instruments.names[at.instrument]...)
		names.WriteQuoted(p.keyText)
		names.End()
	}
	p.block.Columns[instrumentAt].Column = names.Column(cells.Syntax{Quote: '"'})
	for i, c := range p.columns {
		c.builder.Reset()
		for row := range points {
			cell, _ := c.get(&p.store, int32(p.emitted+row))
			c.builder.Write(cell)
			c.builder.End()
		}
		p.block.Columns[variableAt+i].Column = p.cellsOf(c)
	}
}

// lineOf is the line of a point's first misfit.
func (p *pivot) lineOf(id int32, row *tally.Row) int64 {
	for i, c := range p.columns {
		if p.out.Columns.Reading(variableAt+i).Field().Name == row.Misfits[0].Column {
			_, line := c.get(&p.store, id)
			return line
		}
	}
	return row.Line
}
