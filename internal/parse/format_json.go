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

func openJSON(stream *input.Stream, o Options) (rows, error) {
	source, err := json.NewSource(stream, o.Settings, o.Feed, o.tuning.Sizes)
	if err != nil {
		return nil, err
	}
	f := &format{name: "json", encoding: stream.Encoding, source: source, recordsPath: source.RecordsPath()}
	f.proved.JSON = source.Proved()
	return shape(f, o)
}
