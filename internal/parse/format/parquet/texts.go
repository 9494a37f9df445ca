package parquet

import (
	"encoding/hex"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
)

func texts(s *slots) [][]byte {
	if s.isUTF8() {
		return [][]byte{arrow.GetBytes(s.offsets), s.text}
	}
	return s.rewrite(func(dst []byte, i int) []byte {
		if utf8.Valid(s.at(i)) {
			return append(dst, s.at(i)...)
		}
		s.reject(i, hex.EncodeToString(s.at(i)), "is not UTF-8, and is kept in hexadecimal")
		return dst
	})
}

func (s *slots) isUTF8() bool {
	text := s.text
	for _, start := range s.offsets {
		if int(start) < len(text) && !utf8.RuneStart(text[start]) {
			return false
		}
	}
	return utf8.Valid(text)
}

func noText(s *slots) [][]byte { return s.rewrite(nil) }

// written makes text of values that are bytes.
func written(write func(dst, stored []byte) []byte) func(*slots) [][]byte {
	return func(s *slots) [][]byte {
		return s.rewrite(func(dst []byte, i int) []byte { return write(dst, s.at(i)) })
	}
}

// rewrite makes text of each slot that is not null.
func (s *slots) rewrite(write func(dst []byte, i int) []byte) [][]byte {
	out := &s.converted
	out.reset()
	for i, valid := range s.valid {
		if valid == 1 {
			out.text = write(out.text, i)
		}
		out.offsets = append(out.offsets, int32(len(out.text)))
	}
	return [][]byte{arrow.GetBytes(out.offsets), out.text}
}

func appendUUID(dst, stored []byte) []byte {
	for _, size := range [...]int{4, 2, 2, 2} {
		dst = append(hex.AppendEncode(dst, stored[:size]), '-')
		stored = stored[size:]
	}
	return hex.AppendEncode(dst, stored)
}
