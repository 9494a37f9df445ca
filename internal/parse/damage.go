package parse

import (
	"bytes"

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
	var cut []int
	for row := range block.Rows {
		for i := range block.Columns {
			if bytes.Contains(block.Columns[i].Raw(row), run) {
				cut = append(cut, row)
				break
			}
		}
	}
	block.AddIssue(cut, "a run of NULs cuts into the line")
}

// Notices implements cells.Source.
func (c *cutLines) Notices() []report.Notice { return append(c.text.Notices(), c.Source.Notices()...) }
