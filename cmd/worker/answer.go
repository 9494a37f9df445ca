package main

import (
	"encoding/json"
	"os"

	"arrowfeed/internal/cli/render"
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
