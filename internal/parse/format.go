package parse

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/archive"
	"arrowfeed/internal/parse/format/detect"
	"arrowfeed/internal/parse/format/parquet"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// format is what a file or a part turned out to be, if it gives cells.
type format struct {
	name, encoding string
	source         cells.Source
	layout         *detect.Result // of delimited text or a sheet
	sheet          string
	recordsPath    []string
	proved         schema.Layout
	notices        []report.Notice
}

// openFile goes by content alone.
func openFile(src io.Reader, o Options) (rows, error) {
	const magicBytes = 512
	content, err := input.Unpack(src, o.place.layers, o.place.budget, o.place.memory, o.Threads > 1)
	if err != nil {
		return nil, err
	}
	o.place.atClose(func() error { content.Close(); return nil })
	o.place.layers = content.Layers
	if content.Compression != "" {
		o.place.compression = strings.TrimPrefix(o.place.compression+", "+content.Compression, ", ")
		o.At = nil
	}
	magic, err := content.Peek(magicBytes)
	if err != nil && err != io.EOF {
		return nil, err
	}
	switch {
	case archive.IsZip(magic):
		return openZip(content, o)
	case archive.IsTar(magic):
		return openTar(content, o)
	case parquet.Is(magic):
		return openParquet(content, o)
	}
	if err := input.RefuseForeign(magic); err != nil {
		return nil, err
	}
	if o.Settings.Format == "xlsx" && len(magic) > 0 {
		return nil, &report.Error{Cause: "the file is not a workbook, but `format` is xlsx", Cure: "leave `format` out, or send the file as .xlsx"}
	}
	if o.Settings.Format == "parquet" && len(magic) > 0 {
		return nil, &report.Error{Cause: "the file is not Parquet, but `format` is parquet", Cure: "leave `format` out, or send the file as Parquet"}
	}
	return openText(content.Reader, o)
}

func openText(content *bufio.Reader, o Options) (rows, error) {
	stream, err := input.Decode(content, o.Settings.Encoding, o.place.memory)
	if err != nil {
		return nil, err
	}
	head, err := stream.Peek(4 << 10)
	// A binary file is seldom valid text, and is better refused as what it is.
	if err := cmp.Or(input.RefuseBinary(head), err); err != nil {
		return nil, err
	}
	o.place.text = stream
	if isJSON(head, o.Settings) {
		return openJSON(stream, o)
	}
	return openDelimited(stream, o)
}
