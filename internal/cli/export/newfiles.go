package export

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"arrowfeed/feed"
	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/ledger"
)

func (o Options) checkNewFiles() error {
	if err := checkNew("--output", o.RowsPath); err != nil || o.LoadsPath == "" {
		return err
	}
	if isSameName(o.RowsPath, o.LoadsPath) {
		return o.errMixed()
	}
	return checkNew("--loads", o.LoadsPath)
}

// isSameName compares paths of files that do not exist yet.
func isSameName(a, b string) bool {
	folderA, nameA := filepath.Split(a)
	folderB, nameB := filepath.Split(b)
	return nameA == nameB && render.SameDestination(folderA+".", folderB+".")
}

func checkNew(flag, path string) error {
	info, err := os.Lstat(path)
	switch {
	case render.IsStandardOutput(path) || err == nil && !info.Mode().IsRegular():
		return fmt.Errorf("a cursor cannot tell whether anything but a new file has kept its rows; "+
			"give %s a file that does not exist yet, or use --exec COMMAND, or pass --at-most-once", flag)
	case err == nil:
		return fmt.Errorf("%s %s exists, and may not have been applied; apply it and remove it, or name a new file", flag, path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

// newFiles gives files their names when they are whole and on disk, and then moves the cursor.
type newFiles struct{ rows, loads *newFile }

func createNewFiles(o Options) (n newFiles, err error) {
	if n.rows, err = createNewFile(o.RowsPath); err != nil || o.LoadsPath == "" {
		return n, err
	}
	if n.loads, err = createNewFile(o.LoadsPath); err != nil {
		return n, errors.Join(err, n.Close())
	}
	return n, nil
}

// all has the rows last, so that whoever finds them finds the loads too.
func (n newFiles) all() []*newFile {
	if n.loads == nil {
		return []*newFile{n.rows}
	}
	return []*newFile{n.loads, n.rows}
}

func (n newFiles) begin() (rows, loads io.Writer, err error) {
	if n.loads == nil {
		return n.rows, nil, nil
	}
	return n.rows, n.loads, nil
}

func (n newFiles) deliver(ctx context.Context, selection *feed.Selection, _ bool) error {
	for _, file := range n.all() {
		if err := file.draft.Sync(); err != nil {
			return err
		}
	}
	if err := selection.Confirm(ctx); err != nil {
		return err
	}
	for _, file := range n.all() {
		if err := file.show(); err != nil {
			return err
		}
	}
	// They stay even if the commit fails, as the cursor may have moved all the same.
	for _, file := range n.all() {
		file.kept = file.written
		file.delivered = true
	}
	if err := selection.Commit(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("%s is whole and must be applied, but its rows may be given again: %w", n.rows.path, err)
	}
	return nil
}

func (n newFiles) Close() (err error) {
	for _, file := range n.all() {
		err = errors.Join(err, file.close())
	}
	return err
}

// newFile is written under a hidden name beside its own.
type newFile struct {
	path             string
	draft            *os.File
	shown, delivered bool
	written, kept    int64
}

// createNewFile also removes the drafts that killed runs have left for the path.
func createNewFile(path string) (*newFile, error) {
	folder, name := filepath.Split(path)
	prefix := ".partial-" + ledger.Digest(name) + "-"
	entries, _ := os.ReadDir(folder + ".") // a folder can be writable and not readable
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = os.Remove(folder + entry.Name()) // it only takes room
		}
	}
	draft, err := os.OpenFile(folder+prefix+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot create %s: %w", path, errors.Unwrap(err))
	}
	return &newFile{path: path, draft: draft}, nil
}

func (f *newFile) Write(data []byte) (int, error) {
	n, err := f.draft.Write(data)
	f.written += int64(n)
	return n, err
}

// show gives the file its name, unless another has taken that.
func (f *newFile) show() error {
	if f.shown {
		return nil
	}
	if err := os.Link(f.draft.Name(), f.path); err == nil {
		_ = os.Remove(f.draft.Name()) // or the next run does
	} else if _, err := os.Lstat(f.path); err == nil {
		return fmt.Errorf("%s was created meanwhile, and is left as it is; name a new file", f.path)
	} else if err := os.Rename(f.draft.Name(), f.path); err != nil { // not every file system has links
		return err
	}
	f.shown = true
	return syncFolder(f.path)
}

func syncFolder(path string) error {
	name, _ := filepath.Split(path)
	folder, err := os.Open(name + ".")
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (f *newFile) close() (err error) {
	switch {
	case !f.shown:
		_ = os.Remove(f.draft.Name()) // or the next run does
	case !f.delivered:
		err = os.Remove(f.path)
	case f.written > f.kept:
		err = f.draft.Truncate(f.kept)
	}
	return errors.Join(err, f.draft.Close())
}
