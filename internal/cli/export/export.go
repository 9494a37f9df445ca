// Package export writes selected loads to files, and only then moves their cursor.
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

// Options say what is written, and where.
type Options struct {
	Format    string
	RowsPath  string // "" or "-" for standard output
	LoadsPath string // "" for none, "-" for standard output
	Notices   io.Writer

	Follow, WithSource, AllowExpired bool
	// Durable waits for the disk before the cursor moves.
	Durable bool
}

// hasOneSchema is true of formats that state it once, even when there are no rows.
func (o Options) hasOneSchema() bool { return o.Format == "arrow" || o.Format == "parquet" }

// checkApart refuses one destination for the rows and the loads.
func (o Options) checkApart() error {
	if o.LoadsPath == "" || !render.SameDestination(o.RowsPath, o.LoadsPath) {
		return nil
	}
	return fmt.Errorf("--loads %s would mix its lines with the rows, which go to the same place; give each a file of its own", o.LoadsPath)
}

type exporter struct {
	Options
	rows, loads *render.Destination
	writer      render.Writer
	schema      *arrow.Schema
	expired     int
}

// Write writes a selection and, with Follow, every later one until ctx ends.
func Write(ctx context.Context, selection *feed.Selection, options Options) (err error) {
	if options.Follow && options.Format == "parquet" {
		return errors.New("a Parquet file cannot be read until it has ended, and --follow has no end; use --format arrow or ndjson")
	}
	if err := options.checkApart(); err != nil { // before a file that exists is emptied
		return err
	}
	e := &exporter{Options: options}
	if e.rows, err = render.Create(e.RowsPath); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.rows.Close()) }()
	if err := options.checkApart(); err != nil { // a new file can be compared only once it exists
		return err
	}
	if e.LoadsPath != "" {
		if e.loads, err = render.Create(e.LoadsPath); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, e.loads.Close()) }()
	}
	defer func() { err = errors.Join(err, e.closeWriter()) }()
	for {
		if err := e.write(ctx, selection); err != nil {
			return err
		}
		if err := selection.Commit(ctx); err != nil || !e.Follow {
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
	if !e.hasOneSchema() || !e.Follow {
		if err := e.closeWriter(); err != nil {
			return err
		}
	}
	if e.expired > 0 && !e.AllowExpired {
		return fmt.Errorf("%d loads have expired and were left out; replay their objects, or pass --allow-expired", e.expired)
	}
	if !e.Durable {
		return nil
	}
	return e.sync()
}

func (e *exporter) writePages(ctx context.Context, selection *feed.Selection) error {
	for {
		for _, load := range selection.Loads {
			err := e.writeLoad(ctx, load)
			if errors.Is(err, feed.ErrExpired) {
				e.expired++
				e.notice("left out: %v", err)
			} else if err != nil {
				return err
			}
		}
		if more, err := selection.More(ctx); err != nil || !more {
			return err
		}
	}
}

func (e *exporter) sync() error {
	if err := e.rows.Sync(); err != nil || e.loads == nil {
		return err
	}
	return e.loads.Sync()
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
		return errors.New("the schema has changed, and an Arrow stream has only one; run again with --cursor to go on, or follow with --format ndjson")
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

func (e *exporter) closeWriter() error {
	if e.writer == nil {
		return nil
	}
	err := e.writer.Close()
	e.writer = nil
	return err
}
