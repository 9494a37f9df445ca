package input

import (
	"strings"

	"arrowfeed/internal/parse/report"
)

const exportCure = "export the data as CSV, JSON, Parquet or .xlsx"

var foreignFormats = []struct {
	magic, what, cure string
	scope             report.Scope
}{
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an old .xls workbook, or an encrypted workbook or other Office document", "save it as .xlsx with no password, or as CSV", report.OnePart},
	{"PK\x05\x06", "an empty zip archive", exportCure, report.NotData},
	{"ARROW1\x00", "an Arrow file", exportCure, report.OnePart},
	{"Obj\x01", "Avro", exportCure, report.OnePart},
	{"ORC\x0a\x03", "ORC", exportCure, report.OnePart},
	{"SQLite format 3\x00", "an SQLite database", exportCure, report.OnePart},
	{"\x89HDF", "HDF5 or NetCDF", exportCure, report.OnePart},
	{"CDF\x01", "NetCDF", exportCure, report.OnePart},
	{"%PDF-", "a PDF document", exportCure, report.NotData},
	{"\x89PNG", "a PNG image", exportCure, report.NotData},
	{"\xff\xd8\xff", "a JPEG image", exportCure, report.NotData},
	{"\xfd7zXZ", "compressed with xz", "use gzip or zstd", report.OnePart},
	{"BZh91AY&SY", "compressed with bzip2", "use gzip or zstd", report.OnePart},
	{"\x04\x22\x4d\x18", "compressed with lz4", "use gzip or zstd", report.OnePart},
	{"7z\xbc\xaf", "a 7z archive", "use zip or tar", report.OnePart},
	{"Rar!\x1a", "a RAR archive", "use zip or tar", report.OnePart},
	{"<?xml ", "XML", exportCure, report.OnePart},
	{"<!doctype html", "an HTML page", exportCure, report.NotData},
	{"<html", "an HTML page", exportCure, report.NotData},
}

// RefuseForeign is the error for a file that starts as one of the formats that are not read.
func RefuseForeign(head []byte) error {
	for _, format := range foreignFormats {
		start := string(head[:min(len(head), len(format.magic))])
		isMarkup := format.magic[0] == '<'
		if start == format.magic || isMarkup && strings.EqualFold(start, format.magic) {
			return &report.Error{Cause: "the file is " + format.what, Cure: format.cure, Scope: format.scope}
		}
	}
	return nil
}

// RefuseBinary is the error for decoded text that is mostly not text.
func RefuseBinary(head []byte) error {
	const inspected = 4096
	head = withoutCuts(head[:min(len(head), inspected)])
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
