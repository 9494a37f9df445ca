package parse

import (
	"fmt"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// requiredColumns is a source that fails if the file lacks a required column.
type requiredColumns struct {
	cells.Source
	declared []settings.Column
	// growing says that a column may appear in any block, as a JSON key does.
	growing bool
	checked bool
}

// requiring returns the file's source, held to the columns that are required.
func (f *format) requiring(declared []settings.Column) cells.Source {
	if !slices.ContainsFunc(declared, func(c settings.Column) bool { return c.Required }) {
		return f.source
	}
	return &requiredColumns{Source: f.source, declared: declared, growing: f.name == "json"}
}

// Read implements cells.Source.
func (r *requiredColumns) Read(block *cells.Block) error {
	if err := r.Source.Read(block); err != nil {
		return err
	}
	tooEarly := r.growing && !block.Last
	if r.checked || tooEarly || len(block.Columns) == 0 {
		return nil
	}
	r.checked = true
	return r.check(block.Columns)
}

func (r *requiredColumns) check(columns []cells.Member) error {
	var namer schema.Namer
	for i := range columns {
		namer.Reserve(columns[i].Name)
	}
	names := make([]string, len(columns))
	for i := range columns {
		names[i] = namer.Next(columns[i].Name)
	}
	var lacking []string
	for _, column := range r.declared {
		wanted := string(column.Name)
		matches := func(name string) bool { return name == wanted || namer.Folds(wanted, name) && !r.declares(name) }
		if column.Required && !slices.ContainsFunc(names, matches) {
			lacking = append(lacking, wanted)
		}
	}
	if lacking == nil {
		return nil
	}
	noun := "column"
	if len(lacking) > 1 {
		noun = "columns"
	}
	return &report.Error{
		Cause: fmt.Sprintf("the file lacks the required %s %s; it has %s", noun, report.Names(lacking), report.Names(names)),
		Cure:  "correct the file, or change `name` or `required` under `columns`",
	}
}

func (r *requiredColumns) declares(name string) bool {
	return slices.ContainsFunc(r.declared, func(c settings.Column) bool { return string(c.Name) == name })
}
