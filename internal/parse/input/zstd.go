package input

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/zstd"

	"arrowfeed/internal/parse/allowance"
)

const (
	maxZstdWindow = 128 << 20
	// zstdBytes is what a decoder takes beside its window.
	zstdBytes = 768 << 10
)

// zstdReader asks for each frame's window before the decoder allocates it, and frees it at the end.
type zstdReader struct {
	decoder *zstd.Decoder
	frames  zstdFrames
	err     error
}

// NewZstd decompresses src.
func NewZstd(src io.Reader, memory *allowance.Account) io.ReadCloser {
	z := &zstdReader{frames: zstdFrames{src: bufio.NewReader(src), window: memory.Gauge(allowance.Window)}}
	z.decoder, z.err = zstd.NewReader(&z.frames,
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderLowmem(false))
	return z
}

func (z *zstdReader) Read(p []byte) (n int, _ error) {
	if z.err != nil {
		return 0, z.err
	}
	n, z.err = z.decoder.Read(p)
	if z.err != nil {
		z.free()
	}
	return n, z.err
}

func (z *zstdReader) Close() error {
	z.err = io.ErrClosedPipe
	z.free()
	return nil
}

func (z *zstdReader) free() {
	z.decoder = nil
	z.frames.window.Clear()
}

// zstdFrames passes compressed bytes on as they are, and follows their frames and blocks (RFC 8878, 3.1).
// What it cannot follow, the decoder refuses.
type zstdFrames struct {
	src    *bufio.Reader
	window allowance.Gauge
	// left is how far off the next header is.
	left              int64
	inFrame, checksum bool
}

func (f *zstdFrames) Read(p []byte) (int, error) {
	if f.left == 0 {
		head, err := f.src.Peek(zstd.HeaderMaxSize + 4)
		if len(head) == 0 || err != nil && err != io.EOF {
			return 0, err
		}
		if f.inFrame {
			f.left = f.startBlock(head)
		} else {
			f.left = f.startFrame(head)
		}
	}
	n, err := f.src.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	return n, err
}

func (f *zstdFrames) startFrame(head []byte) (length int64) {
	var header zstd.Header
	if header.Decode(head) != nil && header.HeaderSize == 0 {
		return int64(len(head))
	}
	if header.Skippable {
		return int64(header.HeaderSize) + int64(header.SkippableSize)
	}
	const largestContent = 64 << 30 // that the decoder takes for a window
	if header.SingleSegment && header.FrameContentSize <= largestContent {
		f.window.Reach(zstdBytes + int(header.FrameContentSize))
	} else if header.WindowSize <= maxZstdWindow {
		f.window.Reach(zstdBytes + int(header.WindowSize))
	}
	f.inFrame, f.checksum = true, header.HasCheckSum
	return int64(header.HeaderSize)
}

func (f *zstdFrames) startBlock(head []byte) (length int64) {
	const headerBytes, checksumBytes, repeatedByte = 3, 4, 1
	if len(head) < headerBytes {
		return int64(len(head))
	}
	header := int64(head[0]) | int64(head[1])<<8 | int64(head[2])<<16
	last, kind, length := header&1 == 1, header>>1&3, header>>3
	if kind == repeatedByte {
		length = 1
	}
	if last && f.checksum {
		length += checksumBytes
	}
	f.inFrame = !last
	return headerBytes + length
}
