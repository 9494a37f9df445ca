package input

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/settings"
)

var byteOrderMarks = []struct {
	mark, name string
	encoding   encoding.Encoding
}{
	{"\xef\xbb\xbf", "utf-8", unicode.UTF8},
	{"\xff\xfe\x00\x00", "utf-32le", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", "utf-32be", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", "utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", "utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// Decode reads text in an encoding, or in the one that its byte-order mark names.
func Decode(src *bufio.Reader, label string, memory *allowance.Account) (*Stream, error) {
	label = cmp.Or(label, "utf-8")
	from, err := settings.LookupEncoding(label)
	if err != nil {
		return nil, err
	}
	shortenFirstRun(src)
	head, err := src.Peek(2 * longestKept)
	if err != nil && err != io.EOF {
		return nil, err
	}
	run := leadingNULs(head)
	if run <= len(ShortestRun) { // as many start the mark of UTF-32
		run = 0
	}
	var runs nulRuns
	for _, bom := range byteOrderMarks {
		if bytes.HasPrefix(head[run:], []byte(bom.mark)) {
			from, label = bom.encoding, bom.name
			_, _ = src.Discard(run + len(bom.mark)) // they are in the buffer
			if run > 0 {
				runs.dropped.Add(1)
			}
			break
		}
	}
	stream := NewStream(decoded(src, from), label, memory)
	stream.runs = runs
	return stream, nil
}

func decoded(src io.Reader, from encoding.Encoding) io.Reader {
	if from == unicode.UTF8 {
		return src
	}
	if table, ok := from.(*charmap.Charmap); ok {
		return transform.NewReader(src, singleByte{table: table})
	}
	genuine, _ := from.NewEncoder().Bytes(replacement)
	return transform.NewReader(src, strict{from.NewDecoder(), genuine})
}

var replacement = []byte("\ufffd")

// strict undoes a decoder's habit of replacing what it cannot read: it leaves
// invalid UTF-8 there instead, which Stream reports with its line.
type strict struct {
	transform.Transformer
	genuine []byte // the replacement character in the source's encoding, if it has one
}

func (s strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	at := bytes.Index(dst[:written], replacement)
	if at < 0 {
		return written, read, err
	}
	genuine := 0
	for i, size := 0, len(s.genuine); size > 0 && i+size <= read; i += size {
		if bytes.Equal(src[i:i+size], s.genuine) {
			genuine++
		}
	}
	if bytes.Count(dst[:written], replacement) > genuine {
		dst[at] = 0xff
	}
	return written, read, err
}

// singleByte reads a code page as Windows and the web do, where its unassigned
// bytes from 0x80 to 0x9f are those control characters. The stock decoder loses them.
type singleByte struct {
	transform.NopResetter
	table *charmap.Charmap
}

func (s singleByte) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		switch r := s.table.DecodeByte(src[read]); {
		case r != utf8.RuneError:
			written += utf8.EncodeRune(dst[written:], r)
		case src[read] < 0xa0:
			written += utf8.EncodeRune(dst[written:], rune(src[read]))
		default:
			dst[written] = 0xff
			written++
		}
	}
	return written, read, nil
}
