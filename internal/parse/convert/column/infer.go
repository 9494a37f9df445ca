package column

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// Inference guesses a reading from a value, and tests it by converting the
// whole sample. So the sample and every later value pass the same rules.

// fewWords is the most different words that still count as strays among values.
const fewWords = 5

// survey is what the sample showed about a column.
type survey struct {
	// readings fit the sample: all of it, or all but strays. More than one is an ambiguity.
	readings []reading
	// ambiguous says that nothing has chosen among the readings.
	ambiguous bool
	// assumed says that the reading in use is only the likelier one.
	assumed    bool
	example    string
	empty      bool // it has had no value
	read       bool // the file has this column
	deadSensor bool // it has had only NaN
	declaredAs string
	notice     string
}

// reading is one way to read a column, and how that went on the sample.
type reading struct {
	schema.Type
	schema.Spelling
	narrow         bool
	fits, misfits  int
	words          []string
	text           bool  // a misfit shows that the column is text, or there are too many
	checksum       int64 // of the values; these three only for dates and times
	least, highest int64
}

// sample is a column's cells, with the rows that are too damaged to judge by.
type sample struct {
	*cells.Column
	damaged map[int]bool
}

func (c *Column) infer(s sample, declared Declaration) {
	c.declared, c.widens = declared.Type != nil, declared.Widens
	switch {
	case c.declared && declared.Type.Kind == schema.String, !c.declared && declared.Format == "" && !c.rules.infer:
		return
	case s.Nested != nil && !c.declared:
		c.inferNested(s)
		return
	case declared.Format != "":
		c.inferFormatted(s, declared)
		return
	}
	queue, words := c.firstGuesses(s, declared.Type)
	var best reading
	var near []reading // those that fit as many values as the best
	for i := 0; i < len(queue); i++ {
		switch r := c.try(queue[i], s); {
		case r.misfits == 0:
			c.readings = append(c.readings, r)
			queue = c.withRival(queue, r, s)
		case c.readings == nil:
			if r.fits > best.fits || r.fits == best.fits && r.misfits < best.misfits {
				best = r
				near = near[:0]
			}
			if r.fits == best.fits && r.fits > 0 {
				near = append(near, r)
			}
			for _, word := range r.words {
				queue = merged(queue, c.guesses([]byte(word), s.Typed && !r.IsNumber(), s.Typed, declared.Type))
			}
		}
	}
	if c.declared {
		c.field.Type = *declared.Type
	}
	if c.readings == nil {
		c.settleForText(s, best, queue == nil && words == nil)
		c.readings = near
	}
}

func merged(queue, more []reading) []reading {
	const mostGuesses = 12
	for _, r := range more {
		same := func(other reading) bool { return other.Spelling == r.Spelling }
		if len(queue) < mostGuesses && !slices.ContainsFunc(queue, same) {
			queue = append(queue, r)
		}
	}
	return queue
}

// withRival adds the reading that takes a decimal mark for a grouping mark.
func (c *Column) withRival(queue []reading, r reading, s sample) []reading {
	rival := schema.Spelling{Decimal: otherMark(r.Decimal), Thousands: r.Decimal}
	if !r.IsNumber() || r.Kind == schema.Int || r.Thousands != "" || s.Typed ||
		!slices.Contains(c.rules.decimals, rival.Decimal) || !slices.Contains(c.rules.groups, rival.Thousands) {
		return queue
	}
	return merged(queue, []reading{{Type: schema.Type{Kind: schema.Int}, Spelling: rival}})
}

// firstGuesses returns the readings of the first value that has any, and the words before it.
func (c *Column) firstGuesses(s sample, want *schema.Type) (guesses []reading, words []string) {
	c.empty = true
	for i := 0; i < s.Len && len(words) <= fewWords; i++ {
		text, quoted, null := c.rules.Value(s.Column, i)
		if null || s.damaged[i] || s.Errors && !quoted && text[0] == '#' {
			continue
		}
		if c.empty = false; value.IsMarker(text) || slices.ContainsFunc(words, func(w string) bool { return w == string(text) }) {
			continue
		}
		if guesses = c.guesses(text, quoted, s.Typed, want); guesses != nil {
			c.example = string(text)
			return guesses, words
		}
		words = append(words, string(text))
	}
	return nil, words
}

// guesses lists the readings of one value.
func (c *Column) guesses(text []byte, quoted, typed bool, want *schema.Type) (found []reading) {
	isText := typed && quoted && want == nil
	if _, ok := value.Bool(text); ok && !isText && (want == nil || want.Kind == schema.Bool) {
		return []reading{{Type: schema.Type{Kind: schema.Bool}}}
	}
	if !isText && (want == nil && !value.IsGroupedIdentifier(text) || want != nil && want.IsNumber()) {
		spellings := value.NumberSpellings(text, c.rules.decimals, c.rules.groups)
		if typed && !quoted {
			spellings = value.NumberSpellings(text, []string{"."}, nil)
		} else if !bytes.ContainsAny(text, ".,") && spellings != nil {
			spellings = spellings[:1]
		}
		for _, spelling := range spellings {
			found = append(found, reading{Type: schema.Type{Kind: schema.Int}, Spelling: spelling})
		}
	}
	if found != nil || want != nil && !want.IsTemporal() {
		return found
	}
	for _, format := range value.TimeFormats(text, c.rules.dateOrder) {
		found = append(found, c.timeReading(format, text))
	}
	return found
}

