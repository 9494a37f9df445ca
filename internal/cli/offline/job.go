// Package offline parses one file to one output, with no NATS.
package offline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/conform"
)

// Job is one run of `worker parse`.
type Job struct {
	Source
	Options parse.Options
	Format  string
	// Output is a path, or "" for standard output. A file is removed if the job fails.
	Output string
	// Progress, unless nil, is a terminal on which to show how far a long file has got.
	Progress io.Writer

	out     *os.File
	summary report.Report
	passes  int
	// latest is the schema that the file had reached at the batch numbered reached, in an earlier pass.
	latest  schema.Schema
	reached int
	// early reports whether little of the file has been read in this pass.
	early func() bool
}

// Run parses the file. The report holds what was learned even if it fails.
func (j *Job) Run(ctx context.Context) (_ report.Report, err error) {
	defer func() { err = errors.Join(err, j.closeOutput(err != nil)) }()
	for again := true; again && err == nil; j.passes++ {
		err = j.read(ctx, func(r *parse.Reader) (err error) {
			if err = errors.Join(j.closeOutput(false), j.openOutput()); err != nil {
				return err
			}
			switch again = false; {
			case j.Format != "arrow":
				return j.writeAsItComes(r)
			case j.Repeatable && j.canRewind():
				again, err = j.writeUntilChange(r)
				return err
			}
			return j.writeThroughSpool(r)
		})
	}
	return j.summary, err
}

func (j *Job) read(ctx context.Context, use func(*parse.Reader) error) (err error) {
	body, size, err := j.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, body.Close()) }()
	metered := &meter{ctx: ctx, src: body}
	j.early = func() bool { return metered.count.Load() < size/4 }
	if j.Progress != nil {
		defer metered.show(j.Progress, size)()
	}
	r, err := parse.Open(metered, j.Options)
	if err != nil {
		return err
	}
	err = use(r)
	j.summary = r.Report()
	return errors.Join(err, r.Close())
}

func (j *Job) openOutput() (err error) {
	if j.Output == "" || j.Output == "-" {
		j.out = os.Stdout
		return nil
	}
	if existing, err := os.Stat(j.Output); err == nil && j.Repeatable && j.file != nil && os.SameFile(existing, j.file) {
		return fmt.Errorf("--output %q is the file being read; write to another", j.Output)
	}
	j.out, err = os.OpenFile(j.Output, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	return err
}

func (j *Job) closeOutput(failed bool) error {
	if j.out == nil || j.out == os.Stdout {
		return nil
	}
	err := j.out.Close()
	j.out = nil
	if info, statErr := os.Lstat(j.Output); failed && statErr == nil && info.Mode().IsRegular() {
		err = errors.Join(err, os.Remove(j.Output))
	}
	return err
}

func (j *Job) canRewind() bool {
	info, err := j.out.Stat()
	if err != nil || j.out == os.Stdout {
		return false
	}
	null, err := os.Stat(os.DevNull)
	return info.Mode().IsRegular() || err == nil && os.SameFile(info, null)
}

func each(r *parse.Reader, use func(arrow.Record) error) error {
	for {
		batch, err := r.Next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return err
		}
	}
}

// writeAsItComes is for the formats that can start afresh when the schema changes.
func (j *Job) writeAsItComes(r *parse.Reader) error {
	runs := &runs{format: j.Format, out: j.out}
	if err := each(r, runs.write); err != nil {
		return err
	}
	if runs.writer == nil {
		return j.writeAll(r.Schema(), func(func(arrow.Record) error) error { return nil })
	}
	return runs.writer.Close()
}

// runs writes each run of batches that have one schema with a writer of its own.
type runs struct {
	format string
	out    io.Writer
	writer render.Writer
	schema *arrow.Schema
	count  int
}

func (w *runs) continues(batch arrow.Record) bool {
	if w.schema != batch.Schema() && !w.schema.Equal(batch.Schema()) {
		return false
	}
	w.schema = batch.Schema()
	return true
}

func (w *runs) write(batch arrow.Record) (err error) {
	if !w.continues(batch) {
		if w.writer != nil {
			if err := w.writer.Close(); err != nil {
				return err
			}
		}
		w.schema, w.count = batch.Schema(), w.count+1
		if w.writer, err = render.NewWriter(w.format, w.out, w.schema); err != nil {
			return err
		}
	}
	return w.writer.Write(batch)
}

var errStartAgain = errors.New("the schema changed")

// writeUntilChange reports whether the schema changed, so that the file must be written again under the new one.
func (j *Job) writeUntilChange(r *parse.Reader) (again bool, err error) {
	const earlyRestarts = 4 // after that, one pass looks for all further changes
	runs, number := &runs{format: j.Format, out: j.out}, 0
	err = each(r, func(batch arrow.Record) (err error) {
		if number++; number <= j.reached {
			if batch, err = conform.Record(batch, j.latest); err != nil {
				return err
			}
		}
		if again = again || runs.writer != nil && !runs.continues(batch); !again {
			return runs.write(batch)
		}
		if j.latest, j.reached = r.Schema(), number; j.passes < earlyRestarts && j.early() {
			return errStartAgain
		}
		return nil
	})
	switch {
	case again && (err == nil || errors.Is(err, errStartAgain)):
		return true, nil
	case err != nil:
		return false, err
	case runs.writer == nil:
		return false, j.writeAsItComes(r)
	}
	return false, runs.writer.Close()
}

// writeAll writes batches under one schema.
func (j *Job) writeAll(final schema.Schema, batches func(use func(arrow.Record) error) error) error {
	writer, err := render.NewWriter(j.Format, j.out, final.Arrow())
	if err != nil {
		return err
	}
	err = batches(func(batch arrow.Record) error {
		conformed, err := conform.Record(batch, final)
		if err != nil {
			return err
		}
		return writer.Write(conformed)
	})
	if err != nil {
		return err
	}
	return writer.Close()
}
