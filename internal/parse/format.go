package parse

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/detect"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// format is what a file turned out to be.
type format struct {
	name, compression, encoding string
	source                      cells.Source
	layout                      *detect.Result // of delimited text or a sheet
	sheet                       string
	recordsPath                 []string
	proved                      schema.Layout
	notices                     []report.Notice
	closers                     []func() error
}

// open goes by content alone.
func (f *format) open(src io.Reader, o Options) error {
	const magicBytes = 512
	content, err := input.Unpack(src, o.Settings.WithDefaults().MaxExpansion, o.Threads > 1)
	if err != nil {
		return err
	}
	f.compression = content.Compression
	f.closers = append(f.closers, func() error { content.Close(); return nil })
	magic, err := content.Peek(magicBytes)
	if err != nil && err != io.EOF {
		return err
	}
	if err := input.RefuseForeign(magic); err != nil {
		return err
	}
	asked := o.Settings.Format
	switch isZip := bytes.HasPrefix(magic, []byte(input.ZipMagic)); {
	case isZip && asked != "csv" && asked != "json":
		return f.readWorkbook(content, o)
	case isZip:
		return &report.Error{Cause: "the file is a workbook or another zip archive, but `format` is " + asked, Cure: "leave `format` out, or send the file as " + asked}
	case asked == "xlsx" && len(magic) > 0:
		return &report.Error{Cause: "the file is not a workbook, but `format` is xlsx", Cure: "leave `format` out, or send the file as .xlsx"}
	}
	return f.readText(content.Reader, o)
}

func (f *format) readText(content *bufio.Reader, o Options) error {
	stream, err := input.Decode(content, o.Settings.Encoding)
	if err != nil {
		return err
	}
	head, err := stream.Peek(4 << 10)
	// A binary file is seldom valid text, and is better refused as what it is.
	if err := cmp.Or(input.RefuseBinary(head), err); err != nil {
		return err
	}
	f.encoding = stream.Encoding
	if isJSON(head, o.Settings) {
		return f.readJSON(stream, o)
	}
	return f.readDelimited(stream, o)
}
