package infer

import (
	"bytes"
	"slices"

	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

var intType = schema.Type{Kind: schema.Int}

// guesses lists the narrowest readings of the value in a row.
func (s *survey) guesses(row int) []schema.Reading {
	text, quoted, _ := s.rules.Value(s.Column, row)
	isText := s.Typed && quoted && s.want == nil
	wants := func(is func(schema.Type) bool) bool { return s.want == nil || is(*s.want) }
	if _, ok := value.Bool(text); ok && !isText && s.want == nil {
		return []schema.Reading{{Type: schema.Type{Kind: schema.Bool}}}
	}
	if !value.HasDigit(text) {
		return nil
	}
	if !isText && wants(schema.Type.IsNumber) && (s.want != nil || !value.IsGroupedIdentifier(text)) {
		if found := s.rules.numberGuesses(text, s.Typed && !quoted); found != nil {
			return found
		}
	}
	if !wants(schema.Type.IsTemporal) {
		return nil
	}
	var found []schema.Reading
	for _, format := range value.TimeFormats(text, s.dateOrder) {
		found = append(found, s.timeGuess(format, text))
	}
	return found
}

func (r *Rules) numberGuesses(text []byte, plainOnly bool) (found []schema.Reading) {
	decimals, groups := r.Decimals, r.Groups
	if plainOnly {
		decimals, groups = []string{"."}, nil
	}
	sign := ""
	spellings := value.NumberSpellings(text, decimals, groups)
	if spellings == nil {
		if amount, ok := value.ReadAmount(text); ok {
			sign = string(amount.Sign)
			spellings = value.NumberSpellings(amount.Digits, decimals, groups)
		}
	}
	for _, spelling := range spellings {
		found = append(found, schema.Reading{Type: intType, Spelling: spelling, Sign: sign})
		if !bytes.ContainsAny(text, ".,") {
			break // a value with a mark will bring up the other
		}
	}
	return found
}

// timeGuess is the narrowest reading of a value in a format.
func (s *survey) timeGuess(text string, example []byte) schema.Reading {
	guess := schema.Reading{Type: schema.Type{Kind: schema.Date}, Spelling: schema.Spelling{Format: text}.InCentury(s.rules.Century)}
	format, err := value.Known(text)
	if err != nil {
		return guess
	}
	if !format.HasDate {
		guess.Type.Kind = schema.Time
		return guess
	}
	if s.zone != nil {
		guess.Spelling.Zone = s.zone.Name
		guess.Spelling.ZoneInHeading = s.zoneInHeading
	}
	var m value.Moment
	if !format.Parse(example, &m) {
		m = value.Moment{HasClock: format.HasClock, HasOffset: format.HasOffset}
	}
	if m.HasClock {
		guess.Type = column.TimestampFor(&m, s.zone)
	}
	return guess
}

// rivals has the reading that takes the decimal mark of one that fits for a grouping mark, if the settings allow it.
func (s *survey) rivals(r schema.Reading, example string) []schema.Reading {
	rival := schema.Spelling{Decimal: column.OtherMark(r.Spelling.Decimal), Thousands: r.Spelling.Decimal}
	allowed := slices.Contains(s.rules.Decimals, rival.Decimal) && slices.Contains(s.rules.Groups, rival.Thousands)
	if !allowed || r.Spelling.Thousands != "" || s.Typed {
		return nil
	}
	// Most floats rule it out at a glance, which spares small files a trial for each column.
	if n := &s.rules.number; n.Parse([]byte(example), &r.Spelling) && !n.Parse([]byte(example), &rival) {
		return nil
	}
	return []schema.Reading{{Type: intType, Spelling: rival, Sign: r.Sign}}
}
