package parquet

import (
	"bytes"
	"encoding/binary"
	"io"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/input"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// largestPage bounds a page, which is decoded whole.
const largestPage = 256 << 20

func pageTooLarge() error {
	return unsupported("a page of more than 256 MiB", "write it with smaller pages or row groups")
}

func undecodable() error { return damaged("a page does not decompress to its size") }

// codecs decompress the pages of one file.
type codecs struct {
	zstd   *zstd.Decoder
	memory *allowance.Account
}

func (c *codecs) close() {
	if c.zstd != nil {
		c.zstd.Close()
	}
}

// prove fails unless compressed bytes can give a size, so that no header alone has much memory allocated.
func (c *codecs) prove(codec format.CompressionCodec, src []byte, size int) error {
	const harmless, snappyRatio, lz4Ratio = 2 << 20, 32, 255
	if size <= max(harmless, snappyRatio*len(src)) {
		return nil
	}
	if (codec == format.Lz4 || codec == format.Lz4Raw) && size/lz4Ratio <= len(src) {
		return nil
	}
	stream, err := c.stream(codec, src)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }() // it has nothing more to tell
	if _, err := io.CopyN(io.Discard, stream, int64(size)); err != nil {
		return undecodable()
	}
	return nil
}

func (c *codecs) stream(codec format.CompressionCodec, src []byte) (io.ReadCloser, error) {
	switch codec {
	case format.Brotli:
		return io.NopCloser(brotli.NewReader(bytes.NewReader(src))), nil
	case format.Gzip:
		if stream, err := gzip.NewReader(bytes.NewReader(src)); err == nil {
			return stream, nil
		}
	case format.Zstd:
		return input.NewZstd(bytes.NewReader(src), c.memory), nil
	}
	return nil, undecodable()
}

// prepare refuses a codec that is not read.
func (c *codecs) prepare(codec format.CompressionCodec) (err error) {
	const largestWindow = 128 << 20
	if codec == format.LZO || codec < 0 || codec > format.Lz4Raw {
		return unsupported("pages in LZO or an unknown compression", "write it with snappy or zstd")
	}
	if codec == format.Zstd && c.zstd == nil {
		c.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(largestWindow))
	}
	return err
}

// decode fills dst exactly.
func (c *codecs) decode(codec format.CompressionCodec, dst, src []byte) error {
	if len(dst) > 0 && !c.fills(codec, dst, src) {
		return undecodable()
	}
	return nil
}

func (c *codecs) fills(codec format.CompressionCodec, dst, src []byte) bool {
	switch codec {
	case format.Uncompressed:
		return copy(dst, src) == len(src) && len(src) == len(dst)
	case format.Snappy:
		if size, err := s2.DecodedLen(src); err != nil || size != len(dst) {
			return false
		}
		_, err := s2.Decode(dst, src)
		return err == nil
	case format.Zstd:
		out, err := c.zstd.DecodeAll(src, dst[:0])
		if err != nil || len(out) != len(dst) {
			return false
		}
		copy(dst, out) // which is free unless the decoder has moved
		return true
	case format.Lz4:
		return fillsFromHadoop(dst, src) || fillsFromLZ4(dst, src)
	case format.Lz4Raw:
		return fillsFromLZ4(dst, src)
	}
	stream, err := c.stream(codec, src)
	if err != nil {
		return false
	}
	if _, err := io.ReadFull(stream, dst); err != nil {
		return false
	}
	_, err = io.CopyN(io.Discard, stream, 1)
	return err == io.EOF
}

func fillsFromLZ4(dst, src []byte) bool {
	size, err := lz4.UncompressBlock(src, dst)
	return err == nil && size == len(dst)
}

// fillsFromHadoop reads blocks that each follow their two sizes.
func fillsFromHadoop(dst, src []byte) bool {
	for len(src) >= 8 {
		size, packed := int(binary.BigEndian.Uint32(src)), int(binary.BigEndian.Uint32(src[4:]))
		src = src[8:]
		if size > len(dst) || packed > len(src) || !fillsFromLZ4(dst[:size], src[:packed]) {
			return false
		}
		dst, src = dst[size:], src[packed:]
	}
	return len(dst) == 0
}
