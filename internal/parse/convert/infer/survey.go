package infer

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// fewWords is the most different words that still count as strays among values.
const fewWords = 5

// survey is what the sample showed about a column.
type survey struct {
	// draft is the decision until resolve has made it.
	draft column.Decision
	// readings fit the sample: all of it, or all but strays. More than one is an ambiguity.
	readings []reading
	// ambiguous says that nothing has chosen among the readings.
	ambiguous bool
	// assumed says that the reading in use is only the likelier one.
	assumed    bool
	example    string
	empty      bool // it has had no value
	inFile     bool // the file has this column
	declared   bool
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
	c.draft = c.Decision()
	c.declared = declared.Type != nil
	c.draft.Fixed = (c.declared || declared.Format != "") && !declared.Widens
	switch {
	case c.declared && declared.Type.Kind == schema.String, !c.declared && declared.Format == "" && !c.rules.infersTypes:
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
		c.draft.Type = *declared.Type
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
	rival := schema.Spelling{Decimal: column.OtherMark(r.Decimal), Thousands: r.Decimal}
	if !r.IsNumber() || r.Kind == schema.Int || r.Thousands != "" || s.Typed ||
		!slices.Contains(c.rules.Decimals, rival.Decimal) || !slices.Contains(c.rules.Groups, rival.Thousands) {
		return queue
	}
	return merged(queue, []reading{{Type: schema.Type{Kind: schema.Int}, Spelling: rival}})
}

// firstGuesses returns the readings of the first value that has any, and the words before it.
func (c *Column) firstGuesses(s sample, want *schema.Type) (guesses []reading, words []string) {
	c.empty = true
	for i := 0; i < s.Len && len(words) <= fewWords; i++ {
		text, quoted, null := c.rules.Value(s.Column, i)
		if null || s.damaged[i] || column.IsError(s.Column, i) {
			continue
		}
		c.empty = false
		if value.IsMarker(text) || slices.ContainsFunc(words, func(w string) bool { return w == string(text) }) {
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
		spellings := value.NumberSpellings(text, c.rules.Decimals, c.rules.Groups)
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
		r.Type = c.rules.TimestampFor(&m)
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
	c.declared = true
	c.draft.TakesISO = s.Errors
	r := c.try(c.timeReading(declared.Format, example), s)
	c.readings = []reading{r}
	c.draft.Type = *cmp.Or(declared.Type, &r.Type)
}

// try converts the sample, in growing steps so that a wrong reading is dropped early.
func (c *Column) try(r reading, s sample) reading {
	trial := c.rules.trial
	trial.Become(column.Decision{
		Field:   schema.Field{Type: r.Type},
		Readers: []schema.Spelling{r.Spelling},
		Lenient: c.declared && r.IsNumber(),
	})
	for from, step := 0, 8; from < s.Len; from, step = from+step, step*8 {
		if r.text || r.misfits > 0 && c.readings != nil {
			break
		}
		part := s.Slice(from, min(from+step, s.Len))
		trial.Append(&part)
		for _, misfit := range trial.Misfits {
			if s.tellsOfType(from+misfit.Row, misfit.Reason) {
				r.addMisfit(misfit.Text, s.Typed && part.Raw(misfit.Row)[0] == s.Quote)
			}
		}
	}
	values, state := trial.Values()
	r.Type = trial.Type()
	r.narrow = trial.Decision().Narrow
	r.fits = bytes.Count(state, []byte{simd.Valid})
	if r.Order() != "" {
		r.summarise(values, state)
	}
	return r
}

// tellsOfType reports whether a misfit speaks against a reading.
func (s sample) tellsOfType(row int, reason string) bool {
	return !s.damaged[row] && !column.IsError(s.Column, row) && reason != column.RepeatedTime && reason != column.SkippedTime
}

func (r *reading) addMisfit(word string, isText bool) {
	var n value.Number
	r.misfits++
	if len(r.words) <= fewWords && !slices.Contains(r.words, word) {
		r.words = append(r.words, word)
	}
	// A number that does not fit as one is an identifier, or too long.
	r.text = r.text || len(r.words) > fewWords || r.IsNumber() && n.Parse([]byte(word), &r.Spelling) && (!isText || n.Identifier)
}

func (r *reading) summarise(values []int64, state []byte) {
	r.least, r.highest = math.MaxInt64, math.MinInt64
	for i, v := range values {
		if state[i] == simd.Valid {
			r.checksum = r.checksum*31 + v
			r.least, r.highest = min(r.least, v), max(r.highest, v)
		}
	}
}

// settleForText describes a column that no reading fits whole.
func (c *Column) settleForText(s sample, best reading, noValues bool) {
	switch {
	case c.declared:
		return
	case noValues && !c.empty && c.rules.onlyNaN(s.Column):
		c.draft.Type.Kind = schema.Float
		c.draft.Open = true
		c.draft.NaNIsNull = true
		return
	case best.fits == 0:
		c.draft.Open = noValues
	case !best.text && best.fits*10 >= best.misfits:
		c.draft.Open = best.fits >= best.misfits
		c.notice = fmt.Sprintf("is text because of %s among its %s values; list those words under `missing` to read them as null, or set the column's `type` to rescue them",
			report.Names(best.words), best.Type)
	}
	c.draft.QuotedOnly = s.Typed && !s.Errors && !c.draft.Open && allQuoted(s.Column)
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

func (c *Column) inferNested(s sample) {
	c.draft.Type.Kind = s.Nested.Kind
	c.decide(c.draft)
	if s.Nested.Kind == schema.List {
		s.damaged = nil
	}
	c.inferMembers(s.Nested.Members, s.damaged)
}
