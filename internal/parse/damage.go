package parse

import (
	"bytes"
	"cmp"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
)

// cutLines is a source that accounts for the runs of NULs in its text.
type cutLines struct {
	cells.Source
	text *input.Stream
	// keepsNULs says that the format takes NULs into its cells. In JSON they break the line.
	keepsNULs bool
}

// watchingForCuts returns a source as it is, unless it reads a text.
func (r *shaped) watchingForCuts(source cells.Source) cells.Source {
	if r.options.place.text == nil {
		return source
	}
	return &cutLines{Source: source, text: r.options.place.text, keepsNULs: r.name == "csv"}
}

// Read implements cells.Source.
func (c *cutLines) Read(block *cells.Block) error {
	if err := c.Source.Read(block); err != nil {
		return err
	}
	if c.keepsNULs && c.text.HasCutLines() {
		rescueCutRows(block)
	}
	return nil
}

func rescueCutRows(block *cells.Block) {
	run := []byte(input.ShortestRun)
	issues := slices.Clip(block.Issues)
	for row := range block.Rows {
		for i := range block.Columns {
			if bytes.Contains(block.Columns[i].Raw(row), run) {
				issues = append(issues, cells.Issue{Row: row, Reason: "a run of NULs cuts into the line"})
				break
			}
		}
	}
	slices.SortStableFunc(issues, func(a, b cells.Issue) int { return cmp.Compare(a.Row, b.Row) })
	block.Issues = issues
}

// Notices implements cells.Source.
func (c *cutLines) Notices() []report.Notice { return append(c.text.Notices(), c.Source.Notices()...) }
