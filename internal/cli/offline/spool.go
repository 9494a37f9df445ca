package offline

import (
	"bufio"
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"arrowfeed/internal/base/tempfile"
	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/conform"
)

// writeThroughSpool holds the batches on disk until the last one has settled the schema.
func (j *Job) writeThroughSpool(r *parse.Reader) (err error) {
	first, err := r.Next()
	if err == io.EOF {
		return j.writeAsItComes(r)
	}
	if err != nil {
		return err
	}
	if r.Done() {
		return j.writeAll(r.Schema(), func(use func(arrow.Record) error) error { return use(first) })
	}
	spool, err := tempfile.New()
	if err != nil {
		return err
	}
	defer closeInto(&err, spool)
	runs := &runs{format: "arrow", out: spool}
	if err := runs.write(first); err != nil {
		return err
	}
	if err := errors.Join(each(r, runs.write), runs.writer.Close()); err != nil {
		return err
	}
	stored := bufio.NewReader(io.NewSectionReader(spool, 0, 1<<62))
	return j.writeAll(r.Schema(), func(use func(arrow.Record) error) error {
		for range runs.count {
			if err := replay(stored, use); err != nil {
				return err
			}
		}
		return nil
	})
}

func replay(stored io.Reader, use func(arrow.Record) error) error {
	run, err := ipc.NewReader(stored)
	if err != nil {
		return err
	}
	defer run.Release()
	for run.Next() {
		if err := use(run.Record()); err != nil {
			return err
		}
	}
	return run.Err()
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
