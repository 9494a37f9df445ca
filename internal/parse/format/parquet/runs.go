package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"
)

// runs reads small integers that are in turn repeated and packed into bits. It holds no bytes, so that they may move.
type runs struct {
	width int
	next  int // where the next run starts
	// A run has so many values left. They are all value, or packed from a bit on.
	left   int
	packed bool
	value  uint32
	bit    int
}

func tooFew() error { return damaged("a page has fewer values than its header counts") }

// advance reports whether there is a run with values left.
func (r *runs) advance(data []byte) bool {
	for r.left == 0 {
		header, size := binary.Uvarint(data[r.next:])
		if size <= 0 || header > math.MaxUint32 {
			return false
		}
		r.next += size
		r.left = int(header >> 1)
		r.packed = header&1 == 1 && r.width > 0
		if header&1 == 1 {
			r.left *= 8
		}
		if r.packed {
			r.bit = 8 * r.next
			// The last run may stop where its values do.
			r.left = min(r.left, 8*(len(data)-r.next)/r.width)
			r.next += (r.left*r.width + 7) / 8
			continue
		}
		bytes := (r.width + 7) / 8
		if bytes > len(data)-r.next {
			return false
		}
		r.value = bitsAt(data, 8*r.next, 8*bytes)
		r.next += bytes
	}
	return true
}

// bitsAt reads up to 32 bits of data that has padding.
func bitsAt(data []byte, bit, width int) uint32 {
	return uint32(binary.LittleEndian.Uint64(data[bit>>3:bit>>3+8]) >> (bit & 7) & (1<<width - 1))
}

func (r *runs) unpackOne(data []byte) uint32 {
	r.bit += r.width
	return bitsAt(data, r.bit-r.width, r.width)
}

func (r *runs) readIndexes(dst []int32, data []byte) error {
	for len(dst) > 0 {
		if !r.advance(data) {
			return tooFew()
		}
		run := dst[:min(len(dst), r.left)]
		dst = dst[len(run):]
		r.left -= len(run)
		if !r.packed {
			fill(run, int32(r.value))
			continue
		}
		for ; len(run) > 0 && r.bit&7 != 0; run = run[1:] {
			run[0] = int32(r.unpackOne(data))
		}
		if len(run) > 0 {
			bitpack.Unpack(run, padded(data[r.bit>>3:]), uint(r.width))
			r.bit += len(run) * r.width
		}
	}
	return nil
}

// readLevels fails for a level above the highest.
func (r *runs) readLevels(dst, data []byte, highest byte) error {
	for len(dst) > 0 {
		if !r.advance(data) {
			return tooFew()
		}
		run := dst[:min(len(dst), r.left)]
		dst = dst[len(run):]
		r.left -= len(run)
		level := r.value
		if r.packed {
			level = r.unpackLevels(run, data)
		} else {
			fill(run, byte(level))
		}
		if level > uint32(highest) {
			return damaged("a page has a level that its column cannot have")
		}
	}
	return nil
}

// unpackLevels returns the highest of those that have more than one bit.
func (r *runs) unpackLevels(dst, data []byte) (highest uint32) {
	const everyByte = 0x0101010101010101
	for len(dst) > 0 {
		if r.width == 1 && r.bit&7 == 0 && len(dst) >= 8 {
			ownBits := uint64(data[r.bit>>3]) * everyByte & 0x8040201008040201
			binary.LittleEndian.PutUint64(dst, (ownBits+0x7f*everyByte)>>7&everyByte)
			r.bit += 8
			dst = dst[8:]
			continue
		}
		level := r.unpackOne(data)
		highest = max(highest, level)
		dst[0] = byte(level)
		dst = dst[1:]
	}
	return highest
}

func fill[T byte | int32](dst []T, value T) {
	const short = 16
	for i := range dst[:min(len(dst), short)] {
		dst[i] = value
	}
	for done := short; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// padded takes in the padding after some data, since the library's plain Go reads whole words within its length.
func padded(data []byte) []byte { return data[:cap(data)] }
