package dev

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"
)

// bucket is the name that the folder is served under.
const bucket = "dev"

// folder is a directory as a read-only S3 bucket.
type folder struct {
	files     fs.FS
	seen      map[string]string // ETags by key, at the last look
	announced map[string]string
}

func newFolder(files fs.FS) *folder {
	return &folder{files: files, seen: map[string]string{}, announced: map[string]string{}}
}

func etagOf(info fs.FileInfo) string {
	return fmt.Sprintf("%x-%x", info.Size(), uint64(info.ModTime().UnixNano()))
}

func isHidden(key string) bool { return strings.Contains("/"+key, "/.") }

// ServeHTTP answers GET and HEAD with the ranges and preconditions that the worker relies on.
func (f *folder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key, inBucket := strings.CutPrefix(r.URL.Path, "/"+bucket+"/")
	if !inBucket || isHidden(key) {
		http.NotFound(w, r)
		return
	}
	info, err := fs.Stat(f.files, key)
	if err != nil || !info.Mode().IsRegular() {
		http.NotFound(w, r)
		return
	}
	file, err := f.files.Open(key)
	if err != nil {
		http.Error(w, "cannot open the file", http.StatusForbidden)
		return
	}
	defer func() { _ = file.Close() }() // it was only read
	w.Header().Set("ETag", `"`+etagOf(info)+`"`)
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, key, time.Time{}, file.(io.ReadSeeker))
}

// arrivals returns the files that are new or changed, once they have stayed
// the same between two looks, and whether any are still being written.
func (f *folder) arrivals() (keys []string, unsettled bool, err error) {
	err = fs.WalkDir(f.files, ".", func(key string, entry fs.DirEntry, err error) error {
		switch {
		case key == ".":
			return err
		case isHidden(key) && entry.IsDir():
			return fs.SkipDir
		case isHidden(key):
			return nil
		case err != nil && entry.IsDir():
			return err
		}
		// Stat follows links. A file that it cannot find has just been removed.
		info, err := fs.Stat(f.files, key)
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		etag := etagOf(info)
		if etag != f.seen[key] {
			f.seen[key] = etag
			unsettled = true
		} else if etag != f.announced[key] {
			f.announced[key] = etag
			keys = append(keys, key)
		}
		return nil
	})
	return keys, unsettled, err
}
