package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go/format"
)

// values are those of a column that are not null, by their physical type.
type values struct {
	// words has truths, integers and the bits of floats.
	words []int64
	// The rest are text, where value i lies from offsets[i] to offsets[i+1].
	offsets []int32
	text    []byte
}

func (v *values) len() int { return len(v.words) + len(v.offsets) - 1 }

func (v *values) bytes() int { return 8*len(v.words) + 4*len(v.offsets) + len(v.text) }

func (v *values) at(i int) []byte { return v.text[v.offsets[i]:v.offsets[i+1]] }

func (v *values) reset() {
	v.words = v.words[:0]
	v.text = v.text[:0]
	v.offsets = append(v.offsets[:0], 0)
}

// drop removes the first values.
func (v *values) drop(count int) {
	switch {
	case count == v.len():
		v.reset()
	case len(v.words) > 0:
		v.words = dropFirst(v.words, count)
	case count > 0:
		start := v.offsets[count]
		v.text = dropFirst(v.text, int(start))
		v.offsets = dropFirst(v.offsets, count)
		for i := range v.offsets {
			v.offsets[i] -= start
		}
	}
}

func dropFirst[T any](s []T, count int) []T { return s[:copy(s, s[min(count, len(s)):])] }

// extend lengthens a slice, and returns the new part, which is not cleared.
func extend[T any](s *[]T, by int) []T {
	length := len(*s)
	*s = slices.Grow(*s, by)[:length+by]
	return (*s)[length:]
}

func isWord(physical format.Type) bool {
	return physical != format.Int96 && physical != format.ByteArray && physical != format.FixedLenByteArray
}

// appendPlain decodes so many values, and returns how many bytes they took. A width of 0 is for values that follow their length.
func (v *values) appendPlain(src []byte, count int, physical format.Type, width int) (size int, err error) {
	if width == 0 {
		return v.appendPrefixed(src, count)
	}
	if count > len(src)/width {
		return 0, tooFew()
	}
	src = src[:count*width]
	switch {
	case !isWord(physical):
		end := len(v.text)
		v.text = append(v.text, src...)
		for i, ends := 0, extend(&v.offsets, count); i < count; i++ {
			ends[i] = int32(end + (i+1)*width)
		}
	case width == 8:
		copy(arrow.GetBytes(extend(&v.words, count)), src)
	default:
		words := extend(&v.words, count)
		for i := range words {
			words[i] = int64(int32(binary.LittleEndian.Uint32(src[4*i : 4*i+4])))
		}
	}
	return len(src), nil
}

func (v *values) appendPrefixed(src []byte, count int) (size int, err error) {
	if count > len(src)/4 {
		return 0, tooFew()
	}
	ends := extend(&v.offsets, count)
	text := v.text
	for i := range ends {
		start := size + 4
		if start > len(src) {
			return 0, tooFew()
		}
		size = start + int(binary.LittleEndian.Uint32(src[size:start]))
		if size > len(src) {
			return 0, tooFew()
		}
		text = appendPadded(text, src[start:size])
		ends[i] = int32(len(text))
	}
	v.text = text
	return size, nil
}

// appendPadded appends bytes that have padding. Short ones take one move.
func appendPadded(dst, src []byte) []byte {
	const short = 16
	end := len(dst)
	if len(src) > short || cap(dst)-end < short {
		return append(dst, src...)
	}
	*(*[short]byte)(dst[end : end+short]) = [short]byte(src[:short])
	return dst[:end+len(src)]
}
