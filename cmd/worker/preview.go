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
		err := preview.EmitConfig(os.Stdout, body, in.Options, c.Feed)
		return c.blame(errors.Join(err, body.Close()))
	}
	view, err := preview.Read(body, in.Options, int(c.Rows))
	err = c.blame(errors.Join(err, body.Close()))
	switch {
	case view == nil:
		return err
	case c.JSON:
		return errors.Join(view.WriteJSON(os.Stdout), err)
	}
	return errors.Join(view.WriteText(os.Stdout, terminalWidth()), err)
}

func terminalWidth() int {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 {
		return 120
	}
	return width
}
