package parse

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
)

// exploding stands for a bug in whatever reads past a place in a file.
type exploding struct{}

func (exploding) Read([]byte) (int, error) { panic("boom") }

func TestAPanicWhileReadingAheadReachesTheCaller(t *testing.T) {
	text := []byte("a,b\n" + strings.Repeat("12345,some text\n", 200_000))
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression) // the level is valid
	if _, err := packer.Write(text); err != nil {
		t.Fatal(err)
	}
	tests := []struct {
		name string
		head []byte
	}{
		{"in the reader of blocks", text},
		{"in the decompressor, during the sample", packed.Bytes()[:100_000]},
		{"in the decompressor, under the reader of blocks", packed.Bytes()},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			// The bubble fails if a goroutine is left behind.
			synctest.Test(t, func(t *testing.T) {
				defer func() {
					raised, ok := recover().(error)
					if !ok || fmt.Sprint(raised) != "boom" || !strings.Contains(raised.Error(), "exploding.Read") {
						t.Errorf("got %v, want the panic with the stack on which it began", raised)
					}
				}()
				options := optionsFor(t)
				options.Threads = 2
				load(t, io.MultiReader(bytes.NewReader(tt.head), exploding{}), options, nil)
			})
		})
	}
}
