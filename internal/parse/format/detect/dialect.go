package detect

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/settings"
)

// candidate is a delimiter, with how much of a table's score it keeps for being usual.
type candidate struct {
	text  string
	prior float64
}

var candidates = []candidate{
	{",", 1}, {";", 0.99}, {"\t", 0.995}, {"|", 0.97}, {"\x01", 0.97}, {"\x1f", 0.97},
	{"^", 0.85}, {"~", 0.85}, {"#", 0.85}, {settings.Whitespace, 0.66}, {" ", 0.659}, {":", 0.6}, {"=", 0.5},
}

// singleColumnPrior is below that of blanks, which must also show numbers to count.
// A column of timestamps beats them, since its blanks are inside its values.
const singleColumnPrior, momentsPrior = 0.6, 0.7

// newlineOf tells CR from LF by which of them ends the first line, or more lines.
func newlineOf(data []byte) byte {
	count := func(end string) int { return bytes.Count(data, []byte(end)) }
	first := bytes.IndexAny(data, "\r\n")
	startsWithCR := first >= 0 && first+2 < len(data) && data[first] == '\r' && data[first+1] != '\n' && data[first+2] != '\n' && bytes.Count(data[:first], []byte(`"`))%2 == 0
	if startsWithCR || count("\r")-count("\r\n")-count("\r\r\n") > count("\n") {
		return '\r'
	}
	return '\n'
}

func markOf(setting *string) byte {
	if mark := settings.Mark(*setting); mark != "" {
		return mark[0]
	}
	return 0
}

// sepLine reads the line with which some exports tell Excel their delimiter.
func sepLine(line []byte) (delimiter string, ok bool) {
	text := strings.Trim(string(line[:min(len(line), 16)]), `"`)
	if len(text) < len("sep=,") || !strings.EqualFold(text[:4], "sep=") {
		return "", false
	}
	delimiter = string([]rune(text[4:])[:1])
	return delimiter, strings.Trim(text[4:], delimiter+",;\"") == ""
}

// chooseDialect returns the head in the dialect that makes the most regular and best typed table.
func (d *detector) chooseDialect() *head {
	base := csv.Dialect{Newline: d.newline, Quote: '"'}
	if d.settings.Comment != nil {
		base.Comment = settings.Mark(*d.settings.Comment)
	}
	switch s := d.settings; {
	case len(s.Delimiters) > 0:
		base.Delimiter = d.amongListed(base)
		d.because("delimiter", "it is the best of `delimiters`")
	case s.Delimiter != "":
		base.Delimiter, _ = settings.ParseDelimiter(s.Delimiter) // validated
	case d.announced != "":
		base.Delimiter.Text = d.announced
		d.because("delimiter", "the sep= line names it")
	default:
		return d.amongAll(base)
	}
	best, _ := d.bestQuoting(base, 0)
	return best
}

func (d *detector) amongAll(base csv.Dialect) *head {
	var best *head
	var bestScore float64
	for _, c := range candidates {
		mark := c.text
		if mark == settings.Whitespace {
			mark = " "
		}
		if c.prior <= bestScore || !bytes.Contains(d.data[d.start:], []byte(mark)) {
			continue
		}
		base.Delimiter.Text = c.text
		if h, score := d.bestQuoting(base, bestScore/c.prior); score*c.prior > bestScore {
			best, bestScore = h, score*c.prior
		}
	}
	if bestScore < momentsPrior || best.splitsOneNumber() {
		for _, c := range candidates {
			base.Delimiter.Text = c.text
			h, _ := d.bestQuoting(base, 1)
			if !h.isOneColumn() {
				continue
			}
			if best == nil || best.splitsOneNumber() || h.cleanliness(d.tableLine)*singleColumnPrior > bestScore || h.holdsMoments() {
				d.because("delimiter", "nothing splits the lines into a table, so there is one column")
				return h
			}
			break
		}
	}
	if best == nil {
		base.Delimiter.Text = ","
		best, _ = d.bestQuoting(base, 1)
	}
	d.because("delimiter", fmt.Sprintf("it makes the most regular and best typed table: %.0f%% of the first rows have %d fields", 100*best.regularity(d.tableLine), best.width))
	return best
}

func (h *head) isOneColumn() bool {
	wider := 0
	for i := range h.rows {
		// A header may have names for fields that no row has used yet.
		if r := &h.rows[i]; r.width > 1 && !r.comment && (i > 0 || h.width > 1 || debrisIn(string(h.data[r.start:r.stop])) == 0) {
			wider++
		}
	}
	return wider*20 <= len(h.rows)
}

