package readings

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/parse/shape/tally"
	"arrowfeed/internal/schema/rescue"
)

// pivot gathers the rows of the long layout into points. A point's rows may be
// anywhere in the file, so none goes out until all have been read.
type pivot struct {
	*timeline
	catalog
	limits settings.Limits
	syntax cells.Syntax // of the values

	store       store
	points      []point
	byKey       map[pointKey]int32
	previous    int32
	instruments interner
	keys        interner
	keyText     []byte
	// columns are the other key columns, and then the variables.
	columns  []*gathered
	byName   map[string]*gathered
	troubles map[int32]*tally.Row
	written  []string

	out     *table.Batch
	block   cells.Block
	emitted int
}

type pointKey struct {
	time             int64
	instrument, rest int32
}

type point struct {
	pointKey
	line    int64
	stamped bool
}

func newPivot(t *timeline, limits settings.Limits) *pivot {
	p := &pivot{timeline: t, limits: limits, byKey: map[pointKey]int32{}, byName: map[string]*gathered{}, troubles: map[int32]*tally.Row{}}
	m, sample := t.view.mapping, t.blocks.Sample()
	p.syntax = sample.Columns[m.value].Syntax
	for _, c := range m.keys {
		v := m.newVariable(sample, c, m.names[c], settings.Variable{})
		p.columns = append(p.columns, &gathered{name: v.name, Declaration: column.Declaration{Type: v.Type, Unit: sample.Columns[c].Unit}, isKey: true})
	}
	for _, v := range m.variables {
		if !m.PrefixVariables || m.instrument == none {
			p.column(m.instrumentName, &v)
		}
	}
	return p
}

func (p *pivot) column(instrument string, v *variable) *gathered {
	name := p.view.prefixed(instrument, v.name)
	if p.byName[name] == nil {
		p.byName[name] = &gathered{name: name, Declaration: v.Declaration}
		p.columns = append(p.columns, p.byName[name])
	}
	return p.byName[name]
}

// gather reads the whole file, and returns the batch that emit fills.
func (p *pivot) gather() (*table.Batch, error) {
	sample := cells.Block{Columns: slices.Clone(p.blocks.Sample().Columns)} // only their units are read
	p.Origins = []table.Origin{}
	for end := error(nil); end != io.EOF; p.Reset() {
		nanos := p.stamps().Field().Type.Nanos
		var rescues []*tally.Row
		if rescues, end = p.advance(); end != nil && end != io.EOF {
			return nil, end
		}
		if p.stamps().Field().Type.Nanos != nanos {
			p.toNanos()
		}
		for row := range p.Columns.Len() {
			var trouble *tally.Row
			if len(rescues) > 0 && rescues[0].Position == row {
				trouble, rescues = rescues[0], rescues[1:]
			}
			if err := p.take(&sample, row, trouble); err != nil {
				return nil, err
			}
		}
	}
	p.byKey, p.tally.Records = nil, int64(len(p.points))
	return p.prepare(), nil
}

func (p *pivot) toNanos() {
	clear(p.byKey)
	for i := range p.points {
		if p.points[i].time != noTime {
			p.points[i].time *= 1000
		}
		if p.points[i].stamped {
			p.byKey[p.keyOf(p.points[i].pointKey)] = int32(i)
		}
	}
}

func (p *pivot) keyOf(key pointKey) pointKey {
	if !p.view.keyedByTime {
		key.time = 0
	}
	return key
}

const valueTextAt, firstKeyAt = variableAt + 1, variableAt + 2

func (p *pivot) take(sample *cells.Block, row int, trouble *tally.Row) error {
	line, name := p.Origins[row].Line, p.Columns.Reading(variableAt).Text(row)
	variables := p.lookUp(p.view.mapping, sample, name, trouble != nil)
	if variables == nil {
		return nil
	}
	times, valid := p.stamps().Values()
	instrument := p.Columns.Reading(instrumentAt).Text(row)
	at := point{pointKey{time: times[row], instrument: p.instruments.id(instrument)}, line, valid[row] == simd.Valid && len(instrument) > 0}
	if keys := len(p.view.keys); keys > 0 {
		p.keyText = p.keyText[:0]
		for i := range keys {
			text := p.Columns.Reading(firstKeyAt + i).Text(row)
			p.keyText = append(append(strconv.AppendInt(p.keyText, int64(len(text)), 10), ':'), text...)
		}
		at.rest = p.keys.id(p.keyText)
	}
	id := p.find(at, row, valid[row] == simd.Valid)
	if trouble != nil {
		p.trouble(id, line).Merge(trouble)
	}
	if at.stamped && p.points[id].time != at.time {
		p.trouble(id, line).Reasons = append(p.trouble(id, line).Reasons, fmt.Sprintf("line %d has the same key and another timestamp", line))
	}
	cell := p.Columns.Reading(valueTextAt).Text(row)
	for i := range variables {
		if v := &variables[i]; len(name) == 0 {
			p.addMisfit(id, line, p.view.names[p.view.value], cell, "has no variable's name")
		} else if v.gathered != nil && !p.view.PrefixVariables {
			p.put(v.gathered, id, line, cell)
		} else {
			v.gathered = p.column(string(instrument), v)
			p.put(v.gathered, id, line, cell)
		}
	}
	return p.checkLimits(line)
}

