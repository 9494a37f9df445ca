package detect

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// padding is a gap wider than the one between the words of a phrase.
const padding = "  "

func isPadded(text string) bool { return strings.Contains(text, padding) }

// extent is a range of characters in a line.
type extent struct{ start, end int }

// printedWord is a run of characters that are not blanks.
type printedWord struct {
	extent
	text string
}

// printedLine is a line as its words stand on a page.
type printedLine struct {
	number int64
	words  []printedWord
	// named says that the words are a header's whole names.
	named               bool
	isRule, startsBlock bool
	// unplaced says that tabs or quotes, and not positions, part the line.
	unplaced bool
	wide     bool
}

// printedLines returns those from a line on that are neither blank nor comments.
// It stops at one that is too long to have been laid out for a reader.
func (t *text) printedLines(from int64) (lines []*printedLine) {
	const longestLine = 8 << 10
	isEven := t.regularity(from) > 0.9
	for i := range t.rows {
		r := &t.rows[i]
		if !r.counts(from) {
			continue
		}
		if len(r.written) > longestLine {
			break
		}
		text := string(r.written)
		lines = append(lines, &printedLine{
			number:      r.line,
			words:       wordsOf(text),
			wide:        strings.ContainsFunc(text[:strings.LastIndexByte(strings.TrimRight(text, " "), ' ')+1], isWide),
			isRule:      isRule([]string{text}) && !strings.Contains(text, " - "),
			startsBlock: i == 0 || !t.rows[i-1].counts(from),
			unplaced:    strings.ContainsAny(text, "\t\r\n") || isEven && t.splits[i].quoted > 0,
		})
	}
	return lines
}

// hasWideCharacters reports whether a word follows one that a screen gives two places. Its writer may have counted either.
func (p *printedLine) hasWideCharacters() bool { return p.wide }

func isWide(r rune) bool {
	if r < utf8.RuneSelf {
		return false
	}
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}

func wordsOf(line string) (words []printedWord) {
	at := 0
	for text := range strings.SplitSeq(line, " ") {
		end := at + utf8.RuneCountInString(text)
		if text != "" {
			words = append(words, printedWord{extent{at, end}, text})
		}
		at = end + 1
	}
	return words
}

func (p *printedLine) end() int { return p.words[len(p.words)-1].end }

func (p *printedLine) isPadded() bool {
	at := 0
	for _, w := range p.words {
		if w.start-at >= len(padding) {
			return true
		}
		at = w.end
	}
	return false
}

func (p *printedLine) hasValues() bool {
	return slices.ContainsFunc(p.words, func(w printedWord) bool { return kindOf(w.text).isValue() })
}

// mayBeHeader allows a number inside a name, as in "Sensor 2", but not as a cell of its own.
func (p *printedLine) mayBeHeader() bool {
	for i, w := range p.words {
		continuesName := i > 0 && w.start-p.words[i-1].end == 1 && kindOf(p.words[i-1].text) == word
		if k := kindOf(w.text); k == moment || k == number && !continuesName {
			return false
		}
	}
	return len(p.words) > 1 && !p.isRule && !p.unplaced
}

// within returns the words that reach into an extent.
func (p *printedLine) within(e extent) []printedWord {
	from := sort.Search(len(p.words), func(i int) bool { return p.words[i].end > e.start })
	to := sort.Search(len(p.words), func(i int) bool { return p.words[i].start >= e.end })
	return p.words[from:max(from, to)]
}

// phrase joins words into one, with the blanks between them. It is zero if there are none.
func phrase(words []printedWord) (joined printedWord) {
	if len(words) == 0 {
		return joined
	}
	joined = words[0]
	for _, w := range words[1:] {
		joined.text += strings.Repeat(" ", w.start-joined.end) + w.text
		joined.end = w.end
	}
	return joined
}

// withNames returns the line with each name as one word, if it is those names.
func (p *printedLine) withNames(names []string) *printedLine {
	named := printedLine{number: p.number, named: true, startsBlock: true}
	rest := p.words
	for _, name := range names {
		count := len(strings.Fields(name))
		if count > len(rest) || phrase(rest[:count]).text != name {
			return p
		}
		if count > 0 {
			named.words = append(named.words, phrase(rest[:count]))
		}
		rest = rest[count:]
	}
	if len(rest) > 0 {
		return p
	}
	return &named
}

// bodyOf picks the lines that show where a table's columns are: its padded rows, up to any next table.
func bodyOf(lines []*printedLine) []*printedLine {
	const mostLines = 400
	var padded, all []*printedLine
	for _, line := range lines[:min(len(lines), mostLines)] {
		if line.startsBlock && len(all) > 0 && line.mayBeHeader() && all[len(all)-1].hasValues() {
			break
		}
		switch {
		case line.isRule, len(line.words) == 0:
		case line.isPadded():
			padded = append(padded, line)
			all = append(all, line)
		case len(line.words) > 1:
			all = append(all, line)
		}
	}
	if len(padded)*2 > len(all) {
		return padded
	}
	return all
}

// inkOf counts, for each position, the lines that have a character there.
func inkOf(lines []*printedLine) (ink []int) {
	for _, line := range lines {
		ink = append(ink, make([]int, max(line.end()-len(ink), 0))...)
		for _, w := range line.words {
			for at := w.start; at < w.end; at++ {
				ink[at]++
			}
		}
	}
	return ink
}

// extentsOver returns the runs of positions that have more ink than a level.
func extentsOver(ink []int, level int) (extents []extent) {
	for at, count := range ink {
		switch last := len(extents) - 1; {
		case count <= level:
		case last >= 0 && extents[last].end == at:
			extents[last].end++
		default:
			extents = append(extents, extent{at, at + 1})
		}
	}
	return extents
}

// withoutStrays leaves out the few lines that fill a gutter of all the others, as a number too wide for its column does.
func withoutStrays(header *printedLine, body []*printedLine) []*printedLine {
	if len(body) < severalRows {
		return body
	}
	ink := inkOf(withHeader(header, body))
	dense := extentsOver(ink, max(1, len(body)/10))
	kept := slices.Clone(body)
	for i := 1; i < len(dense); i++ {
		gutter := ink[dense[i-1].end:dense[i].start]
		if least := slices.Min(gutter); least > 0 {
			at := dense[i-1].end + slices.Index(gutter, least)
			kept = slices.DeleteFunc(kept, func(line *printedLine) bool { return len(line.within(extent{at, at + 1})) > 0 })
		}
	}
	if len(kept)*3 < len(body)*2 {
		return body
	}
	return kept
}

func withHeader(header *printedLine, body []*printedLine) []*printedLine {
	if header == nil {
		return body
	}
	return append([]*printedLine{header}, body...)
}
