package parse

import (
	"bytes"
	"io"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/format/detect"
	"arrowfeed/internal/parse/format/json"
	"arrowfeed/internal/parse/format/xlsx"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
)

// format is what a file turned out to be.
type format struct {
	name, compression, encoding string
	source                      cells.Source
	layout                      *detect.Result // of delimited text or a sheet
	sheet                       string
	recordsPath                 []string
	notices                     []string
	closers                     []func() error
}

// open goes by content alone.
func (f *format) open(src io.Reader, o Options) error {
	const magicBytes = 512
	content, err := input.Unpack(src, o.Settings.WithDefaults().MaxExpansion, o.Threads > 1)
	if err != nil {
		return err
	}
	f.compression, f.closers = content.Compression, append(f.closers, func() error { content.Close(); return nil })
	magic, err := content.Peek(magicBytes)
	if err != nil && err != io.EOF {
		return err
	}
	if err := input.RefuseForeign(magic); err != nil {
		return err
	}
	switch isZip, asked := bytes.HasPrefix(magic, []byte(input.ZipMagic)), o.Settings.Format; {
	case isZip && asked != "csv" && asked != "json":
		return f.readWorkbook(content, o)
	case isZip:
		return &report.Error{Cause: "the file is a workbook or another zip archive, but `format` is " + asked, Cure: "leave `format` out, or send the file as " + asked}
	case asked == "xlsx" && len(magic) > 0:
		return &report.Error{Cause: "the file is not a workbook, but `format` is xlsx", Cure: "leave `format` out, or send the file as .xlsx"}
	}
	stream, err := input.Decode(content.Reader, o.Settings.Encoding)
	if err != nil {
		return err
	}
	head, err := stream.Peek(4 << 10)
	if binary := input.RefuseBinary(head); binary != nil {
		return binary
	} else if err != nil {
		return err
	}
	f.name, f.encoding = "csv", stream.Encoding
	if asked := o.Settings.Format; asked == "json" || asked != "csv" && o.Settings.Delimiter == "" && json.Sniff(head) {
		return f.readJSON(stream, o)
	}
	layout, err := detect.Delimited(stream, o.Settings)
	if err == nil {
		f.readTable(stream, layout, o)
	}
	return err
}

func (f *format) readWorkbook(content io.Reader, o Options) error {
	book := new(xlsx.Workbook)
	f.closers = append(f.closers, book.Close)
	if err := book.Open(content, o.Settings.WithDefaults()); err != nil {
		return err
	}
	sheet, err := book.Sheet(string(o.Settings.Sheet))
	if err != nil {
		return err
	}
	f.name, f.sheet, f.notices = "xlsx", sheet.Name, sheet.Notices
	stream := input.NewStream(sheet, "utf-8")
	stream.Newline = xlsx.Dialect.Newline
	layout, err := detect.Sheet(stream, o.Settings, xlsx.Dialect)
	if err == nil {
		f.readTable(stream, layout, o)
	}
	return err
}

func (f *format) readJSON(stream *input.Stream, o Options) error {
	source, err := json.NewSource(stream, o.Settings, o.tuning.Sizes)
	if err == nil {
		f.name, f.source, f.recordsPath = "json", source, source.RecordsPath()
	}
	return err
}

func (f *format) readTable(stream *input.Stream, layout *detect.Result, o Options) {
	f.layout, f.notices = layout, append(f.notices, layout.Notices...)
	f.source = csv.NewSource(stream, layout.Table, csv.Options{
		KeepEmptyLines: !settings.On(o.Settings.SkipEmptyLines), MaxRecordBytes: o.Settings.WithDefaults().MaxRecordBytes,
		Sizes: o.tuning.Sizes, Careful: o.tuning.careful,
	})
}

func (f *format) commaLikely() bool { return f.name == "csv" && f.layout.Delimiter.Text == ";" }
