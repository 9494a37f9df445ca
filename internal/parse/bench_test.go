package parse

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkFiles is for profiling. FILES is a glob, and SET has parser settings, one to a line.
func BenchmarkFiles(b *testing.B) {
	paths, err := filepath.Glob(os.Getenv("FILES"))
	if err != nil || paths == nil {
		b.Skip("set FILES to a glob of inputs, such as those that bench/shapes writes")
	}
	options := optionsFor(b, strings.FieldsFunc(os.Getenv("SET"), func(r rune) bool { return r == '\n' })...)
	options.Origins = false
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			file, err := os.ReadFile(path)
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				r, err := Open(bytes.NewReader(file), options)
				for err == nil {
					_, err = r.Next()
				}
				if err != io.EOF || r.Close() != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
