package parquet

import (
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/format"
)

// spares are memory for content that is not in a slot of its own. Each has one use at a time.
type spares struct {
	fetched, stored, page, dictionary, plain []byte
	entries                                  values
}

// chunk reads the pages of one column in one row group, as they are stored.
type chunk struct {
	reader  *Reader
	source  io.ReaderAt
	codec   format.CompressionCodec
	at, end int64
	// window has the file's bytes from windowAt on.
	window   slot
	windowAt int64
}

func (c *chunk) start(meta *chunkMeta) error {
	const small = 1 << 20
	c.at = meta.DataAt
	if meta.DictionaryAt > 0 && (meta.DictionaryAt < c.at || c.at == 0) {
		c.at = meta.DictionaryAt
	}
	if c.at < int64(len(magic)) || meta.Size < 0 || meta.Size > c.reader.file.Size()-c.at {
		return damaged("its pages lie outside the file")
	}
	c.end = c.at + meta.Size
	c.codec = meta.Codec
	c.windowAt = c.at
	c.window.size = 0
	c.source = c.reader.file
	if meta.Size <= small {
		c.source = c.reader.nearby
	}
	return c.reader.codecs.prepare(c.codec)
}

// peek returns the chunk's next bytes, of which it must have so many.
func (c *chunk) peek(count int) ([]byte, error) {
	if c.at+int64(count) > c.windowAt+int64(c.window.size) {
		if err := c.fetch(count); err != nil {
			return nil, err
		}
	}
	from := int(c.at - c.windowAt)
	return c.reader.fetched.get(&c.window, from, from+count, &c.reader.spares.stored)
}

// fetch moves the window to the next bytes. It keeps those that it has, and reads well past the count.
func (c *chunk) fetch(count int) error {
	const least, most = 2 << 20, 4 << 20
	r := c.reader
	kept, err := r.fetched.get(&c.window, int(c.at-c.windowAt), c.window.size, &r.spares.stored)
	if err != nil {
		return err
	}
	size := max(count+headerBytes, least, min(most, fetchedBytes*3/4/len(r.leaves)))
	window := r.fetched.buffer(&c.window, int(min(int64(size), c.end-c.at)), &r.spares.fetched)
	copy(window, kept)
	c.windowAt = c.at
	if err := readAt(c.source, window[len(kept):], c.at+int64(len(kept))); err != nil {
		return err
	}
	return r.fetched.keep(&c.window, window)
}

// headerBytes is enough for a page's header, unless its statistics have long values.
const headerBytes = 1 << 10

func (c *chunk) header() (header format.PageHeader, err error) {
	const longest = 16 << 20
	left := int(min(c.end-c.at, longest))
	if left == 0 {
		return header, damaged("it has fewer values than the footer counts")
	}
	for count := headerBytes; ; count *= 4 {
		encoded, err := c.peek(min(count, left))
		if err != nil {
			return header, err
		}
		size, err := decodeThrift(encoded, &header)
		if err == nil {
			c.at += int64(size)
			return header, nil
		}
		if size > 0 || count >= left {
			return header, damaged("the header of a page cannot be read")
		}
	}
}

// next returns a page, once its checksum is found right.
func (c *chunk) next() (header format.PageHeader, stored []byte, err error) {
	if header, err = c.header(); err != nil {
		return header, nil, err
	}
	size := int(header.CompressedPageSize)
	if size < 0 || header.UncompressedPageSize < 0 || int64(size) > c.end-c.at {
		return header, nil, damaged("a page has an impossible size")
	}
	if max(size, int(header.UncompressedPageSize)) > largestPage {
		return header, nil, pageTooLarge()
	}
	if stored, err = c.peek(size); err != nil {
		return header, nil, err
	}
	c.at += int64(size)
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return header, nil, damaged("a page does not match its checksum")
	}
	return header, stored, nil
}

// expand decompresses stored bytes into a slot.
func (r *Reader) expand(codec format.CompressionCodec, stored []byte, size int, into *slot, spare *[]byte) ([]byte, error) {
	if err := r.codecs.prove(codec, stored, size); err != nil {
		return nil, err
	}
	if err := r.spend(size); err != nil {
		return nil, err
	}
	content := r.pages.buffer(into, size, spare)
	if err := r.codecs.decode(codec, content, stored); err != nil {
		return nil, err
	}
	return content, r.pages.keep(into, content)
}

func (r *Reader) spend(bytes int) error { return r.options.Budget.Spend("Parquet file", int64(bytes)) }
