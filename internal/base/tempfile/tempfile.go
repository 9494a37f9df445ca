// Package tempfile makes private files that cannot outlive the process.
package tempfile

import (
	"errors"
	"fmt"
	"os"
)

// New returns an empty file that has no name, so that even a killed process leaves nothing behind.
func New() (*os.File, error) {
	file, err := os.CreateTemp("", "arrowfeed-*")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file; point TMPDIR at a writable folder: %w", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
