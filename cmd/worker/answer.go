package main

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"iter"
	"os"

	"arrowfeed/internal/base/seq"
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

// showEach is show for a list of any length, which it prints as it comes. The JSON is one array.
func showEach[T any](flag jsonFlag, results iter.Seq2[T, error], row func(*render.Page, T), end func(*render.Page)) error {
	if flag.JSON {
		return showArray(results)
	}
	const alignedTogether = 2000
	for some, err := range seq.Pages(results, alignedTogether) {
		if err != nil {
			return err
		}
		var p render.Page
		for _, result := range some {
			row(&p, result)
		}
		if err := p.Print(os.Stdout); err != nil {
			return err
		}
	}
	var p render.Page
	end(&p)
	return p.Print(os.Stdout)
}

func showArray[T any](results iter.Seq2[T, error]) error {
	out := jsontext.NewEncoder(os.Stdout, json.DefaultOptionsV1())
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for result, err := range results {
		if err == nil {
			err = jsonv2.MarshalEncode(out, result)
		}
		if err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}