func (h *head) holdsMoments() bool {
	body := h.body(0)
	return len(body) > 0 && !slices.ContainsFunc(body, func(i int) bool { return value.TimeFormats([]byte(h.at(i).cells[0]), "") == nil })
}

// splitsOneNumber reports whether commas have cut a lone named column of numbers such as 12,5 in two.
func (h *head) splitsOneNumber() bool {
	if h.width != 2 || h.splitter.Delimiter.Text != "," || h.rows[0].width != 1 || h.rows[0].comment {
		return false
	}
	for i := 1; i < len(h.rows); i++ {
		if r := &h.rows[i]; !r.blank && !looksLikeNumber(string(h.data[r.start:r.stop])) {
			return false
		}
	}
	return true
}

// bestQuoting tries the quotes and escapes that the text gives reason to. It
// may return a score of 0 for a dialect that cannot beat the score to beat.
func (d *detector) bestQuoting(base csv.Dialect, toBeat float64) (best *head, bestScore float64) {
	quotes := []byte{'"'}
	if d.settings.Quote != nil {
		quotes[0] = markOf(d.settings.Quote)
	} else if encloses(d.data, '\'', base.Delimiter.Text) {
		quotes = append(quotes, '\'')
	}
	for _, base.Quote = range quotes {
		escapes := []byte{0}
		if d.settings.Escape != nil {
			if escapes[0] = markOf(d.settings.Escape); escapes[0] == base.Quote {
				escapes[0] = 0
			}
		} else if bytes.Contains(d.data, []byte{'\\', base.Quote}) || bytes.Contains(d.data, []byte(`\`+base.Delimiter.Text)) {
			escapes = append(escapes, '\\')
		}
		for _, base.Escape = range escapes {
			h := d.split(base)
			if score := h.score(d.tableLine, toBeat); best == nil || score > bestScore {
				best, bestScore = h, score
			}
		}
	}
	return best, bestScore
}

// encloses reports whether a character both starts and ends some field.
func encloses(data []byte, quote byte, delimiter string) bool {
	if delimiter == settings.Whitespace {
		delimiter = " "
	}
	opens, closes := false, false
	for at := 0; !opens || !closes; at++ {
		found := bytes.IndexByte(data[at:], quote)
		if found < 0 {
			return false
		}
		at += found
		isEdge := func(i int) bool { return i < 0 || i >= len(data) || strings.IndexByte("\r\n"+delimiter, data[i]) >= 0 }
		opens = opens || (isEdge(at-1) || data[at-1] == ' ' && isEdge(at-2)) && !bytes.HasPrefix(data[at+1:], []byte{quote})
		closes = closes || isEdge(at+1)
	}
	return true
}

// amongListed applies the fixed rule of the `delimiters` setting.
func (d *detector) amongListed(base csv.Dialect) settings.Delimiter {
	const firstLines = 20
	var best settings.Delimiter
	bestEven, bestCount := false, -1
	for _, listed := range d.settings.Delimiters {
		base.Delimiter, _ = settings.ParseDelimiter(listed) // validated
		h, _ := d.bestQuoting(base, 1)
		even, count, seen, width := true, 0, 0, 0
		for i := 0; i < len(h.rows) && seen < firstLines; i++ {
			if r := &h.rows[i]; !r.blank && !r.comment && r.line >= d.tableLine {
				fields := 1 + countOutsideQuotes(h, r)
				even, count, seen, width = even && fields > 1 && (seen == 0 || fields == width), count+fields-1, seen+1, fields
			}
		}
		if even && !bestEven || even == bestEven && count > bestCount {
			best, bestEven, bestCount = base.Delimiter, even, count
		}
	}
	return best
}

// countOutsideQuotes counts a row's delimiters, even where its quotes belong to another dialect.
func countOutsideQuotes(h *head, r *row) (count int) {
	if r.flaw == csv.Flawless || h.splitter.Delimiter.Text == settings.Whitespace {
		return r.width - 1
	}
	for i, part := range bytes.Split(h.data[r.start:r.stop], []byte{h.splitter.Quote}) {
		if i%2 == 0 {
			count += bytes.Count(part, []byte(h.splitter.Delimiter.Text))
		}
	}
	return count
}
