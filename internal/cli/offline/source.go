package offline

import (
	"context"
	"fmt"
	"io"
	"os"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/config"
	"arrowfeed/internal/object"
	"arrowfeed/internal/retry"
)

// Source is a file to parse.
type Source struct {
	// Open returns the content and its size, or 0 if that is not known.
	Open func() (io.ReadCloser, int64, error)
	// Repeatable says that Open may be called again.
	Repeatable bool

	file os.FileInfo
}

// fileSource reads a path, or standard input for "-".
func fileSource(path string) (Source, error) {
	if path == "-" {
		open := func() (io.ReadCloser, int64, error) { return io.NopCloser(os.Stdin), 0, nil }
		return Source{Open: open}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return Source{}, err
	}
	if info.IsDir() {
		return Source{}, fmt.Errorf("%q is a folder; name a file in it, or run `worker dev` on it", path)
	}
	open := func() (io.ReadCloser, int64, error) {
		file, err := os.Open(path)
		return file, info.Size(), err
	}
	return Source{Open: open, Repeatable: info.Mode().IsRegular(), file: info}, nil
}

// objectSource reads one version of an object, however often it is opened.
func objectSource(ctx context.Context, cfg config.S3, ref object.Ref) (Source, error) {
	store, err := object.NewStore(ctx, cfg.Store(), retry.Brief(), object.DefaultReadAhead)
	if err != nil {
		return Source{}, err
	}
	open := func() (io.ReadCloser, int64, error) {
		body, err := store.Open(ctx, ref)
		if err != nil {
			return nil, 0, err
		}
		ref = body.Ref
		return body, body.Size, nil
	}
	return Source{Open: open, Repeatable: true}, nil
}

// isFile reports whether writing to an output would destroy the source.
func (s Source) isFile(output string) bool {
	if s.file == nil || !s.Repeatable || render.IsStandardOutput(output) {
		return false
	}
	existing, err := os.Stat(output)
	return err == nil && os.SameFile(existing, s.file)
}
