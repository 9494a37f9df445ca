package parse

import (
	"io"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/csv"
	"arrowfeed/internal/parse/detect"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/text"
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
	content, err := text.Unpack(src, o.Settings.WithDefaults().MaxExpansion, o.Threads > 1)
	if err != nil {
		return err
	}
	f.compression, f.closers = content.Compression, append(f.closers, func() error { content.Close(); return nil })
	magic, err := content.Peek(magicBytes)
	if err != nil && err != io.EOF {
		return err
	}
	if err := text.RefuseForeign(magic); err != nil {
		return err
	}
	stream, err := text.Decode(content.Reader, o.Settings.Encoding)
	if err != nil {
		return err
	}
	head, err := stream.Peek(4 << 10)
	if binary := text.RefuseBinary(head); binary != nil {
		return binary
	} else if err != nil {
		return err
	}
	f.name, f.encoding = "csv", stream.Encoding
	layout, err := detect.Delimited(stream, o.Settings)
	if err == nil {
		f.readTable(stream, layout, o)
	}
	return err
}

func (f *format) readTable(stream *text.Stream, layout *detect.Result, o Options) {
	f.layout, f.notices = layout, append(f.notices, layout.Notices...)
	f.source = csv.NewSource(stream, layout.Table, csv.Options{
		KeepEmptyLines: !settings.On(o.Settings.SkipEmptyLines), MaxRecordBytes: o.Settings.WithDefaults().MaxRecordBytes,
		BlockBytes: o.tuning.blockBytes, Careful: o.tuning.careful,
	})
}

func (f *format) commaLikely() bool { return f.name == "csv" && f.layout.Delimiter.Text == ";" }
