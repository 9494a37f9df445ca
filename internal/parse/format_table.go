package parse

import (
	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/format/detect"
	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/parts"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

func openDelimited(stream *input.Stream, o Options) (rows, error) {
	layout, err := detect.Delimited(stream, o.Settings, o.Feed.Layout.Table)
	if err != nil {
		return nil, err
	}
	stack, err := findStack(stream, layout, o)
	if err != nil {
		return nil, err
	}
	if stack != nil {
		return openParts(parts.Stacked, stack, o)
	}
	return readTable(stream, layout, o)
}

func readTable(stream *input.Stream, layout *detect.Result, o Options) (rows, error) {
	f := &format{name: "csv", encoding: stream.Encoding}
	f.setLayout(layout)
	f.source = csv.NewSource(stream, layout.Table, layout.Reading(), csv.Options{Options: recordOptions(o), Careful: o.tuning.careful})
	f.source = &lateTable{Source: f.source}
	return shape(f, o)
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
