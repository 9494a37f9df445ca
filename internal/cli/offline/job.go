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
)

// Job is one run of `worker parse`.
type Job struct {
	Input
	Format string
	// Output is a path, or "" or "-" for standard output. A file is removed if the job fails.
	Output string
	// Progress, unless nil, is a terminal on which to show how far a long file has got.
	Progress io.Writer

	out      *render.Destination // nil until the file has opened well
	restarts restarts
}

// Run parses the file. The report holds what was learned even if it fails.
func (j *Job) Run(ctx context.Context) (report.Report, error) {
	summary, err := j.pass(ctx)
	for errors.Is(err, errStartAgain) {
		summary, err = j.pass(ctx)
	}
	if err != nil {
		err = errors.Join(err, j.removeOutput())
	}
	return summary, err
}

// pass reads the file once, from its start.
func (j *Job) pass(ctx context.Context) (_ report.Report, err error) {
	body, size, err := j.Open()
	if err != nil {
		return report.Report{}, err
	}
	defer closeInto(&err, body)
	metered := &meter{ctx: ctx, src: body, size: size}
	if j.Progress != nil {
		stop := metered.show(j.Progress)
		defer stop()
	}
	options := j.Options
	if options.At != nil {
		options.At = io.NewSectionReader(meterAt{metered, options.At}, 0, size)
	}
	r, err := parse.Open(metered, options)
	if err != nil {
		return report.Report{}, err
	}
	defer closeInto(&err, r)
	err = j.write(r, metered)
	return r.Report(), err
}

// closeInto adds a failure to close to an error. Such a failure rules out starting again.
func closeInto(err *error, closer io.Closer) {
	closeErr := closer.Close()
	switch {
	case closeErr == nil:
	case errors.Is(*err, errStartAgain):
		*err = closeErr
	default:
		*err = errors.Join(*err, closeErr)
	}
}

func (j *Job) write(r *parse.Reader, metered *meter) (err error) {
	if j.isFile(j.Output) {
		return fmt.Errorf("--output %q is the file being read; write to another", j.Output)
	}
	out, err := render.Create(j.Output)
	if err != nil {
		return err
	}
	j.out = out
	defer closeInto(&err, out)
	switch {
	case !render.HasOneSchema(j.Format):
		return j.writeAsItComes(r)
	case j.Repeatable && out.CanStartAgain():
		return j.writeUntilChange(r, metered)
	}
	return j.writeThroughSpool(r)
}

func (j *Job) removeOutput() error {
	if j.out == nil || render.IsStandardOutput(j.Output) {
		return nil
	}
	if info, err := os.Lstat(j.Output); err == nil && info.Mode().IsRegular() {
		return os.Remove(j.Output)
	}
	return nil
}

func each(r *parse.Reader, use func(arrow.Record) error) error {
	for {
		batch, err := r.Next()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		if err := use(batch); err != nil {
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
	return runs.finish(r.Schema())
}
