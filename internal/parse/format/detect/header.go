package detect

import "strings"

// findHeader looks above a row for the header of a table that has typed columns.
func (l *layout) findHeader(until int) {
	data, wordy := l.findTop(l.topRow(), until)
	if wordy < 0 || l.width == 2 {
		data, wordy = l.pastFacts(data, wordy, until)
	}
	l.data = data
	if wordy < 0 {
		l.header = l.doubtfulHeader()
		return
	}
	if best := l.bestNames(wordy); !l.at(best).comment || l.commentIsHeader(best) {
		l.header = best
	}
}

// findTop returns the first row of data from one row until another, and the last wordy row above it.
func (l *layout) findTop(from, until int) (data, wordy int) {
	wordy = -1
	for data = from; data < until; data++ {
		r := l.at(data)
		underWords := wordy >= 0
		switch {
		case l.isWordy(data) && (!underWords || !l.isData(data)):
			wordy = data
		case l.isData(data):
			return data, wordy
		case underWords && !r.comment && r.width >= l.width && l.leads(r):
			return data, wordy // a first row with some bad values
		}
	}
	return data, wordy
}

// bestNames picks, of the rows that stand together from a wordy one upwards, the one with the best names.
func (l *layout) bestNames(wordy int) int {
	best := wordy
	for i := wordy - 1; i >= l.topRow() && l.standsWith(i, wordy); i-- {
		if l.isWordy(i) && l.outranks(i, best) {
			best = i
		}
	}
	return best
}

// standsWith reports whether a row is in the same block of headings as a wordy one below it.
func (l *layout) standsWith(i, wordy int) bool {
	r, below := l.at(i), l.at(wordy)
	widthAgrees := r.width == below.width || below.width != l.width || r.isRule()
	if r.comment != below.comment || !widthAgrees {
		return false
	}
	return l.isWordy(i) || l.isUnits(i) || r.isRule() && l.isUnits(i+1)
}

// outranks reports whether an upper row makes a better header than a lower one.
func (l *layout) outranks(upper, lower int) bool {
	tolerance := 0.15
	if upper == 0 && !l.at(upper).hasValues() {
		tolerance = 0.35 // short names look like units
	}
	better := l.nameScore(upper) - l.nameScore(lower)
	if better > 0 {
		return true
	}
	nearlyAsGood := better > -tolerance
	return nearlyAsGood && l.continues(upper, lower) || l.isUnits(lower) && !l.isUnits(upper)
}

// continues reports whether a lower row may belong to a table that starts at an upper one.
func (l *layout) continues(upper, lower int) bool {
	if l.isSerialOverNames(upper, lower) {
		return false
	}
	above, below := l.at(upper), l.at(lower)
	// In two columns the upper may as well be a fact such as "site,north".
	mayBeFact := l.width <= 2 && !above.repeats(below)
	return above.width == below.width && (!mayBeFact || l.typed < 2 && l.startsBlock(upper))
}

// isSerialOverNames finds a model or serial number, over names that need no help.
func (l *layout) isSerialOverNames(upper, lower int) bool {
	hasDigits := func(i int) bool { return strings.ContainsFunc(l.at(i).cells[0], isDigit) }
	if !hasDigits(upper) || hasDigits(lower) {
		return false
	}
	return l.typed > 1 && l.nameScore(lower) > 0.9 && !l.isUnits(lower)
}

// startsBlock reports whether a row has nothing like it just above.
func (l *layout) startsBlock(i int) bool {
	if i == 0 {
		return true
	}
	above := l.at(i - 1)
	return above.width != l.at(i).width || above.comment || above.filled() < 2
}

// commentIsHeader reports whether a comment has a name for each column, and no prose lies between it and the data.
func (l *layout) commentIsHeader(header int) bool {
	r := l.at(header)
	markStandsApart := r.width == l.width+1
	if r.hasValues() || r.width != l.width && !markStandsApart {
		return false
	}
	for i := header + 1; i < l.data; i++ {
		between := l.at(i)
		hasText := strings.Trim(strings.Join(between.cells, ""), "#-= ") != ""
		if between.comment && hasText && !l.isUnits(i) {
			return false
		}
	}
	return true
}

// pastFacts looks past a short run of facts such as "serial,1234" for a gap, a header and a longer table.
func (l *layout) pastFacts(data, wordy, until int) (int, int) {
	const longestRun = 40
	for gap := data + 1; gap < min(until, data+longestRun); gap++ {
		if r := l.at(gap); r.filled() > 0 && !r.isRule() {
			continue
		}
		later, header := l.findTop(gap, until)
		startsWithLabel := l.at(data).kinds[0] == word
		if header < 0 || !startsWithLabel {
			continue
		}
		longer := until-later > gap-data
		if wordy < 0 || longer && !l.at(header).repeats(l.at(wordy)) {
			return later, header
		}
	}
	return data, wordy
}

// doubtfulHeader is the first row above the data that is not plainly data, nor a title.
func (l *layout) doubtfulHeader() int {
	for i := range l.data {
		r := l.at(i)
		if _, misfits := l.fit(r); misfits == 0 || r.comment || r.isRule() {
			continue
		}
		spansTable := r.width == l.width && l.isMostlyFilled(r)
		onlyWordsAbove := l.data == 1 && r.filled() > 1 && !r.hasValues()
		if spansTable || onlyWordsAbove {
			return i
		}
	}
	return -1
}
