package infer

import (
	"cmp"
	"slices"
	"strings"

	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// infer surveys a column, and drafts as much of its decision as the other columns have no say in.
func (c *Column) infer(cells sample, declared Declaration) {
	c.draft = c.Decision()
	c.draft.Lenient = declared.Type != nil || declared.Format != ""
	c.draft.Fixed = c.draft.Lenient && !declared.Widens
	s := survey{sample: cells, locale: c.locale, rules: c.rules, want: declared.Type}
	switch {
	case declared.Type != nil && declared.Type.Kind == schema.String, !c.draft.Lenient && !c.rules.infersTypes:
	case declared.Format != "":
		c.evidence = s.inFormat(declared.Format)
		c.draft.TakesISO = s.Errors
		c.draft.Type = *cmp.Or(declared.Type, &c.readings[0].Type)
	case declared.Type != nil:
		c.evidence = s.run()
		c.draft.Type = *declared.Type
	case s.Nested != nil:
		c.inferNested(cells)
	default:
		c.evidence = s.run()
		c.draftUndeclared(&s)
	}
	if declared.BySetting {
		c.draft.Declares = declared.typeForFeed(c.draft.Type)
	}
}

func (c *Column) inferNested(s sample) {
	if lacksKeys(s.Column) {
		c.inferKeyless(s)
		return
	}
	c.draft.Type.Kind = s.Nested.Kind
	c.decide(c.draft)
	if s.Nested.Kind == schema.List {
		s.damaged = nil
	}
	c.inferMembers(s.Nested.Members, s.damaged)
}

func (c *Column) draftUndeclared(s *survey) {
	d := &c.draft
	switch {
	case c.blank:
		d.Open = true
		if s.onlyNaN() {
			d.Type.Kind = schema.Float
			d.NaNIsNull = true
		}
	case c.isText():
		d.Identifiers = c.identifiers || c.others > 0 && s.mostlyIdentifiers()
		d.QuotedOnly = s.Typed && !s.Errors && s.allQuoted()
	case c.readings[0].BareExponent:
		d.Identifiers = s.mostlyIdentifiers()
	}
}

// shareEvidence lets the file's other columns go by what this one shows.
func (c *Column) shareEvidence() {
	if c.isText() || c.readings == nil {
		return
	}
	first := c.readings[0].Spelling
	if strings.Contains(first.Format, "%d.") || strings.Contains(first.Format, "%m.") {
		c.rules.CommaLikely = true
	}
	if len(c.readings) == 1 && !c.draft.Lenient {
		c.rules.Proved.Add(first)
	}
}

// resolve decides each column, now that the evidence of all of them is in.
func (c *Column) resolve() {
	for _, member := range c.members {
		member.resolve()
	}
	if c.Type().IsNested() {
		return
	}
	switch {
	case c.draft.Lenient:
		c.resolveDeclared()
	case c.readings == nil:
		c.draft.Readers = c.rules.KnownSpellings(c.draft.Field)
	case c.isText():
		c.notice = c.mixtureNotice()
	default:
		c.resolveInferred()
	}
	c.decide(c.draft)
}

// likeliest chooses among the readings, if anything in the file does. One that is only assumed proves nothing.
func (c *Column) likeliest() (r schema.Reading, assumed, ok bool) {
	if likely := c.readings.Following(c.rules.Proved); len(likely) == 1 {
		if len(c.readings) > 1 && !isPlain(likely[0]) {
			c.notice = report.Infof("has values with two readings, and was read as the other columns are written (%s); set %s to decide",
				describe(likely[0].Spelling), settingFor(c.readings))
		}
		return likely[0], false, true
	}
	if at := slices.IndexFunc(c.readings, isPlain); at >= 0 && !c.rules.DoubtsDot(c.readings[at].Sign) {
		return c.readings[at], true, true
	}
	return c.readings[0], true, c.rules.Whole && c.agree
}

func isPlain(r schema.Reading) bool { return r.Spelling == schema.Spelling{Decimal: "."} }

func (c *Column) resolveInferred() {
	d := &c.draft
	r, assumed, ok := c.likeliest()
	if ok && !c.admits(r) {
		c.notice = c.mixtureNotice()
		return
	}
	if !ok || r.BareExponent || r.TwoCenturies {
		d.Open = true
		d.Possible = c.readings
		if ok && !assumed {
			d.Possible = schema.Readings{r}
		}
		c.ambiguous = true
		c.notice = undecidedNotice(d.Possible)
		return
	}
	d.Type, d.Narrow = r.Type, r.Narrow
	d.HasWords = c.words > 0
	d.Open = assumed && r.Type.IsTemporal()
	c.choose(r, assumed)
}

// resolveDeclared finds how a declared type is written, and a timestamp's zone and unit.
func (c *Column) resolveDeclared() {
	d := &c.draft
	var r schema.Reading
	if c.readings == nil {
		d.Readers = c.rules.KnownSpellings(d.Field)
	} else {
		var assumed, ok bool
		r, assumed, ok = c.likeliest()
		c.ambiguous = !ok
		c.choose(r, assumed)
	}
	if d.Type.Kind == schema.Timestamp {
		d.Type.UTC = d.Type.UTC || r.Type.UTC || c.zone != nil
		d.Type.Nanos = d.Type.Nanos || r.Type.Nanos
	}
	// A feed may choose among the spellings, but not another type.
	d.Possible = slices.Clone(d.Possible)
	for i := range d.Possible {
		d.Possible[i].Type = d.Type
	}
}

func (c *Column) choose(r schema.Reading, assumed bool) {
	d := &c.draft
	d.Sign = r.Sign
	d.Readers = c.rules.Readers(r.Spelling, r.Sign)
	if assumed {
		d.Spellings = nil
		d.AssumesDot = r.Type.IsNumber() && !c.ambiguous
		if d.AssumesDot && c.rules.OtherWriter {
			c.readings = schema.Readings{r}
			return
		}
		d.Possible = c.readings
		return
	}
	c.readings = schema.Readings{r}
	if r.Spelling.Decimal != "" {
		d.Readers = c.rules.KnownSpellings(schema.Field{Spellings: []schema.Spelling{r.Spelling}})
	}
	if r.Spelling != (schema.Spelling{}) && !slices.Contains(d.Spellings, r.Spelling) {
		d.Spellings = append(slices.Clip(d.Spellings), r.Spelling)
	}
	if r.Spelling.ShortYear() && c.dateOrder == "" && c.example != "" {
		c.notice = report.Infof("has two-digit years, and was read as %s; set `date_order` if that is wrong", describe(r.Spelling))
	}
}

// mixtureNotice names the few words that keep a column text. Plain text needs no notice.
func (c *Column) mixtureNotice() report.Notice {
	if c.texts == nil || len(c.texts) > column.FewWords || c.identifiers || 2*c.fits < c.strays()+c.others {
		return report.Notice{}
	}
	return report.Warnf("is text because of %s among its %s values; set the column's `type` to rescue those and read the rest",
		report.Names(c.texts), strings.TrimSpace(c.readings[0].Type.String()+" "+c.readings[0].Sign))
}
