package parse

import (
	"io"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/format/detect"
	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/format/xlsx"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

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
	layout, err := detect.Records(stream, o.Settings, o.Feed.Layout.Table)
	if err != nil {
		return err
	}
	f.setLayout(layout)
	f.source = records.NewSource(stream, layout.Table, recordOptions(o))
	return nil
}

func (f *format) readDelimited(stream *input.Stream, o Options) error {
	layout, err := detect.Delimited(stream, o.Settings, o.Feed.Layout.Table)
	if err != nil {
		return err
	}
	f.name = "csv"
	f.setLayout(layout)
	f.source = csv.NewSource(stream, layout.Table, layout.Reading(), csv.Options{Options: recordOptions(o), Careful: o.tuning.careful})
	return nil
}

func (f *format) setLayout(layout *detect.Result) {
	f.layout = layout
	f.proved.Table = layout.Proved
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

// differsFrom reports whether a text has another delimiter than its feed remembers. With no memory, commas go with decimal points.
func (f *format) differsFrom(remembered *schema.TableLayout) bool {
	switch {
	case f.name != "csv":
		return false
	case remembered == nil:
		return f.layout.Delimiter.Text == ","
	}
	return f.layout.Delimiter.Text != remembered.Delimiter
}
