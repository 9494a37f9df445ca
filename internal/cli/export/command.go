package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"arrowfeed/feed"
	"arrowfeed/internal/cli/render"
)

// command runs a shell command for each selection. Its input is a finished
// file, because a pipe that is cut by this process's death would look whole.
type command struct {
	spool
	line, loadsPath string
}

func (c *command) begin() (rows, loads io.Writer, err error) { return c.empty(c.loadsPath != "") }

func (c *command) deliver(ctx context.Context, selection *feed.Selection, hasLoads bool) error {
	if err := selection.Confirm(ctx); err != nil {
		return err
	}
	if err := c.writeLoads(); err != nil || !hasLoads {
		return err
	}
	if err := c.run(ctx); err != nil {
		return fmt.Errorf("the command of --exec failed, so the next run is given its rows again: %w", err)
	}
	if err := selection.Commit(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("the command of --exec succeeded, but its rows may be given again: %w", err)
	}
	return nil
}

func (c *command) writeLoads() error {
	if c.loadsPath == "" {
		return nil
	}
	file, err := render.Create(c.loadsPath)
	if err != nil {
		return err
	}
	return errors.Join(c.loads.copyTo(file), file.Close())
}

func (c *command) run(ctx context.Context) error {
	if err := c.rows.rewind(); err != nil {
		return err
	}
	// A signal would end only the shell, and free the cursor while the command's own programs ran on.
	shell := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", c.line)
	shell.Stdin, shell.Stdout, shell.Stderr = c.rows.file, os.Stdout, os.Stderr
	return shell.Run()
}
