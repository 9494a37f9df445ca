package readings

import (
	"strings"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/schema"
)

// The columns that every view starts with. Those with a row for each value have the variable next.
const (
	timestampAt = iota
	instrumentAt
	variableAt
)

// The columns that follow the variable in the rows that a pivot gathers.
const (
	valueTextAt = variableAt + 1 + iota
	firstKeyAt
)

var (
	textType = &schema.Type{}
	// quotedText is the syntax of cells that a Builder has quoted.
	quotedText = cells.Syntax{Quote: '"'}
)

// view shows a file's blocks as blocks of readings. It only moves cells: the usual converters read them.
type view struct {
	*mapping
	out cells.Block
	// declarations describe the view's columns by name. The table takes each when it meets the column.
	declarations map[string]infer.Declaration
	outNamer     schema.Namer
	joined       cells.Builder
	constant     cells.Column
	scratch      []byte
	// room is for the cells that fill makes.
	room allowance.Gauge
	// fill sets the columns after the first two.
	fill func(in *cells.Block) error
	// valueWritten gives the file's text for the value in a row, where the view writes values afresh.
	valueWritten func(row int) string
	// perVariable says that a row is one variable's, so time is followed for each.
	perVariable bool
}

func newView(m *mapping) *view {
	v := &view{mapping: m, declarations: map[string]infer.Declaration{}, constant: cells.Repeated(m.instrumentName, 1)}
	v.room = m.rules.Memory.Gauge(allowance.Rows)
	stamp := infer.Declaration{Type: &schema.Type{Kind: schema.Timestamp}, Format: m.Timestamp.Format, Widens: true, Heading: m.timestampHeading}
	if len(m.timestamp) == 1 && stamp.Format == "" {
		stamp.Format = m.declared[m.names[m.timestamp[0]]].Format
	}
	v.add("timestamp", stamp)
	v.add("instrument", infer.Declaration{Type: textType})
	return v
}

func (v *view) add(name string, d infer.Declaration) {
	name = v.outNamer.Next(name)
	v.declarations[name] = d
	v.out.Columns = append(v.out.Columns, cells.Member{Name: name})
}

var absent = cells.Repeated("", 1)

func withLen(c cells.Column, rows int) cells.Column {
	c.Len = rows
	return c
}

// show returns the view of a block.
func (v *view) show(in *cells.Block) (*cells.Block, error) {
	v.extend(in)
	v.out = cells.Block{Columns: v.out.Columns, Rows: in.Rows, Issues: in.Issues, Last: in.Last, Memory: in.Memory}
	v.out.Columns[timestampAt].Column = v.timestamps(in)
	v.out.Columns[instrumentAt].Column = withLen(v.constant, in.Rows)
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

// longRows shows the name, the value as it is written with its quotes, and the other key columns.
func (v *view) longRows() {
	v.perVariable = true
	sources := append([]int{v.name, v.value}, v.keys...)
	for _, c := range sources {
		v.add(v.names[c], infer.Declaration{Type: textType})
	}
	v.fill = func(in *cells.Block) error {
		for i, c := range sources {
			shown := asText(in.Columns[c].Column)
			if variableAt+i == valueTextAt {
				shown.Syntax = cells.Syntax{}
			}
			v.out.Columns[variableAt+i].Column = shown
		}
		return nil
	}
}

// timestampSource says what the timestamp is made of.
func (m *mapping) timestampSource() string { return strings.Join(m.namesOf(m.timestamp...), " + ") }

// instrumentSource is the name of the instrument's column, or of the one instrument.
func (m *mapping) instrumentSource() string {
	if m.instrument == none {
		return m.instrumentName
	}
	return m.names[m.instrument]
}
