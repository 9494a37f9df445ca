package detect

import (
	"slices"

	"arrowfeed/internal/parse/settings"
)

// passFacts returns the text in the dialect of a table below facts, if there is one, and else its usual reading.
func (d *textDetector) passFacts(usual *text) *text {
	reach := d.reachOfFacts(&usual.head)
	if reach == 0 {
		return usual
	}
	best, bestScore := usual, 0.0
	for _, c := range d.rivals(usual, reach) {
		t := usual
		if c.text != usual.delimiter() {
			dialect := usual.splitter.Dialect
			dialect.Delimiter = settings.Delimiter{Text: c.text}
			t, _ = d.bestQuoting(dialect, 1)
		}
		line := t.lineUnderFacts(&usual.head, reach)
		if line == 0 || t != usual && usual.hasRowAt(line) {
			continue
		}
		below := *t
		below.startAt(line)
		if score := c.prior * below.cleanliness(line); score > bestScore && below.showsItsDelimiter() {
			best, bestScore = &below, score
		}
	}
	if best.delimiter() != usual.delimiter() {
		d.because("delimiter", "it makes a table of the last lines, and those above are titles or keys and values")
	}
	return best
}

// rivals are the delimiters that facts may have outvoted, without those that a few lines of prose have by chance.
func (d *textDetector) rivals(usual *text, reach int) []candidate {
	rowsOutnumberFacts := usual.count()-reach > 2*reach+severalRows
	if rowsOutnumberFacts || d.delimiterIsGiven() {
		return []candidate{{usual.delimiter(), 1}}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		return !d.contains(c.text) || !isUsualDelimiter(c.text) && c.text != settings.Whitespace
	})
}

// hasRowAt reports whether a line is split as the first one is, and as most are.
func (t *text) hasRowAt(line int64) bool {
	i := t.rowAt(int(line))
	return t.width > 1 && i < t.count() && t.rows[i].width == t.width && t.rows[0].width == t.width
}

// showsItsDelimiter asks more of blanks, which part the words of any text: rows of several fields, mostly values.
func (t *text) showsItsDelimiter() bool {
	if t.delimiter() != settings.Whitespace {
		return true
	}
	return t.width > 2 && newProfile(&t.head, t.top, nil).typed*2 > t.width
}
