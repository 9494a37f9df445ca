package detect

import (
	"bytes"
	"strings"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/settings"
)

// bestQuoting tries the quotes and escapes that the text gives reason to. It
// may return a score of 0 for a dialect that cannot beat the score to beat.
func (d *textDetector) bestQuoting(dialect csv.Dialect, toBeat float64) (best *text, bestScore float64) {
	for _, quote := range d.quotes(dialect) {
		dialect.Quote = quote
		for _, escape := range d.escapes(dialect) {
			dialect.Escape = escape
			t := d.split(dialect)
			if quote == '\'' && d.settings.Quote == nil && !t.needsItsQuote(d.tableLine) {
				continue
			}
			if score := t.score(d.tableLine, toBeat); best == nil || score > bestScore {
				best, bestScore = t, score
			}
		}
	}
	return best, bestScore
}

func (d *textDetector) quotes(dialect csv.Dialect) []byte {
	switch {
	case d.settings.Quote != nil:
		return []byte{markOf(d.settings.Quote)}
	case encloses(d.data, '\'', written(dialect.Delimiter.Text)):
		return []byte{'"', '\''}
	}
	return []byte{'"'}
}

func (d *textDetector) escapes(dialect csv.Dialect) []byte {
	const none = 0
	if d.settings.Escape != nil {
		if escape := markOf(d.settings.Escape); escape != dialect.Quote {
			return []byte{escape}
		}
		return []byte{none} // doubled quotes are always read
	}
	hidesQuote := bytes.Contains(d.data, []byte{'\\', dialect.Quote})
	if hidesQuote || bytes.Contains(d.data, []byte(`\`+dialect.Delimiter.Text)) {
		return []byte{none, '\\'}
	}
	return []byte{none}
}

// needsItsQuote tells quotes from apostrophes: they hide a delimiter, or enclose every name or every value of a column.
// A row of several lines shows nothing, since any two apostrophes can make one.
func (t *text) needsItsQuote(from int64) bool {
	enclosed, bare := make([]bool, t.width), make([]bool, t.width)
	isFirst := true
	for i := range t.rows {
		if r := &t.rows[i]; !r.counts(from) || r.width != t.width || r.lines > 1 {
			continue
		}
		r := t.at(i)
		t.resplit(i)
		if isFirst && t.width > 1 && t.splits[i].quoted == t.width {
			return true
		}
		for c, field := range t.splitter.Fields[:min(len(t.splitter.Fields), r.width, t.width)] {
			if field.Quoted && strings.Contains(r.cells[c], written(t.delimiter())) {
				return true
			}
			mayBeName := isFirst && t.count() > 1
			enclosed[c] = enclosed[c] || field.Quoted && !mayBeName
			bare[c] = bare[c] || !field.Quoted && !mayBeName && r.kinds[c] >= word
		}
		isFirst = false
	}
	for c := range enclosed {
		if enclosed[c] && !bare[c] {
			return true
		}
	}
	return false
}

func markOf(setting *string) byte {
	if mark := settings.Mark(*setting); mark != "" {
		return mark[0]
	}
	return 0
}

// encloses reports whether a character both starts and ends some field.
func encloses(data []byte, quote byte, delimiter string) bool {
	edges := "\r\n" + delimiter
	isEdge := func(i int) bool { return i < 0 || i >= len(data) || strings.IndexByte(edges, data[i]) >= 0 }
	var opens, closes bool
	for at := 0; !opens || !closes; at++ {
		found := bytes.IndexByte(data[at:], quote)
		if found < 0 {
			return false
		}
		at += found
		startsField := isEdge(at-1) || data[at-1] == ' ' && isEdge(at-2)
		doubled := bytes.HasPrefix(data[at+1:], []byte{quote})
		opens = opens || startsField && !doubled
		closes = closes || isEdge(at+1)
	}
	return true
}
