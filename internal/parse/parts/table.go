package parts

import (
	"path"
	"regexp"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// fewRows is the most that a page of notes or facts is taken to have.
const fewRows = 50

var notesName = regexp.MustCompile(`(?i)^(read.?me|licen[cs]e|notes?|cover|about|info|instructions|changelog|manifest|metadata)\b|\.(md|rst|md5|sha\d*|sig|asc)$`)

// isNamedAsNotes only ever breaks a tie.
func isNamedAsNotes(name string) bool { return notesName.MatchString(path.Base(name)) }

// Sample is the first rows of a part, as they are read with no settings for values.
type Sample struct {
	Name    string
	Columns schema.Schema
	Rows    arrow.Record
	// Named says that it has a header, or keys.
	Named bool
	// OneRecord says that it is a lone JSON object.
	OneRecord bool
}

// IsTable tells a table from notes, which are sentences, and from a few facts, which are labels beside values of no one type.
func (s Sample) IsTable() bool {
	rows := int(s.Rows.NumRows())
	rescued := s.Rows.Column(len(s.Columns))
	isRagged := 2*rescued.NullN() <= rows
	var typed int
	var texts []*array.String
	for i, field := range s.Columns {
		switch text, isText := s.Rows.Column(i).(*array.String); {
		case s.Rows.Column(i).NullN() == rows:
		case isText && field.Possible == nil:
			texts = append(texts, text)
		default:
			typed++
		}
	}
	switch {
	case s.OneRecord:
		return !isNamedAsNotes(s.Name)
	case typed > 0:
		return typed+len(texts) > 2 || rows > fewRows || len(texts) == 0 || !hasLabels(texts[0])
	case isRagged || len(texts) == 0:
		return false
	case len(texts) == 1:
		return s.Named && !isNamedAsNotes(s.Name) && !hasSentences(texts[0]) && !isSentence(s.Columns[0].Name)
	case rows > fewRows:
		return true
	case len(texts) == 2 && (hasLabels(texts[0]) || hasMixedKinds(texts[1])):
		return false
	}
	return !isNamedAsNotes(s.Name) && !hasSentences(texts[0])
}

// mostly reports whether more than half of a column's values pass a test.
func mostly(column *array.String, is func(string) bool) bool {
	count := 0
	for row := range column.Len() {
		if column.IsValid(row) && is(column.Value(row)) {
			count++
		}
	}
	return 2*count > column.Len()-column.NullN()
}

func hasLabels(column *array.String) bool {
	return mostly(column, func(text string) bool { return strings.HasSuffix(text, ":") })
}

func hasSentences(column *array.String) bool { return mostly(column, isSentence) }

func isSentence(text string) bool {
	blanks := strings.Count(text, " ")
	return blanks >= 3 || blanks > 0 && strings.ContainsAny(text[len(text)-1:], ".!?:")
}

// hasMixedKinds reports whether a column has dates or numbers among words, as a page of facts has.
func hasMixedKinds(column *array.String) bool {
	var dates, numbers, words int
	for row := range column.Len() {
		switch text := []byte(column.Value(row)); {
		case len(text) == 0:
		case value.TimeFormats(text, "") != nil:
			dates = 1
		case value.NumberSpellings(text, []string{".", ","}, value.GroupMarks) != nil:
			numbers++
		default:
			words++
		}
	}
	return words > 0 && dates > 0 || words > 1 && numbers > 0
}
