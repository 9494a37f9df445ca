package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/format"
)

func malformed() error { return damaged("the values of a page cannot be decoded") }

// asPlain rewrites the values of one of the rarer encodings, of which there are at most so many.
func (l *leaf) asPlain(dst, src []byte, encoding format.Encoding, most int) ([]byte, error) {
	isInteger := l.physical == format.Int32 || l.physical == format.Int64
	isBytes := l.physical == format.ByteArray || l.physical == format.FixedLenByteArray
	w := &walker{rest: src}
	most = min(most, largestPage/8)
	switch {
	case len(src) == 0:
		return dst, nil
	case encoding == format.ByteStreamSplit && l.width > 0 && len(src)%l.width == 0:
		return joinStreams(dst, src, l.width), nil
	case encoding == format.DeltaBinaryPacked && isInteger:
		for _, v := range w.deltas(most) {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(v))[:len(dst)+l.width]
		}
	case encoding == format.DeltaLengthByteArray && isBytes:
		return l.joinAffixes(dst, w, nil, w.deltas(most))
	case encoding == format.DeltaByteArray && isBytes:
		prefixes := w.deltas(most)
		return l.joinAffixes(dst, w, prefixes, w.deltas(most))
	default:
		return nil, damaged("a page has an encoding that is unknown, or not for its type")
	}
	if w.failed {
		return nil, malformed()
	}
	return dst, nil
}

func joinStreams(dst, src []byte, width int) []byte {
	dst = sized(dst, len(src))
	count := len(src) / width
	for stream := range width {
		for i, b := range src[stream*count:][:count] {
			dst[i*width+stream] = b
		}
	}
	return dst
}

// joinAffixes makes each value of a prefix of the one before, and the next bytes.
func (l *leaf) joinAffixes(dst []byte, w *walker, prefixes, suffixes []int64) ([]byte, error) {
	if prefixes == nil {
		prefixes = make([]int64, len(suffixes))
	}
	if w.failed || len(prefixes) != len(suffixes) {
		return nil, malformed()
	}
	var last []byte
	for i := range suffixes {
		prefix, suffix := int(uint32(prefixes[i])), w.bytes(uint64(uint32(suffixes[i])))
		size := prefix + len(suffix)
		if w.failed || prefix > len(last) || l.width > 0 && size != l.width {
			return nil, malformed()
		}
		if len(dst)+size > largestPage {
			return nil, pageTooLarge()
		}
		l.reader.rewritten.Reach(2 * (len(dst) + size))
		if l.width == 0 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(size))
		}
		dst = append(append(dst, last[:prefix]...), suffix...)
		last = dst[len(dst)-size:]
	}
	return dst, nil
}

// deltas reads up to so many integers that are packed as differences. The bytes must have padding.
func (w *walker) deltas(most int) []int64 {
	const largestBlock = 1 << 16
	block, parts, count := w.unsigned(), w.unsigned(), w.unsigned()
	last := w.signed()
	if w.failed || count > uint64(most) || block > largestBlock || parts == 0 || parts > block || block/parts%8 != 0 {
		w.failed = true
		return nil
	}
	values := []int64{last}[:min(count, 1)]
	for len(values) < int(count) && !w.failed {
		least := w.signed()
		for _, width := range w.bytes(parts) {
			size := min(int(block/parts), int(count)-len(values))
			if size == 0 {
				break
			}
			if width > 64 || size*int(width) > 8*len(w.rest) {
				w.failed = true
				return nil
			}
			values = slices.Grow(values, size)[:len(values)+size]
			part := values[len(values)-size:]
			clear(part)
			if width > 0 {
				bitpack.Unpack(part, padded(w.rest), uint(width))
			}
			w.bytes(min(block/parts*uint64(width)/8, uint64(len(w.rest))))
			for i := range part {
				last += least + part[i]
				part[i] = last
			}
		}
	}
	return values
}
