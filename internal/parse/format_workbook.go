package parse

import (
	"github.com/klauspost/compress/zip"

	"arrowfeed/internal/parse/format/detect"
	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/format/xlsx"
	"arrowfeed/internal/parse/parts"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
)

func openWorkbook(zipped *zip.Reader, size int64, o Options) (rows, error) {
	if asked := o.Settings.Format; asked != "" && asked != "auto" && asked != "xlsx" {
		return nil, &report.Error{Cause: "the file is a workbook or another document, but `format` is " + asked, Cure: "leave `format` out, or send the file as " + asked}
	}
	book := new(xlsx.Workbook)
	o.place.atClose(book.Close)
	if err := book.Open(zipped, size, o.Settings.WithDefaults()); err != nil {
		return nil, err
	}
	if o.Settings.Sheet != "" {
		sheet, err := book.Find(string(o.Settings.Sheet))
		if err != nil {
			return nil, err
		}
		o.Settings.Part = settings.Literal(sheet.Name)
	}
	var all []part
	for _, sheet := range book.Sheets() {
		all = append(all, part{name: sheet.Name, hidden: sheet.Hidden, open: func(o Options) (rows, error) {
			reader, err := book.Records(sheet)
			if err != nil {
				return nil, err
			}
			return openRecords(&format{name: "xlsx", sheet: sheet.Name}, reader, o)
		}})
	}
	return openParts(parts.Sheets, all, o)
}

// openRecords serves any format that has cells of its own.
func openRecords(f *format, reader records.Reader, o Options) (rows, error) {
	stream := records.NewStream(reader)
	layout, err := detect.Records(stream, o.Settings, o.Feed.Layout.Table)
	if err != nil {
		return nil, err
	}
	f.setLayout(layout)
	f.source = records.NewSource(stream, layout.Table, recordOptions(o))
	return shape(f, o)
}
