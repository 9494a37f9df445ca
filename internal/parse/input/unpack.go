// Package input turns a file's bytes into valid UTF-8, a window at a time.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/report"
)

// Small, because large reads go past the buffer.
const sniffBytes = 512

// sourceError marks an error of the reader under a decompressor, which says nothing about the file.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

type countingReader struct {
	src   io.Reader
	count int64
	err   error
}

func (r *countingReader) Read(p []byte) (n int, err error) {
	if r.err != nil {
		return 0, r.err
	}
	n, r.err = r.src.Read(p)
	r.count += int64(n)
	if r.err != nil && r.err != io.EOF {
		r.err = sourceError{r.err}
	}
	return n, r.err
}

// Unpacked is a file's content, decompressed as often as it was gzip or zstd.
type Unpacked struct {
	*bufio.Reader
	// Compression lists those, outermost first and apart by commas; "" for none.
	Compression string
	// Layers counts them, and those around the file.
	Layers int
	stop   func()
}

// Close stops any reading ahead.
func (u *Unpacked) Close() { u.stop() }

// Unpack recognises compression by content. With ahead, a goroutine decompresses while the caller parses.
func Unpack(src io.Reader, layers int, budget *Budget, memory *allowance.Account, ahead bool) (*Unpacked, error) {
	counted := &countingReader{src: src}
	u := &Unpacked{Reader: bufio.NewReaderSize(counted, sniffBytes), Layers: layers, stop: func() {}}
	for {
		d, err := decompress(u.Reader, counted, budget, memory)
		if err != nil {
			return nil, err
		}
		if d == nil {
			break
		}
		if u.Layers, err = Deeper(u.Layers); err != nil {
			return nil, err
		}
		counted = &countingReader{src: d}
		u.Reader = bufio.NewReaderSize(counted, sniffBytes)
		u.Compression = strings.TrimPrefix(u.Compression+", "+d.format, ", ")
	}
	if ahead && u.Compression != "" {
		memory.Take(allowance.Text, aheadChunks*aheadChunkBytes)
		var content io.Reader
		content, u.stop = readAhead(u.Reader)
		u.Reader = bufio.NewReaderSize(content, sniffBytes)
	}
	return u, nil
}

// decompress returns nil if src, which buffers in, is not compressed.
func decompress(src *bufio.Reader, in *countingReader, budget *Budget, memory *allowance.Account) (*decompressor, error) {
	magic, err := src.Peek(4)
	if err != nil && err != io.EOF {
		return nil, err
	}
	d := &decompressor{in: in, budget: budget}
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		d.format = "gzip"
		d.src, err = newGzip(src)
	case isZstd(magic):
		d.format = "zstd"
		d.src = NewZstd(src, memory)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, d.blame(err)
	}
	return d, nil
}

// isZstd knows a frame of data, and a skippable frame, by their first four bytes.
func isZstd(magic []byte) bool {
	skippable := len(magic) == 4 && magic[0]&0xf0 == 0x50 && string(magic[1:]) == "\x2a\x4d\x18"
	return skippable || string(magic) == "\x28\xb5\x2f\xfd"
}

type decompressor struct {
	src    io.Reader
	format string
	in     *countingReader
	budget *Budget
	err    error
}

func (d *decompressor) Read(p []byte) (n int, err error) {
	if d.err != nil {
		return 0, d.err
	}
	n, d.err = d.src.Read(p)
	if err := d.budget.Spend(d.format+" data", int64(n)); err != nil {
		d.err = err
	} else if d.err != nil && d.err != io.EOF {
		d.err = d.blame(d.err)
	}
	return n, d.err
}

func (d *decompressor) blame(err error) error {
	switch {
	case d.in.err != nil && d.in.err != io.EOF:
		return d.in.err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return &report.Error{
			Cause: fmt.Sprintf("the %s data is truncated after %d bytes", d.format, d.in.count),
			Cure:  "upload the whole file again",
		}
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return &report.Error{
			Cause: "the zstd data needs a window of more than 128 MiB",
			Cure:  "compress it with --long=27 or less",
		}
	}
	return &report.Error{
		Cause: fmt.Sprintf("the %s data is corrupt (%v)", d.format, err),
		Cure:  "compress and upload the file again",
	}
}
