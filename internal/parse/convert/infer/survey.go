package infer

import (
	"bytes"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// sample is a column's cells, with the rows that are too damaged to judge by.
type sample struct {
	*cells.Column
	damaged map[int]bool
}

func (s sample) judges(row int) bool { return !s.damaged[row] && !column.IsError(s.Column, row) }

// survey looks for the readings of a sample.
type survey struct {
	sample
	locale
	rules *Rules
	want  *schema.Type // if one is declared
}

// evidence is what a survey has found.
type evidence struct {
	// blank says that there were only nulls, marks for no value and bounds.
	blank bool
	// readings fit every value but words and bounds or, if the column is mixed, fit the most.
	readings schema.Readings
	mixed    bool
	// agree says that all the readings give the same values, as they do for 01/01/2026.
	agree   bool
	example string
	outcome // of the first reading
}

// run tries the readings of the first value that has any, and then those of the values that these do not fit.
func (s *survey) run() evidence {
	first, queue, passed := s.firstReadable()
	if queue == nil {
		blank := passed.words+passed.others+passed.fits == 0
		return evidence{blank: blank, mixed: !blank, outcome: passed}
	}
	text, _, _ := s.rules.Value(s.Column, first)
	example := string(text)
	var fitting, nearest []trial
	for i := 0; i < len(queue); i++ {
		mostOthers := column.FewWords
		if fitting != nil {
			mostOthers = 0
		}
		t := s.try(queue[i], mostOthers)
		if t.others == 0 && t.fits > 0 {
			fitting = append(fitting, t)
			queue = enqueue(queue, s.rivals(t.Reading, example))
			continue
		}
		nearest = keepNearest(nearest, t)
		for _, row := range t.examples {
			queue = enqueue(queue, s.guesses(row))
		}
	}
	e := evidenceOf(fitting)
	if fitting == nil {
		e = evidenceOf(nearest)
		e.mixed = true
	}
	e.example = example
	return e
}

// firstReadable finds the first value that has a reading, and its guesses. It
// gives up once the column must be text, and then tells what it has passed.
func (s *survey) firstReadable() (row int, guesses []schema.Reading, passed outcome) {
	var mark []byte // a dead sensor repeats it
	for ; row < s.Len && 2*passed.words <= s.Len && passed.others <= column.FewWords; row++ {
		if bytes.Equal(s.Raw(row), mark) {
			continue
		}
		text, _, null := s.rules.Value(s.Column, row)
		if null || value.IsMarker(text) {
			mark = s.Raw(row)
			continue
		}
		if !s.judges(row) || value.IsBound(text) {
			continue
		}
		hasDigit := value.HasDigit(text)
		if _, isBool := value.Bool(text); hasDigit || isBool {
			guesses = s.guesses(row)
		}
		switch {
		case guesses != nil:
			return row, guesses, passed
		case hasDigit:
			passed.others++
		case isInfinity(text): // alone it proves nothing, since INF is a word too
			passed.fits++
		default:
			passed.words++
		}
	}
	return row, nil, passed
}

func isInfinity(text []byte) bool {
	_, ok := value.Infinity(text)
	return ok
}

func enqueue(queue, more []schema.Reading) []schema.Reading {
	const mostGuesses = 12
	for _, r := range more {
		// A trial finds its currency by itself.
		same := func(other schema.Reading) bool {
			return other.Spelling == r.Spelling && (other.Sign == schema.Percent) == (r.Sign == schema.Percent)
		}
		if len(queue) < mostGuesses && !slices.ContainsFunc(queue, same) {
			queue = append(queue, r)
		}
	}
	return queue
}

// keepNearest keeps the trials that fit the most values.
func keepNearest(nearest []trial, t trial) []trial {
	switch {
	case t.fits == 0:
	case nearest == nil || t.fits > nearest[0].fits:
		return []trial{t}
	case t.fits == nearest[0].fits && t.Reading != nearest[0].Reading:
		return append(nearest, t)
	}
	return nearest
}

func evidenceOf(trials []trial) evidence {
	if trials == nil {
		return evidence{}
	}
	e := evidence{outcome: trials[0].outcome, agree: trials[0].Type.IsTemporal()}
	for _, t := range trials {
		e.readings = append(e.readings, t.Reading)
		e.agree = e.agree && t.checksum == trials[0].checksum
	}
	e.readings = e.readings.Weighed()
	return e
}

// admits reports whether a reading makes a typed column, given the values that are not plainly of it.
// Integers among words are as likely sizes or codes, and (0.03) among plain numbers an estimate.
func (e *evidence) admits(r schema.Reading) bool {
	takesStrays := r.Type.IsTemporal() || r.Type.IsNumber() && r.Type != intType && !r.BareExponent
	if e.strays() > 0 && (!takesStrays || e.strays() >= e.fits) {
		return false
	}
	return !e.parentheses || column.TakesParentheses(r.Sign, r.Spelling)
}

// isText reports whether no later value can give the column a type.
func (e *evidence) isText() bool {
	return !e.blank && (e.mixed || !slices.ContainsFunc(e.readings, e.admits))
}

// mostlyIdentifiers reports whether most values are such as A-77, and not all the same. It looks at rows from all over the sample.
func (s *survey) mostlyIdentifiers() bool {
	const rowsToSee = 200
	var values, identifiers int
	var first string
	varied := false
	for row := 0; row < s.Len; row += 1 + s.Len/rowsToSee {
		text, _, null := s.rules.Value(s.Column, row)
		if null || value.IsMarker(text) || !s.judges(row) {
			continue
		}
		values++
		if !isIdentifier(text) {
			continue
		}
		if identifiers == 0 {
			first = string(text)
		}
		identifiers++
		varied = varied || string(text) != first
	}
	return varied && 2*identifiers > values
}

// isIdentifier reports whether text has digits, but is not plainly a quantity.
func isIdentifier(text []byte) bool {
	if !value.HasDigit(text) || value.IsBound(text) {
		return false
	}
	if amount, ok := value.ReadAmount(text); ok {
		text = amount.Digits
	}
	spellings := value.NumberSpellings(text, []string{".", ","}, value.GroupMarks)
	var n value.Number
	return spellings == nil || n.Parse(text, &spellings[0]) && n.BareExponent()
}

// onlyNaN reports whether the values are all NaN, which unlike the other markers can only stand for a number.
func (s *survey) onlyNaN() bool {
	found := false
	for i := range s.Len {
		text, _, null := s.rules.Value(s.Column, i)
		if !null && !value.IsNaN(text) {
			return false
		}
		found = found || !null
	}
	return found
}

func (s *survey) allQuoted() bool {
	for i := range s.Len {
		if raw := s.Raw(i); len(raw) > 0 && raw[0] != s.Quote && !value.IsMarker(raw) {
			return false
		}
	}
	return true
}

// inFormat is the evidence for a column whose format is declared.
func (s *survey) inFormat(format string) evidence {
	var example []byte
	for i := 0; i < s.Len && example == nil; i++ {
		if text, _, null := s.rules.Value(s.Column, i); !null && !value.IsMarker(text) {
			example = text
		}
	}
	return evidenceOf([]trial{s.convert(s.timeGuess(format, example), column.FewWords)})
}
