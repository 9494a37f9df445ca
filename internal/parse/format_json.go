package parse

import (
	"arrowfeed/internal/parse/format/json"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/settings"
)

func isJSON(head []byte, s settings.Parser) bool {
	setAsDelimited := s.Format == "csv" || s.Delimiter != ""
	return s.Format == "json" || !setAsDelimited && json.Sniff(head)
}

func (f *format) readJSON(stream *input.Stream, o Options) error {
	source, err := json.NewSource(stream, o.Settings, o.Feed, o.tuning.Sizes)
	if err != nil {
		return err
	}
	f.name = "json"
	f.source = source
	f.recordsPath = source.RecordsPath()
	f.proved.JSON = source.Proved()
	return nil
}
