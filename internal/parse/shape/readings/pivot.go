package readings

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/parse/shape/tally"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

// pivot gathers the rows of the long layout into points. A point's rows may be
// anywhere in the file, so none goes out until all have been read.
type pivot struct {
	*timeline
	catalog
	limits settings.Limits
	syntax cells.Syntax // of the values

	held        allowance.Gauge
	store       store
	points      pointList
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
	// complete says that the whole file has been gathered.
	complete bool

	// out is the batch that emit fills. Its columns are there once inferColumns has run.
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
	m := t.view.mapping
	sample := t.blocks.Sample()
	p := &pivot{
		timeline: t,
		limits:   limits,
		held:     m.rules.Memory.Gauge(allowance.Points),
		syntax:   sample.Columns[m.value].Syntax,
		byKey:    map[pointKey]int32{},
		byName:   map[string]*gathered{},
		troubles: map[int32]*tally.Row{},
		out:      table.NewBatch(nil, m.rules),
	}
	for _, c := range m.keys {
		v := m.newVariable(sample, c, m.names[c], settings.Variable{})
		declaration := m.declared[m.names[c]]
		declaration.Rename = ""
		declaration.Unit = cmp.Or(declaration.Unit, sample.Columns[c].Unit)
		p.columns = append(p.columns, &gathered{name: v.name, Declaration: declaration, isKey: true})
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

// gather reads the whole file, and infers the output's columns from it.
func (p *pivot) gather() error {
	sample := cells.Block{Columns: slices.Clone(p.blocks.Sample().Columns)} // only their units are read
	p.Origins = []table.Origin{}
	for !p.complete {
		nanos := p.stamps().Field().Type.Nanos
		rescues, end := p.advance()
		if end != nil && end != io.EOF {
			return end
		}
		if p.stamps().Field().Type.Nanos != nanos {
			p.toNanos()
		}
		if err := p.takeRows(&sample, rescues); err != nil {
			return err
		}
		p.Reset()
		p.complete = end == io.EOF
	}
	p.byKey = nil
	p.tally.Records = int64(p.points.count)
	p.inferColumns()
	return nil
}

// takeRows takes the rows that the timeline has converted.
func (p *pivot) takeRows(sample *cells.Block, rescues []*tally.Row) error {
	for row := range p.Columns.Len() {
		var trouble *tally.Row
		if len(rescues) > 0 && rescues[0].Position == row {
			trouble, rescues = rescues[0], rescues[1:]
		}
		if err := p.take(sample, row, trouble); err != nil {
			return err
		}
	}
	return nil
}

func (p *pivot) toNanos() {
	clear(p.byKey)
	for i := range int32(p.points.count) {
		if p.points.at(i).time != noTime {
			p.points.at(i).time *= 1000
		}
		if p.points.at(i).stamped {
			p.byKey[p.keyOf(p.points.at(i).pointKey)] = i
		}
	}
}

func (p *pivot) keyOf(key pointKey) pointKey {
	if !p.view.keyedByTime {
		key.time = 0
	}
	return key
}

// take adds a row's value to its point.
func (p *pivot) take(sample *cells.Block, row int, trouble *tally.Row) error {
	line := p.Origins[row].Line
	name := p.Columns.Reading(variableAt).Text(row)
	variables := p.lookUp(p.view.mapping, sample, name, trouble != nil)
	if variables == nil {
		return nil
	}
	times, valid := p.stamps().Values()
	hasTime := valid[row] == simd.Valid
	instrument := p.Columns.Reading(instrumentAt).Text(row)
	at := point{
		pointKey: pointKey{time: times[row], instrument: p.instruments.id(instrument)},
		line:     line,
		stamped:  hasTime && len(instrument) > 0,
	}
	if len(p.view.keys) > 0 {
		at.rest = p.otherKeys(row)
	}
	id := p.find(at, row, hasTime)
	if trouble != nil {
		p.trouble(id, line).Merge(trouble)
	}
	if at.stamped && p.points.at(id).time != at.time {
		p.trouble(id, line).AddReason(fmt.Sprintf("line %d has the same key and another timestamp", line))
		p.store.size += troubleBytes // for the reason
	}
	cell := p.Columns.Reading(valueTextAt).Text(row)
	for i := range variables {
		if len(name) == 0 {
			p.addMisfit(id, line, p.view.names[p.view.value], cell, "has no variable's name")
			continue
		}
		v := &variables[i]
		if v.gathered == nil || p.view.PrefixVariables {
			v.gathered = p.column(string(instrument), v)
		}
		p.put(v.gathered, id, line, cell)
	}
	return p.checkLimits(line)
}

// otherKeys numbers what a row has in the key columns besides its timestamp and instrument.
func (p *pivot) otherKeys(row int) int32 {
	p.keyText = p.keyText[:0]
	for i := range p.view.keys {
		text := p.Columns.Reading(firstKeyAt + i).Text(row)
		p.keyText = strconv.AppendInt(p.keyText, int64(len(text)), 10)
		p.keyText = append(p.keyText, ':')
		p.keyText = append(p.keyText, text...)
	}
	return p.keys.id(p.keyText)
}

// find returns a row's point. A row that lacks its time or instrument is a point of its own.
func (p *pivot) find(at point, row int, hasTime bool) int32 {
	key := p.keyOf(at.pointKey)
	if at.stamped {
		// Rows mostly stay with one point, or go through the points in turn.
		for _, id := range [...]int32{p.previous, p.previous + 1} {
			if int(id) < p.points.count && p.points.at(id).stamped && p.keyOf(p.points.at(id).pointKey) == key {
				p.previous = id
				return id
			}
		}
		if id, known := p.byKey[key]; known {
			p.previous = id
			return id
		}
		p.byKey[key] = int32(p.points.count)
	}
	if !hasTime {
		at.time = noTime
	}
	p.previous = int32(p.points.count)
	p.points.add(at)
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
	case !p.view.rules.IsNull(p.text(cell)) && !c.sameValue(p.text(first), p.text(cell)):
		p.addMisfit(id, line, c.name, cell, fmt.Sprintf("has a second, different value on line %d", line))
	}
}

// sameValue takes 1.5 and 1.50 for one, unless the column is declared as text.
func (g *gathered) sameValue(a, b []byte) bool {
	if g.Type != nil && g.Type.Kind == schema.String {
		return bytes.Equal(a, b)
	}
	return bytes.Equal(withoutTrailingZeros(a), withoutTrailingZeros(b))
}

func withoutTrailingZeros(text []byte) []byte {
	point := bytes.IndexByte(text, '.')
	isDecimal := point > 0 && len(bytes.Trim(text, "-.0123456789")) == 0
	mayBeThousands := len(text) == point+len(".000")
	if !isDecimal || mayBeThousands {
		return text
	}
	return bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
}

// troubleBytes is about what one more thing to rescue takes.
const troubleBytes = 300

// trouble returns what a point has to rescue, for the caller to add to.
func (p *pivot) trouble(id int32, line int64) *tally.Row {
	p.store.size += troubleBytes
	if p.troubles[id] == nil {
		p.troubles[id] = &tally.Row{Entry: rescue.Entry{Line: line}}
	}
	return p.troubles[id]
}

func (p *pivot) addMisfit(id int32, line int64, name string, cell []byte, reason string) {
	const mostSearched = 64
	row := p.trouble(id, line)
	misfit := rescue.Misfit{Column: name, Text: string(p.text(cell)), Reason: reason}
	// The line tells two misfits of one column apart.
	if len(row.Misfits) > mostSearched || slices.ContainsFunc(row.Misfits, inColumn(name)) {
		misfit.Inner = fmt.Sprintf(" (line %d)", line)
	}
	row.Misfits = append(row.Misfits, misfit)
	p.store.size += int64(len(cell))
}

func (p *pivot) checkLimits(line int64) error {
	const pointBytes, keyBytes = 80, 80 // with their places in the maps
	size := p.store.size + int64(pointBytes*p.points.count+keyBytes*len(p.keys.names))
	p.held.Reach(int(p.store.size) + pointBytes*p.points.count + p.keys.bytes())
	switch {
	case size > p.limits.MaxPivotBytes:
		return &report.Error{
			Line:  line,
			Cause: fmt.Sprintf("the %d points so far take more than %d bytes, and all must be held until the file ends", p.points.count, p.limits.MaxPivotBytes),
			Cure:  "set `emit: values`, which holds none, or raise `max_pivot_bytes`",
		}
	case len(p.columns) > p.limits.MaxColumns:
		return &report.Error{
			Line:  line,
			Cause: fmt.Sprintf("the file names more than %d variables", p.limits.MaxColumns),
			Cure:  "check `name_column`, set `emit: values`, or raise `max_columns`",
		}
	}
	return nil
}
