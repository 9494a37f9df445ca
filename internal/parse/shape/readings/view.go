package readings

import (
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// The columns that every view starts with. Those with a row for each value have the variable next.
const (
	timestampAt = iota
	instrumentAt
	variableAt
)

var textType = &schema.Type{}

// view shows a file's blocks as blocks of readings. It only moves cells: the usual converters read them.
type view struct {
	*mapping
	out cells.Block
	// declarations describe the view's columns by name. The table takes each when it meets the column.
	declarations map[string]column.Declaration
	outNamer     schema.Namer
	joined       cells.Builder
	constant     cells.Column
	scratch      []byte
	// fill sets the columns after the first two.
	fill func(in *cells.Block) error
	// perVariable says that a row is one variable's, so time is followed for each.
	perVariable bool
}

func newView(m *mapping) *view {
	v := &view{mapping: m, declarations: map[string]column.Declaration{}, constant: repeated(m.instrumentName)}
	stamp := column.Declaration{Type: &schema.Type{Kind: schema.Timestamp}, Format: m.Timestamp.Format, Widens: true}
	if len(m.timestamp) == 1 && stamp.Format == "" {
		stamp.Format = m.declared[m.names[m.timestamp[0]]].Format
	}
	v.add("timestamp", stamp)
	v.add("instrument", column.Declaration{Type: textType})
	return v
}

func (v *view) add(name string, d column.Declaration) {
	name = v.outNamer.Next(name)
	v.declarations[name], v.out.Columns = d, append(v.out.Columns, cells.Member{Name: name})
}

// repeated returns a column that has the same text in as many cells as its Len is set to.
func repeated(text string) cells.Column {
	var b cells.Builder
	if b.Reset(); text != "" {
		b.WriteQuoted([]byte(text))
	}
	b.End()
	c := b.Column(cells.Syntax{Quote: '"'})
	c.Stride = 0
	return c
}

var absent = repeated("")

func withLen(c cells.Column, rows int) cells.Column {
	c.Len = rows
	return c
}

// show returns the view of a block.
func (v *view) show(in *cells.Block) (*cells.Block, error) {
	v.extend(in)
	v.out.Rows, v.out.Issues, v.out.Last, v.out.Memory = in.Rows, in.Issues, in.Last, in.Memory
	v.out.Columns[timestampAt].Column, v.out.Columns[instrumentAt].Column = v.timestamps(in), withLen(v.constant, in.Rows)
	if v.instrument != none {
		v.out.Columns[instrumentAt].Column = asText(in.Columns[v.instrument].Column)
	}
	return &v.out, v.fill(in)
}

// asText hides what is nested in a column, so that its cells are read as they are written.
func asText(c cells.Column) cells.Column {
	c.Nested = nil
	return c
}

func (v *view) timestamps(in *cells.Block) cells.Column {
	if len(v.timestamp) == 1 || in.Rows == 0 {
		return asText(in.Columns[v.timestamp[0]].Column)
	}
	join := " "
	if v.Timestamp.Join != nil {
		join = *v.Timestamp.Join
	}
	parts := make([]*cells.Column, len(v.timestamp))
	for i, c := range v.timestamp {
		parts[i] = &in.Columns[c].Column
	}
	return v.joined.Join(parts, join)
}

// widePoints shows each variable as a column.
func (v *view) widePoints() {
	if v.PrefixVariables && v.instrument != none {
		v.fill = (&spreader{view: v}).fill
		return
	}
	v.fill = func(in *cells.Block) error {
		for i, variable := range v.variables {
			if variableAt+i == len(v.out.Columns) {
				v.add(v.prefixed(v.instrumentName, variable.name), variable.Declaration)
			}
			v.out.Columns[variableAt+i].Column = in.Columns[variable.column].Column
		}
		return nil
	}
}

// spreader gives each instrument of a file its own columns.
type spreader struct {
	*view
	instruments interner
	columns     []spread
	bounds      [][]uint32
	ids         []int32
}

type spread struct{ instrument, variable int }

func (s *spreader) fill(in *cells.Block) error {
	s.ids = s.ids[:0]
	for row := range in.Rows {
		name, _, null := s.rules.Value(&in.Columns[s.instrument].Column, row)
		if null {
			name = nil
		}
		s.ids = append(s.ids, s.instruments.id(name))
	}
	if count := len(s.instruments.names) * len(s.variables); count*in.Rows > 4*cells.MaxCells || count > mostSpread {
		return &report.Error{
			Line:  in.Line(0),
			Cause: fmt.Sprintf("`prefix_variables` would make %d columns, nearly all null, for %d instruments", count, len(s.instruments.names)),
			Cure:  "turn it off, or set `emit` to values",
		}
	}
	for id, name := range s.instruments.names {
		for i, variable := range s.variables {
			if len(s.columns) < len(s.instruments.names)*len(s.variables) && !slices.Contains(s.columns, spread{id, i}) {
				s.columns, s.bounds = append(s.columns, spread{id, i}), append(s.bounds, nil)
				s.add(s.prefixed(name, variable.name), variable.Declaration)
			}
		}
	}
	for i, c := range s.columns {
		from, bounds := asText(in.Columns[s.variables[c.variable].column].Column), s.bounds[i][:0]
		for row, id := range s.ids {
			if at := row * from.Stride; int(id) == c.instrument {
				bounds = append(bounds, from.Bounds[at], from.Bounds[at+1])
			} else {
				bounds = append(bounds, cells.Absent, cells.Absent+1)
			}
		}
		from.Bounds, from.Stride, s.bounds[i] = bounds, 2, bounds
		s.out.Columns[variableAt+i].Column = from
	}
	return nil
}

const mostSpread = 2000

// longRows shows the name, the value as it is written with its quotes, and the other key columns.
func (v *view) longRows() {
	v.perVariable = true
	for _, c := range append([]int{v.name, v.value}, v.keys...) {
		v.add(v.names[c], column.Declaration{Type: textType})
	}
	v.fill = func(in *cells.Block) error {
		for i, c := range append([]int{v.name, v.value}, v.keys...) {
			shown := asText(in.Columns[c].Column)
			if variableAt+i == valueTextAt {
				shown.Syntax = cells.Syntax{}
			}
			v.out.Columns[variableAt+i].Column = shown
		}
		return nil
	}
}

// sources says what the first two columns are made of.
func (m *mapping) sources() [2]string {
	instrument := m.instrumentName
	if m.instrument != none {
		instrument = m.names[m.instrument]
	}
	return [2]string{strings.Join(m.namesOf(m.timestamp...), " + "), instrument}
}
