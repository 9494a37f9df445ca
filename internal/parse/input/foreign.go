package input

import (
	"bytes"
	"strings"

	"arrowfeed/internal/parse/report"
)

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
		isMarkup := format.magic[0] == '<'
		if start == format.magic || isMarkup && strings.EqualFold(start, format.magic) {
			return &report.Error{Cause: "the file is " + format.what, Cure: format.cure}
		}
	}
	return nil
}

// RefuseBinary is the error for decoded text that is mostly not text.
func RefuseBinary(head []byte) error {
	const inspected = 4096
	head = head[:min(len(head), inspected)]
	// Loggers that set space aside leave NULs after their last line.
	if written := bytes.TrimRight(head, "\x00"); bytes.HasSuffix(written, []byte("\n")) {
		head = written
	}
	controls := 0
	for _, b := range head {
		if b < '\t' && b != 1 { // some databases separate fields with 1
			controls++
		}
	}
	if controls*4 > len(head) {
		return &report.Error{
			Line:  1,
			Cause: "the file is not text: it is full of NUL or control bytes",
			Cure:  "if it is UTF-16 without a byte-order mark, set `encoding` to utf-16le or utf-16be",
		}
	}
	return nil
}
