// Package input turns a file's bytes into valid UTF-8, a window at a time.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"arrowfeed/internal/parse/report"
)

const (
	// FreeExpansion is how much any compressed file may give before the limit on its ratio applies.
	FreeExpansion = 256 << 20
	maxZstdWindow = 128 << 20
	// Small, because large reads go past the buffer.
	sniffBytes = 512
)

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

// Unpacked is a file's content, decompressed if it was gzip or zstd.
type Unpacked struct {
	*bufio.Reader
	Compression string // "" for none
	stop        func()
}

// Close stops any reading ahead.
func (u *Unpacked) Close() { u.stop() }

// Unpack recognises compression by content. With ahead, a goroutine decompresses while the caller parses.
func Unpack(src io.Reader, maxExpansion int, ahead bool) (*Unpacked, error) {
	counted := &countingReader{src: src}
	u := &Unpacked{Reader: bufio.NewReaderSize(counted, sniffBytes), stop: func() {}}
	magic, err := u.Peek(4)
	if err != nil && err != io.EOF {
		return nil, err
	}
	d := &decompressor{in: counted, maxExpansion: int64(maxExpansion)}
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		d.format = "gzip"
		d.src, err = gzip.NewReader(bufio.NewReaderSize(u.Reader, 64<<10))
	case isZstd(magic):
		d.format = "zstd"
		d.src, err = zstd.NewReader(u.Reader,
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderLowmem(false))
	default:
		return u, nil
	}
	if err != nil {
		return nil, d.blame(err)
	}
	var content io.Reader = d
	if ahead {
		content, u.stop = readAhead(d)
	}
	u.Reader = bufio.NewReaderSize(content, sniffBytes)
	u.Compression = d.format
	return u, nil
}

// isZstd knows a frame of data, and a skippable frame, by their first four bytes.
func isZstd(magic []byte) bool {
	skippable := len(magic) == 4 && magic[0]&0xf0 == 0x50 && string(magic[1:]) == "\x2a\x4d\x18"
	return skippable || string(magic) == "\x28\xb5\x2f\xfd"
}

type decompressor struct {
	src          io.Reader
	format       string
	in           *countingReader
	out          int64
	maxExpansion int64
	err          error
}

func (d *decompressor) Read(p []byte) (n int, err error) {
	if d.err != nil {
		return 0, d.err
	}
	n, d.err = d.src.Read(p)
	d.out += int64(n)
	if d.out > FreeExpansion && d.out/d.maxExpansion > d.in.count {
		d.err = &report.Error{
			Cause: fmt.Sprintf("the %s data expands more than %d times, to %d bytes so far", d.format, d.maxExpansion, d.out),
			Cure:  "raise `max_expansion` if the file is genuine",
		}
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
