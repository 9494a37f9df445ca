package main

import (
	"encoding/json"
	"os"

	"arrowfeed/internal/cli/describe"
	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/ledger/deadletter"
)

type jsonFlag struct {
	JSON bool `help:"Print JSON, for scripts."`
}

// show prints a command's result as JSON, or as the page that write makes of it.
func show[T any](flag jsonFlag, result T, write func(*render.Page, T)) error {
	if flag.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	var p render.Page
	write(&p, result)
	return p.Print(os.Stdout)
}

// page serves the commands that word their own answers.
type page struct{ *render.Page }

func (p *page) row(cells ...any) { p.Row(cells...) }

func (p *page) line(format string, args ...any) { p.Line(format, args...) }

func answer[T any](flag jsonFlag, result T, write func(*page, T)) error {
	return show(flag, result, func(p *render.Page, result T) { write(&page{p}, result) })
}

func describeLetters(p *page, letters []deadletter.Letter) { describe.Letters(p.Page, letters) }
