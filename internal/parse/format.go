package parse

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/format/detect"
	"arrowfeed/internal/parse/format/json"
	"arrowfeed/internal/parse/format/records"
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

func isJSON(head []byte, s settings.Parser) bool {
	setAsDelimited := s.Format == "csv" || s.Delimiter != ""
	return s.Format == "json" || !setAsDelimited && json.Sniff(head)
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
	f.name = "xlsx"
	f.sheet = sheet.Name
	f.notices = sheet.Notices
	return f.readRecords(sheet, o)
}

// readRecords serves any format that has cells of its own.
func (f *format) readRecords(reader records.Reader, o Options) error {
	stream := records.NewStream(reader)
	layout, err := detect.Records(stream, o.Settings)
	if err != nil {
		return err
	}
	f.setLayout(layout)
	f.source = records.NewSource(stream, layout.Table, recordOptions(o))
	return nil
}

func (f *format) readDelimited(stream *input.Stream, o Options) error {
	layout, err := detect.Delimited(stream, o.Settings)
	if err != nil {
		return err
	}
	f.name = "csv"
	f.setLayout(layout)
	f.source = csv.NewSource(stream, layout.Table, layout.Layout, csv.Options{Options: recordOptions(o), Careful: o.tuning.careful})
	return nil
}

func (f *format) readJSON(stream *input.Stream, o Options) error {
	source, err := json.NewSource(stream, o.Settings, o.tuning.Sizes)
	if err != nil {
		return err
	}
	f.name = "json"
	f.source = source
	f.recordsPath = source.RecordsPath()
	return nil
}

func (f *format) setLayout(layout *detect.Result) {
	f.layout = layout
	f.notices = append(f.notices, layout.Notices...)
}

func recordOptions(o Options) records.Options {
	return records.Options{
		KeepEmptyLines: !settings.On(o.Settings.SkipEmptyLines),
		MaxRecordBytes: o.Settings.WithDefaults().MaxRecordBytes,
		Sizes:          o.tuning.Sizes,
	}
}

func (f *format) commaLikely() bool { return f.name == "csv" && f.layout.Delimiter.Text == ";" }
