// Package export writes selected loads to files or a command, and moves their cursor.
package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/feed"
	"arrowfeed/internal/cli/render"
)

type exporter struct {
	Options
	rows, loads io.Writer
	writer      render.Writer
	schema      *arrow.Schema
	expired     int
}

// Write writes a selection and, with Follow, every later one until ctx ends. The options must have passed Check.
func Write(ctx context.Context, selection *feed.Selection, options Options) (err error) {
	out, err := options.outlet()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	e := &exporter{Options: options}
	defer func() { err = errors.Join(err, e.closeWriter()) }()
	for {
		if e.rows, e.loads, err = out.begin(); err != nil {
			return err
		}
		hasLoads := len(selection.Loads) > 0
		if err := e.write(ctx, selection); err != nil {
			return err
		}
		if err := out.deliver(ctx, selection, hasLoads); err != nil || !e.Follow {
			return err
		}
		if err := selection.Next(ctx); err != nil {
			return err
		}
	}
}

func (e *exporter) write(ctx context.Context, selection *feed.Selection) error {
	if e.hasOneSchema() && (len(selection.Loads) > 0 || !e.Follow) {
		union, err := selection.Unify(ctx)
		if err != nil {
			return fmt.Errorf("%w; read one feed with --feed, or use --format ndjson", err)
		}
		if err := e.useSchema(e.extend(union)); err != nil {
			return err
		}
	}
	if err := e.writePages(ctx, selection); err != nil {
		return err
	}
	if err := e.flush(); err != nil {
		return err
	}
	switch {
	case e.expired == 0 || e.AllowExpired:
		return nil
	case e.isDirect():
		return fmt.Errorf("%d loads have expired and were left out; replay their objects, or pass --allow-expired", e.expired)
	}
	return fmt.Errorf("%d loads have expired, so no rows were handed over; replay their objects, or pass --allow-expired", e.expired)
}

func (e *exporter) writePages(ctx context.Context, selection *feed.Selection) error {
	for {
		for _, load := range selection.Loads {
			err := e.writeLoad(ctx, load)
			if errors.Is(err, feed.ErrExpired) {
				err = e.leaveOut(load, err)
			}
			if err != nil {
				return err
			}
		}
		if more, err := selection.More(ctx); err != nil || !more {
			return err
		}
	}
}

// leaveOut still lists an expired correction, since no later load will name those that it replaces.
func (e *exporter) leaveOut(load *feed.Load, why error) error {
	e.expired++
	e.notice("left out: %v", why)
	if len(load.Replaces) == 0 {
		return nil
	}
	emptied := *load
	emptied.Report = feed.Report{}
	return e.list(listed{Load: &emptied, Expired: true})
}

func (e *exporter) notice(format string, args ...any) {
	_, _ = fmt.Fprintln(e.Notices, render.Safe(fmt.Sprintf(format, args...))) // there is nowhere else to say it
}

func (e *exporter) writeLoad(ctx context.Context, load *feed.Load) error {
	before := load.FirstRow
	for batch, err := range load.Batches(ctx) {
		if err != nil {
			return err
		}
		if err := e.useSchema(e.extend(batch.Schema())); err != nil {
			return err
		}
		if e.WithSource {
			batch = withSource(batch, e.schema, load, before)
		}
		if err := e.writer.Write(batch); err != nil {
			return err
		}
		before += batch.NumRows()
	}
	return e.list(listed{Load: load})
}

// listed is a line of --loads.
type listed struct {
	*feed.Load
	Expired bool `json:"expired,omitempty"`
}

func (e *exporter) list(load listed) error {
	if e.loads != nil {
		return json.NewEncoder(e.loads).Encode(load)
	}
	for _, old := range load.Replaces {
		e.notice("%s: generation %d replaces generation %d", load.Source, load.Generation, old.Generation)
	}
	return nil
}

func (e *exporter) useSchema(s *arrow.Schema) error {
	switch {
	case e.writer != nil && e.schema.Equal(s):
		return nil
	case e.writer != nil && e.hasOneSchema():
		return errors.New("the schema has changed, and an Arrow stream has only one; run again with --cursor to go on, or follow with --exec or --format ndjson")
	}
	if err := e.closeWriter(); err != nil {
		return err
	}
	writer, err := render.NewWriter(e.Format, e.rows, s)
	if err != nil {
		return err
	}
	e.writer = writer
	e.schema = s
	return nil
}

// flush leaves nothing of a selection in a buffer. Only an Arrow stream that goes on stays open.
func (e *exporter) flush() error {
	if stream, stays := e.writer.(interface{ Flush() error }); stays && e.isEndless() {
		return stream.Flush()
	}
	return e.closeWriter()
}

func (e *exporter) closeWriter() error {
	if e.writer == nil {
		return nil
	}
	err := e.writer.Close()
	e.writer = nil
	return err
}
