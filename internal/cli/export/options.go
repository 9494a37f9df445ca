package export

import (
	"errors"
	"fmt"
	"io"

	"arrowfeed/internal/cli/render"
)

// Options say what is written, and where.
type Options struct {
	Format    string
	RowsPath  string // "" or "-" for standard output
	LoadsPath string // "" for none, "-" for standard output
	Command   string // takes the rows, in place of RowsPath
	Notices   io.Writer

	Follow, WithSource, AllowExpired, HasCursor, AtMostOnce bool
}

// Check refuses options that contradict each other or could lose rows. It changes nothing.
func (o Options) Check() error {
	switch {
	case o.isEndless() && o.Format == "parquet":
		return errors.New("a Parquet file cannot be read until it has ended, and --follow has no end; use --exec, or --format arrow or ndjson")
	case o.AtMostOnce && !o.HasCursor:
		return errors.New("--at-most-once says when a cursor moves; add --cursor, or leave it out")
	case o.Command != "" && o.AtMostOnce:
		return errors.New("--exec moves the cursor after its command, and --at-most-once before; choose one")
	case o.Command != "" && o.RowsPath != "":
		return errors.New("--exec and --output both say where the rows go; choose one")
	case o.Command != "":
		return nil
	}
	if err := o.checkApart(); err != nil || !o.HasCursor || o.AtMostOnce {
		return err
	}
	return o.checkNewFiles()
}

func (o Options) hasOneSchema() bool { return render.HasOneSchema(o.Format) }

// isEndless is true when one output takes selection after selection.
func (o Options) isEndless() bool { return o.Follow && o.Command == "" }

// isDirect is true when rows go out as they are read.
func (o Options) isDirect() bool { return !o.HasCursor && o.Command == "" }

// checkApart refuses one destination for the rows and the loads.
func (o Options) checkApart() error {
	if o.LoadsPath == "" || !render.SameDestination(o.RowsPath, o.LoadsPath) {
		return nil
	}
	return o.errMixed()
}

func (o Options) errMixed() error {
	return fmt.Errorf("--loads %s would mix its lines with the rows, which go to the same place; give each a file of its own", o.LoadsPath)
}

func (o Options) outlet() (outlet, error) {
	switch {
	case o.Command != "":
		return &command{line: o.Command, loadsPath: o.LoadsPath}, nil
	case o.AtMostOnce:
		to, err := openDirect(o)
		return &atMostOnce{to: to}, err
	case o.HasCursor:
		return createNewFiles(o)
	}
	return openDirect(o)
}
