package main

import (
	"context"
	"errors"
	"os"

	"golang.org/x/term"

	"arrowfeed/internal/cli/preview"
)

type previewCommand struct {
	inputFlags
	JSON       bool `xor:"form" help:"Print one JSON object."`
	EmitConfig bool `xor:"form" help:"Print a parser definition that pins what was detected."`
	Rows       uint `default:"10" help:"How many rows to show."`
}

func (c previewCommand) Run(ctx context.Context) error {
	in, err := c.resolve(ctx)
	if err != nil {
		return err
	}
	body, _, err := in.Open()
	if err != nil {
		return c.blame(err)
	}
	if c.EmitConfig {
		return c.blame(errors.Join(preview.EmitConfig(os.Stdout, body, in.options, c.Feed), body.Close()))
	}
	view, err := preview.Read(body, in.options, int(c.Rows))
	if err = errors.Join(err, body.Close()); view == nil {
		return c.blame(err)
	}
	if c.JSON {
		return errors.Join(view.WriteJSON(os.Stdout), c.blame(err))
	}
	width, _, sizeErr := term.GetSize(int(os.Stdout.Fd()))
	if sizeErr != nil || width == 0 {
		width = 120
	}
	return errors.Join(view.WriteText(os.Stdout, width), c.blame(err))
}
