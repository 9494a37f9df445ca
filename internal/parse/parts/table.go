package parts

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/base/pattern"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// fewRows is the most that a page of notes or facts is taken to have.
const fewRows = 50

var (
	notesName = pattern.Lazy(`(?i)^read.?me|^(licen[cs]e|notes?|cover|about|info|instructions|changelog|manifest|metadata|contents|datapackage|schema)\b` +
		`|\.(md|rst|md5|sha\d*|sig|asc|ini|cfg|conf|toml|ya?ml|sql)$`)
	// factKey is what a cover says of its document.
	factKey = pattern.Lazy(`(?i)^(title|report|author|owner|contact|company|department|version|status|source|period|year|date|rows|` +
		`(prepared|created|generated|exported|(last )?(updated|refreshed|modified))( \w+)?)$`)
	coverWord = pattern.Lazy(`(?i)\b(report|confidential|copyright|prepared|generated|exported|refreshed)\b`)
	checksum  = pattern.Lazy(`^[0-9a-fA-F]{32,128}(\s|$)`)
)

// isNamedAsNotes only ever breaks a tie.
func isNamedAsNotes(name string) bool { return notesName().MatchString(path.Base(name)) }

// Sample is the first rows of a part, as they are read with no settings for values.
type Sample struct {
	Name    string
	Columns schema.Schema
	Rows    arrow.Record
	// Named says that it has a header, or keys.
	Named bool
	// OneRecord says that it is a lone JSON object.
	OneRecord bool
	// Siblings are the names of the file's parts, without their folders.
	Siblings map[string]bool
}

// page is a sample, with the columns that have values sorted by kind.
type page struct {
	Sample
	rows, typed int
	texts       []*array.String
	// heading is the name of the first column of text.
	heading string
}

// IsTable tells a table from notes, from a few facts, and from a list of the file's other parts.
func (s Sample) IsTable() bool {
	p := pageOf(s)
	switch {
	case s.OneRecord:
		return !isNamedAsNotes(s.Name)
	case p.width() == 0, p.listsParts(), p.isProse():
		return false
	case p.rows > fewRows, p.width() > 2 && p.typed > 0:
		return true
	case p.width() == 1:
		return !p.isCover()
	}
	return !p.isFacts() && !p.isNotes()
}

func pageOf(s Sample) page {
	p := page{Sample: s, rows: int(s.Rows.NumRows())}
	for i, field := range s.Columns {
		switch text, isText := s.Rows.Column(i).(*array.String); {
		case s.Rows.Column(i).NullN() == p.rows:
		case isText && field.Possible == nil:
			p.heading = cmp.Or(p.heading, field.Name)
			p.texts = append(p.texts, text)
		default:
			p.typed++
		}
	}
	return p
}

func (p page) width() int { return p.typed + len(p.texts) }

// listsParts finds checksums, a manifest or a table of contents. Figures beside the names of sheets are a summary, and so a table.
func (p page) listsParts() bool {
	namesPart := func(text string) bool { return p.Siblings[path.Base(text)] && (p.typed == 0 || path.Ext(text) != "") }
	namesParts := func(column *array.String) bool { return mostly(column, namesPart) && !repeatsFirst(column) }
	hasChecksums := p.typed == 0 && p.width() <= 2 && mostly(p.texts[0], checksum().MatchString)
	return hasChecksums && (!p.Named || checksum().MatchString(p.heading)) || slices.ContainsFunc(p.texts, namesParts)
}

// repeatsFirst tells a column of each row's source from a list.
func repeatsFirst(column *array.String) bool {
	for row := 1; row < column.Len(); row++ {
		if column.Value(row) == column.Value(0) {
			return true
		}
	}
	return false
}

// isProse finds lines of text that no header names, or that do not split evenly.
func (p page) isProse() bool {
	isRagged := 2*p.Rows.Column(len(p.Columns)).NullN() <= p.rows
	switch {
	case p.typed > 0:
		return false
	case isRagged:
		return true
	case len(p.texts) == 1:
		return !p.Named || isNamedAsNotes(p.Name) || hasSentences(p.texts[0]) || isSentence(p.heading)
	}
	return p.rows <= fewRows && hasSentences(p.texts[0]) && (!p.Named || isSentence(p.heading))
}

// isCover finds, in one column, a lone value or a few lines that speak of the document.
func (p page) isCover() bool {
	const mostLines = 8
	speaksOfIt := coverWord().MatchString(p.Columns[0].Name) || p.typed == 0 && count(p.texts[0], coverWord().MatchString) > 0
	return p.rows == 1 && !p.Named || p.rows <= mostLines && speaksOfIt
}

// isFacts finds labels beside values, or keys beside values of no one type.
func (p page) isFacts() bool {
	if p.width() != 2 || p.texts == nil {
		return false
	}
	keys := p.texts[0]
	isCoded := mostly(keys, func(key string) bool { return strings.ContainsAny(key, "0123456789") })
	return hasLabels(keys) || mostly(keys, factKey().MatchString) || p.typed == 0 && !isCoded && hasMixedKinds(p.texts[1])
}

// isNotes finds words under the name of notes, numbered notes, and settings.
func (p page) isNotes() bool {
	if p.texts == nil {
		return false
	}
	if p.typed == 0 {
		return isNamedAsNotes(p.Name) || !p.Named && isNamedAsNotes(p.texts[0].Value(0))
	}
	isHeadedAsNotes := !p.Named || isNamedAsNotes(p.heading) || isNamedAsNotes(p.Columns[0].Name) || isNamedAsNotes(p.Name)
	return isHeadedAsNotes && hasSentences(p.texts[0]) || !p.Named && isNamedAsNotes(p.Name)
}

// mostly reports whether more than half of a column's values pass a test.
func mostly(column *array.String, is func(string) bool) bool {
	return 2*count(column, is) > column.Len()-column.NullN()
}

func count(column *array.String, is func(string) bool) (passed int) {
	for row := range column.Len() {
		if column.IsValid(row) && is(column.Value(row)) {
			passed++
		}
	}
	return passed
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
		case len(text) == 0, value.IsMarker(text):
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
