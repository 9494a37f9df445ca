package parse

import (
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Surveyor finds the readings that are left to text which a feed has stored. It is not safe for concurrent use.
type Surveyor struct {
	rules   *infer.Rules
	written cells.Builder
}

// NewSurveyor leaves out the settings that choose between readings. They may
// be newer than the text, and it is for the next file to bring them to the feed.
func NewSurveyor(s settings.Parser) (*Surveyor, error) {
	rules, err := infer.NewRules(settings.Parser{Missing: s.Missing, Timezone: s.Timezone}, nil)
	return &Surveyor{rules: rules}, err
}

// Narrow returns an undecided column once it has stored some more text.
func (s *Surveyor) Narrow(undecided schema.Field, text *array.String) schema.Field {
	s.written.Reset()
	for row := range text.Len() {
		if text.IsValid(row) {
			s.written.WriteQuoted([]byte(text.Value(row)))
			s.written.End()
		}
	}
	return s.rules.Narrow(undecided, new(s.written.Column(cells.Syntax{Quote: '"'})))
}
