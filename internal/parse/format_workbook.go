package parse

import (
	"github.com/klauspost/compress/zip"

	"arrowfeed/internal/parse/format/detect"
	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/format/xlsx"
	"arrowfeed/internal/parse/parts"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

func openWorkbook(zipped *zip.Reader, size int64, o Options) (rows, error) {
	if asked := o.Settings.Format; asked != "" && asked != "auto" && asked != "xlsx" {
		return nil, &report.Error{Cause: "the file is a workbook or another document, but `format` is " + asked, Cure: "leave `format` out, or send the file as " + asked}
	}
	book := &xlsx.Workbook{Memory: o.place.memory}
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
			return openSheet(book, sheet, o)
		}})
	}
	return openParts(parts.Sheets, all, o)
}

func openSheet(book *xlsx.Workbook, sheet xlsx.Sheet, o Options) (rows, error) {
	reader, err := book.Records(sheet, o.place.glance, o.place.memory)
	if err != nil {
		return nil, err
	}
	stream := records.NewStream(reader, o.place.memory)
	layout, err := detect.Records(stream, o.Settings, o.Feed.Layout.Table, detect.Sheet{Merges: reader.Merges, Feed: o.Feed.Columns})
	if err != nil {
		return nil, err
	}
	// Which columns these are shows only once the first rows have been read.
	if numeric := numericColumns(layout.Table, o); numeric != nil && !reader.KeepNumbers(numeric) {
		if reader, err = book.Records(sheet, o.place.glance, o.place.memory); err != nil {
			return nil, err
		}
		reader.KeepNumbers(numeric)
		stream = records.NewStream(reader, o.place.memory)
	}
	f := &format{name: "xlsx", sheet: sheet.Name}
	f.setLayout(layout)
	f.source = records.NewSource(stream, layout.Table, recordOptions(o))
	return shape(f, o)
}

// numericColumns tells which columns of a sheet the feed or the settings hold as numbers. It is nil if none.
func numericColumns(table records.Table, o Options) func(column int) bool {
	if o.Settings.Readings != nil {
		// A feed of readings keeps no record of how each column was typed.
		return func(int) bool { return true }
	}
	if len(o.Feed.Columns) == 0 && len(o.Settings.Columns) == 0 {
		return nil
	}
	numeric := make([]bool, table.Margin+len(table.Names))
	for c, at := range detect.FeedColumns(o.Feed.Columns, table.Names) {
		numeric[table.Margin+c] = at >= 0 && o.Feed.Columns[at].Type.IsNumber()
	}
	var declared schema.Schema
	for _, column := range o.Settings.Columns {
		if t, err := schema.ParseType(column.Type); err == nil {
			declared = append(declared, schema.Field{Name: string(column.Name), Type: t})
		}
	}
	for c, at := range detect.FeedColumns(declared, table.Names) {
		if at >= 0 {
			numeric[table.Margin+c] = declared[at].Type.IsNumber()
		}
	}
	return func(column int) bool { return column < len(numeric) && numeric[column] }
}
