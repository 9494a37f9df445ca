package readings

import (
	"io"
	"math"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/shape/tally"
	"arrowfeed/internal/schema"
)

const noTime = math.MinInt64

func (p *pivot) cellsOf(c *gathered) cells.Column {
	if c.isKey {
		return c.builder.Column(quotedText)
	}
	return c.builder.Column(p.syntax)
}

// inferColumns gives the output a column for each that has been gathered so far.
// Each is inferred from its own first values, wherever in the file they were.
func (p *pivot) inferColumns() {
	var namer schema.Namer
	stamps := p.stamps().Field()
	declarations := map[string]infer.Declaration{
		namer.Next("timestamp"):  {Type: &stamps.Type, Spellings: stamps.Spellings},
		namer.Next("instrument"): {Type: textType},
	}
	p.block.Columns = []cells.Member{{Name: "timestamp"}, {Name: "instrument"}}
	p.block.Memory = p
	for _, c := range p.columns {
		c.buildSample(&p.store)
		p.view.rules.Memory.Take(allowance.Points, c.builder.Bytes())
		name := namer.Next(c.name)
		declarations[name] = c.Declaration
		p.block.Columns = append(p.block.Columns, cells.Member{Name: name, Column: p.cellsOf(c)})
	}
	p.out.Columns = infer.NewTable(&p.block, declarations, p.view.rules)
}

// Line implements cells.Memory for the points being emitted.
func (p *pivot) Line(row int) int64 { return p.points.at(int32(p.emitted + row)).line }

// Release implements cells.Memory.
func (p *pivot) Release() {}

// prepare gathers a file that has waited for a feed in vain, and checks that its columns can be read.
func (p *pivot) prepare() error {
	if !p.complete {
		if err := p.gather(); err != nil {
			return err
		}
	}
	return p.out.Columns.Undecidable()
}

// emit converts the next points, and returns those to rescue.
func (p *pivot) emit() (rescues []*tally.Row, err error) {
	if p.emitted == 0 {
		if err := p.prepare(); err != nil {
			return nil, err
		}
	}
	points := p.nextPoints()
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
		id := int32(p.emitted + i)
		if at.time != noTime {
			stamps := p.out.Columns.Reading(timestampAt)
			if reason := stamps.SetTime(base+i, at.time, p.stamps().Field().Type); reason != "" {
				p.trouble(id, at.line).AddReason(reason)
			}
		}
		if row := p.troubles[id]; row != nil {
			row.Position = base + i
			rescues = append(rescues, row)
		}
		if p.out.Origins != nil && p.KeepWritten {
			origin := p.out.OriginOf(&p.block, i)
			origin.Written = p.written[id]
			origin.SetCell(p.out.Columns.Reading(timestampAt).Decision().Name, origin.Written)
			p.out.Origins = append(p.out.Origins, origin)
		}
	}
	p.emitted += len(points)
	if p.emitted == p.points.count {
		return rescues, io.EOF
	}
	return rescues, nil
}

// nextPoints returns as many of the points yet to go out as make one block.
func (p *pivot) nextPoints() []point {
	const cellsAtOnce, leastPoints = 1 << 14, 16
	rest := p.points.from(p.emitted)
	count := max(leastPoints, cellsAtOnce/len(p.block.Columns))
	return rest[:min(count, len(rest))]
}

func (p *pivot) fillBlock(points []point) {
	p.block.Rows = len(points)
	p.block.Last = p.emitted+len(points) == p.points.count
	p.block.Columns[timestampAt].Column = withLen(absent, len(points))
	names := &p.view.joined
	names.Reset()
	for _, at := range points {
		p.keyText = append(p.keyText[:0], p.instruments.names[at.instrument]...)
		names.WriteQuoted(p.keyText)
		names.End()
	}
	p.block.Columns[instrumentAt].Column = names.Column(quotedText)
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
