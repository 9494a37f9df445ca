package readings

import (
	"fmt"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
)

const mostSpread = 2000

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
	count := len(s.instruments.names) * len(s.variables)
	if count*in.Rows > 4*cells.MaxCells || count > mostSpread {
		return &report.Error{
			Line:  in.Line(0),
			Cause: fmt.Sprintf("`prefix_variables` would make %d columns, nearly all null, for %d instruments", count, len(s.instruments.names)),
			Cure:  "turn it off, or set `emit` to values",
		}
	}
	s.room.Reach(10 * count * in.Rows)
	if len(s.columns) < count {
		s.addColumns()
	}
	for i := range s.columns {
		s.out.Columns[variableAt+i].Column = s.cellsOf(in, i)
	}
	return nil
}

// addColumns adds a column for each instrument and variable that have none yet.
func (s *spreader) addColumns() {
	for id, name := range s.instruments.names {
		for i, variable := range s.variables {
			if !slices.Contains(s.columns, spread{id, i}) {
				s.columns = append(s.columns, spread{id, i})
				s.bounds = append(s.bounds, nil)
				s.add(s.prefixed(name, variable.name), variable.Declaration)
			}
		}
	}
}

// cellsOf returns a column's cells: its variable's in the rows of its instrument, and none in the others.
func (s *spreader) cellsOf(in *cells.Block, i int) cells.Column {
	c := s.columns[i]
	from := asText(in.Columns[s.variables[c.variable].column].Column)
	bounds := s.bounds[i][:0]
	for row, id := range s.ids {
		if int(id) == c.instrument {
			at := row * from.Stride
			bounds = append(bounds, from.Bounds[at], from.Bounds[at+1])
		} else {
			bounds = append(bounds, cells.Absent, cells.Absent+1)
		}
	}
	s.bounds[i] = bounds
	from.Bounds = bounds
	from.Stride = 2
	return from
}
