package detect

import (
	"bytes"
	"fmt"
	"strings"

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

// isUsualDelimiter is false for the marks that are also common in prose.
func isUsualDelimiter(delimiter string) bool {
	return !strings.Contains(settings.Whitespace+" :#=^~", delimiter)
}

func (d *textDetector) delimiterIsSet() bool {
	return d.settings.Delimiter != "" || len(d.settings.Delimiters) > 0
}

func (d *textDetector) delimiterIsGiven() bool { return d.delimiterIsSet() || d.announced != "" }

func (d *textDetector) contains(delimiter string) bool {
	return bytes.Contains(d.data[d.start:], []byte(written(delimiter)))
}

func (d *textDetector) baseDialect() csv.Dialect {
	base := csv.Dialect{Newline: d.newline, Quote: '"'}
	if d.settings.Comment != nil {
		base.Comment = settings.Mark(*d.settings.Comment)
	}
	return base
}

// chooseDialect returns the head in the dialect that makes the most regular and best typed table.
func (d *textDetector) chooseDialect() *text {
	base := d.baseDialect()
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
		return d.preferCompound(d.amongAll(base))
	}
	best, _ := d.bestQuoting(base, 0)
	return best
}

func (d *textDetector) amongAll(base csv.Dialect) *text {
	best, score := d.bestTable(base)
	if score < momentsPrior || best.splitsOneNumber() {
		if single := d.singleColumn(base); single != nil && d.prefersSingle(single, best, score) {
			d.because("delimiter", "nothing splits the lines into a table, so there is one column")
			return single
		}
	}
	if best == nil {
		base.Delimiter.Text = ","
		best, _ = d.bestQuoting(base, 1)
	}
	d.because("delimiter", fmt.Sprintf("it makes the most regular and best typed table: %.0f%% of the first rows have %d fields",
		100*best.regularity(d.tableLine), best.width))
	return best
}

// bestTable returns the text as the candidate with the best score splits it, or nil if none scores.
func (d *textDetector) bestTable(base csv.Dialect) (best *text, bestScore float64) {
	for _, c := range candidates {
		if c.prior <= bestScore || !d.contains(c.text) {
			continue
		}
		base.Delimiter.Text = c.text
		if t, score := d.bestQuoting(base, bestScore/c.prior); score*c.prior > bestScore {
			best, bestScore = t, score*c.prior
		}
	}
	return best, bestScore
}

// written is a delimiter as the text has it.
func written(delimiter string) string {
	if delimiter == settings.Whitespace {
		return " "
	}
	return delimiter
}

// singleColumn returns the text under the first candidate that leaves it in one column, or nil.
func (d *textDetector) singleColumn(base csv.Dialect) *text {
	for _, c := range candidates {
		base.Delimiter.Text = c.text
		if t, _ := d.bestQuoting(base, 1); t.isOneColumn() {
			return t
		}
	}
	return nil
}

func (d *textDetector) prefersSingle(single, table *text, tableScore float64) bool {
	if table == nil || table.splitsOneNumber() {
		return true
	}
	return single.cleanliness(d.tableLine)*singleColumnPrior > tableScore || single.holdsMoments()
}

// amongListed applies the fixed rule of the `delimiters` setting.
func (d *textDetector) amongListed(base csv.Dialect) settings.Delimiter {
	var best settings.Delimiter
	bestEven, bestCount := false, -1
	for _, listed := range d.settings.Delimiters {
		base.Delimiter, _ = settings.ParseDelimiter(listed) // validated
		t, _ := d.bestQuoting(base, 1)
		even, count := t.countDelimiters(d.tableLine)
		if even && !bestEven || even == bestEven && count > bestCount {
			best, bestEven, bestCount = base.Delimiter, even, count
		}
	}
	return best
}

// countDelimiters counts those of the first rows, and reports whether each has the same number, above 0.
func (t *text) countDelimiters(from int64) (even bool, total int) {
	const firstRows = 20
	var counts []int
	for i := 0; i < t.count() && len(counts) < firstRows; i++ {
		if t.rows[i].counts(from) {
			counts = append(counts, t.countOutsideQuotes(i))
		}
	}
	even = true
	for _, count := range counts {
		even = even && count > 0 && count == counts[0]
		total += count
	}
	return even, total
}

// countOutsideQuotes counts a row's delimiters, even where its quotes belong to another dialect.
func (t *text) countOutsideQuotes(i int) int {
	r := &t.rows[i]
	if t.splits[i].flaw == csv.Flawless || t.delimiter() == settings.Whitespace {
		return r.width - 1
	}
	return bytes.Count(t.outsideQuotes(i), []byte(t.delimiter()))
}

// outsideQuotes returns a row's text with a lone quote in place of each quoted part.
func (t *text) outsideQuotes(i int) (outside []byte) {
	quote := t.splitter.Quote
	for n, part := range bytes.Split(t.rows[i].written, []byte{quote}) {
		if n%2 == 0 {
			outside = append(outside, part...)
		} else {
			outside = append(outside, quote)
		}
	}
	return outside
}
