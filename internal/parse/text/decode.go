package text

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"arrowfeed/internal/parse/report"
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
func Decode(src *bufio.Reader, label string) (*Stream, error) {
	label = cmp.Or(label, "utf-8")
	from, err := settings.LookupEncoding(label)
	if err != nil {
		return nil, err
	}
	head, err := src.Peek(4)
	if err != nil && err != io.EOF {
		return nil, err
	}
	for _, bom := range byteOrderMarks {
		if bytes.HasPrefix(head, []byte(bom.mark)) {
			from, label = bom.encoding, bom.name
			_, _ = src.Discard(len(bom.mark)) // they are in the buffer
			break
		}
	}
	if from == unicode.UTF8 {
		return NewStream(src, label), nil
	}
	genuine, _ := from.NewEncoder().Bytes(replacement)
	return NewStream(transform.NewReader(src, strict{from.NewDecoder(), genuine}), label), nil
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
	if at := bytes.Index(dst[:written], replacement); at >= 0 &&
		(len(s.genuine) == 0 || bytes.Count(dst[:written], replacement) > bytes.Count(src[:read], s.genuine)) {
		dst[at] = 0xff
	}
	return written, read, err
}

// ZipMagic starts a zip archive, which a workbook is.
const ZipMagic = "PK\x03\x04"

const exportCure = "export the data as CSV, JSON or .xlsx"

var binaryFormats = []struct{ magic, what, cure string }{
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an old .xls workbook, or an encrypted workbook or other Office document", "save it as .xlsx with no password, or as CSV"},
	{"PK\x05\x06", "an empty zip archive", exportCure},
	{"PAR1\x15", "Parquet", exportCure},
	{"ARROW1\x00", "an Arrow file", exportCure},
	{"Obj\x01", "Avro", exportCure},
	{"ORC\x0a\x03", "ORC", exportCure},
	{"SQLite format 3\x00", "an SQLite database", exportCure},
	{"\x89HDF", "HDF5 or NetCDF", exportCure},
	{"CDF\x01", "NetCDF", exportCure},
	{"%PDF-", "a PDF document", exportCure},
	{"\x89PNG", "a PNG image", exportCure},
	{"\xff\xd8\xff", "a JPEG image", exportCure},
	{"\x1f\x8b", "compressed twice", "compress it once"},
	{"\x28\xb5\x2f\xfd", "compressed twice", "compress it once"},
	{"\xfd7zXZ", "compressed with xz", "use gzip or zstd"},
	{"BZh91AY&SY", "compressed with bzip2", "use gzip or zstd"},
	{"\x04\x22\x4d\x18", "compressed with lz4", "use gzip or zstd"},
	{"7z\xbc\xaf", "a 7z archive", "upload the files in it one by one"},
	{"Rar!\x1a", "a RAR archive", "upload the files in it one by one"},
	{"<?xml ", "XML", exportCure},
	{"<!doctype html", "an HTML page", exportCure},
	{"<html", "an HTML page", exportCure},
}

// RefuseForeign is the error for a file that starts as one of the formats that are not read.
func RefuseForeign(head []byte) error {
	const tarMagicAt = 257
	if len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) && head[tarMagicAt-1] == 0 {
		return &report.Error{Cause: "the file is a tar archive", Cure: "upload the files in it one by one"}
	}
	for _, format := range binaryFormats {
		start := string(head[:min(len(head), len(format.magic))])
		if start == format.magic || format.magic[0] == '<' && strings.EqualFold(start, format.magic) {
			return &report.Error{Cause: "the file is " + format.what, Cure: format.cure}
		}
	}
	return nil
}

// RefuseBinary is the error for decoded text that is mostly not text.
func RefuseBinary(head []byte) error {
	const inspected = 4096
	head = head[:min(len(head), inspected)]
	controls := 0
	for _, b := range head {
		if b < '\t' && b != 1 { // some databases separate fields with 1
			controls++
		}
	}
	if controls*4 > len(head) {
		return &report.Error{
			Line: 1, Cause: "the file is not text: it is full of NUL or control bytes",
			Cure: "if it is UTF-16 without a byte-order mark, set `encoding` to utf-16le or utf-16be",
		}
	}
	return nil
}