// find returns a row's point. A row that lacks its time or instrument is a point of its own.
func (p *pivot) find(at point, row int, hasTime bool) int32 {
	key := p.keyOf(at.pointKey)
	if at.stamped {
		// Rows mostly stay with one point, or go through the points in turn.
		for _, id := range [...]int32{p.previous, p.previous + 1} {
			if int(id) < len(p.points) && p.points[id].stamped && p.keyOf(p.points[id].pointKey) == key {
				p.previous = id
				return id
			}
		}
		if id, known := p.byKey[key]; known {
			p.previous = id
			return id
		}
		p.byKey[key] = int32(len(p.points))
	}
	if !hasTime {
		at.time = noTime
	}
	p.previous, p.points = int32(len(p.points)), append(p.points, at)
	for i := range p.view.keys {
		if text := p.Columns.Reading(firstKeyAt + i).Text(row); len(text) > 0 {
			p.keyText = cells.AppendQuoted(p.keyText[:0], text, '"')
			p.columns[i].set(&p.store, p.previous, at.line, p.keyText)
		}
	}
	if p.KeepWritten {
		p.written = append(p.written, p.Origins[row].Written)
	}
	return p.previous
}

func (p *pivot) text(cell []byte) []byte {
	var scratch []byte
	text, _ := cells.Unquote(cell, p.syntax.Quote, &scratch)
	return cells.Trim(text)
}

func (p *pivot) put(c *gathered, id int32, line int64, cell []byte) {
	if len(cell) == 0 {
		return
	}
	first, _ := c.get(&p.store, id)
	switch {
	case first == nil, p.view.rules.IsNull(p.text(first)):
		c.set(&p.store, id, line, cell)
	case !p.view.rules.IsNull(p.text(cell)) && !sameValue(p.text(first), p.text(cell)):
		p.addMisfit(id, line, c.name, cell, fmt.Sprintf("has a second, different value on line %d", line))
	}
}

// sameValue takes 1.5 and 1.50 for one.
func sameValue(a, b []byte) bool {
	shortest := func(text []byte) []byte {
		if point := bytes.IndexByte(text, '.'); point > 0 && len(bytes.Trim(text, "-.0123456789")) == 0 && len(text) != point+4 {
			return bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
		}
		return text
	}
	return bytes.Equal(shortest(a), shortest(b))
}

func (p *pivot) trouble(id int32, line int64) *tally.Row {
	const entryBytes = 300
	if p.store.size += entryBytes; p.troubles[id] == nil {
		p.troubles[id] = &tally.Row{Entry: rescue.Entry{Line: line}}
	}
	return p.troubles[id]
}

func (p *pivot) addMisfit(id int32, line int64, name string, cell []byte, reason string) {
	row, misfit := p.trouble(id, line), rescue.Misfit{Column: name, Text: string(p.text(cell)), Reason: reason}
	if len(row.Misfits) > 0 && (len(row.Misfits) > 64 || slices.ContainsFunc(row.Misfits, func(m rescue.Misfit) bool { return m.Column == name })) {
		misfit.Inner = fmt.Sprintf(" (line %d)", line)
	}
	row.Misfits, p.store.size = append(row.Misfits, misfit), p.store.size+int64(len(cell))
}

func (p *pivot) checkLimits(line int64) error {
	const pointBytes, keyBytes = 80, 80 // with their places in the maps
	size := p.store.size + int64(pointBytes*len(p.points)+keyBytes*len(p.keys.names))
	switch {
	case size > p.limits.MaxPivotBytes:
		return &report.Error{
			Line: line, Cause: fmt.Sprintf("the %d points so far take more than %d bytes, and all must be held until the file ends", len(p.points), p.limits.MaxPivotBytes),
			Cure: "set `emit: values`, which holds none, or raise `max_pivot_bytes`",
		}
	case len(p.columns) > p.limits.MaxColumns:
		return &report.Error{
			Line: line, Cause: fmt.Sprintf("the file names more than %d variables", p.limits.MaxColumns),
			Cure: "check `name_column`, set `emit: values`, or raise `max_columns`",
		}
	}
	return nil
}