// timeReading is the narrowest reading of a value in a format.
func (c *Column) timeReading(text string, example []byte) reading {
	r := reading{Type: schema.Type{Kind: schema.Date}, Spelling: schema.Spelling{Format: text}}
	if c.rules.Zone != nil {
		r.Zone = c.rules.Zone.Name
	}
	format, err := value.Known(text)
	if err != nil {
		return r
	}
	var m value.Moment
	if !format.Parse(example, &m) {
		m = value.Moment{HasClock: format.HasClock, HasOffset: format.HasOffset}
	}
	if !format.HasDate {
		r.Kind, r.Zone = schema.Time, ""
	} else if m.HasClock {
		r.Type = c.timestampFor(&m)
	}
	return r
}

func (c *Column) inferFormatted(s sample, declared Declaration) {
	var example []byte
	for i := 0; i < s.Len && example == nil; i++ {
		if text, _, null := c.rules.Value(s.Column, i); !null && !value.IsMarker(text) {
			example = text
		}
	}
	c.declared, c.takesISO = true, s.Errors
	r := c.try(c.timeReading(declared.Format, example), s)
	c.readings, c.field.Type = []reading{r}, *cmp.Or(declared.Type, &r.Type)
}

// try converts the sample, in growing steps so that a wrong reading is dropped early.
func (c *Column) try(r reading, s sample) reading {
	changes := c.rules.Changes
	trial := &Column{rules: c.rules, buffers: c.rules.spare, padded: c.padded}
	trial.become(schema.Field{Type: r.Type}, []schema.Spelling{r.Spelling})
	if c.declared && r.IsNumber() {
		trial.declared, trial.widens = true, true
	}
	for from, step := 0, 8; from < s.Len && !r.text && (r.misfits == 0 || c.readings == nil); from, step = from+step, step*8 {
		part := s.Slice(from, min(from+step, s.Len))
		_ = trial.Append(&part) // only nested columns can fail
		for _, misfit := range trial.Misfits {
			if !s.damaged[from+misfit.Row] && misfit.Reason != RepeatedTime && misfit.Reason != SkippedTime &&
				(!s.Errors || part.Raw(misfit.Row)[0] != '#') {
				r.addMisfit(misfit.Text, s.Typed && part.Raw(misfit.Row)[0] == s.Quote, &c.rules.number)
			}
		}
	}
	r.Type, r.narrow, r.fits = trial.field.Type, trial.field.Narrow, bytes.Count(trial.state, []byte{simd.Valid})
	if r.Order() != "" {
		r.summarise(trial)
	}
	c.rules.spare, c.rules.Changes, c.padded = trial.buffers, changes, trial.padded
	return r
}

func (r *reading) addMisfit(word string, isText bool, n *value.Number) {
	if r.misfits++; len(r.words) <= fewWords && !slices.Contains(r.words, word) {
		r.words = append(r.words, word)
	}
	// A number that does not fit as one is an identifier, or too long.
	r.text = r.text || len(r.words) > fewWords || r.IsNumber() && n.Parse([]byte(word), &r.Spelling) && (!isText || n.Identifier)
}

func (r *reading) summarise(trial *Column) {
	r.least, r.highest = math.MaxInt64, math.MinInt64
	for i, v := range trial.values {
		if trial.state[i] == simd.Valid {
			r.checksum, r.least, r.highest = r.checksum*31+v, min(r.least, v), max(r.highest, v)
		}
	}
}

// settleForText describes a column that no reading fits whole.
func (c *Column) settleForText(s sample, best reading, noValues bool) {
	switch {
	case c.declared:
		return
	case noValues && !c.empty && c.rules.onlyNaN(s.Column):
		c.field.Type.Kind, c.field.Open, c.deadSensor = schema.Float, true, true
		return
	case best.fits == 0:
		c.field.Open = noValues
	case !best.text && best.fits*10 >= best.misfits:
		c.field.Open = best.fits >= best.misfits
		c.notice = fmt.Sprintf("is text because of %s among its %s values; list those words under `missing` to read them as null, or set the column's `type` to rescue them",
			report.Names(best.words), best.Type)
	}
	c.quotedOnly = s.Typed && !s.Errors && !c.field.Open && allQuoted(s.Column)
}

// onlyNaN reports whether every value is NaN, which unlike the other markers can only stand for a number.
func (r *Rules) onlyNaN(src *cells.Column) bool {
	for i := range src.Len {
		if text, _, null := r.Value(src, i); !null && !value.IsNaN(text) {
			return false
		}
	}
	return true
}

func allQuoted(src *cells.Column) bool {
	for i := range src.Len {
		if raw := src.Raw(i); len(raw) > 0 && raw[0] != src.Quote && !value.IsMarker(raw) {
			return false
		}
	}
	return true
}

// reviewLateValues closes a column that was empty in the sample, if its first values are plainly text.
func (c *Column) reviewLateValues(src *cells.Column) {
	if guesses, words := c.firstGuesses(sample{Column: src}, nil); guesses == nil && words != nil {
		c.field.Open = false
		c.rules.Changes++
	}
}

func (c *Column) inferNested(s sample) {
	c.field.Type.Kind = s.Nested.Kind
	if s.Nested.Kind == schema.List {
		s.damaged = nil
	}
	c.inferMembers(s.Nested.Members, s.damaged)
}
