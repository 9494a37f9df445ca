package detect

import (
	"slices"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// recallText reads a text as its feed remembers. The layout is nil if the text differs.
func (d *textDetector) recallText() (*text, *layout) {
	if d.known == nil || d.known.Delimiter == "" {
		return nil, nil
	}
	dialect := d.baseDialect()
	delimiter, err := settings.ParseDelimiter(settings.Literal(d.known.Delimiter))
	if isCompound(d.known.Delimiter) {
		delimiter, err = settings.Delimiter{Text: d.known.Delimiter}, nil
	}
	dialect.Delimiter = delimiter
	if err != nil || d.hasOtherDelimiter(dialect) {
		return nil, nil
	}
	t, l := d.recallIn(dialect)
	if l != nil && !d.delimiterIsSet() {
		d.because("delimiter", asEarlierFiles)
	}
	return t, l
}

func (d *textDetector) recallIn(dialect csv.Dialect) (*text, *layout) {
	if dialect.Delimiter.Text == settings.Whitespace && !d.delimiterIsGiven() {
		if t, l := d.recallAligned(); l != nil {
			return t, l
		}
	}
	t := d.recallQuoting(dialect)
	return t, d.recall(&t.head)
}

// hasOtherDelimiter reports whether a setting or the file names another, or has tabs where the feed had blanks.
func (d *textDetector) hasOtherDelimiter(remembered csv.Dialect) bool {
	if d.delimiterIsGiven() {
		return d.chooseDialect().delimiter() != remembered.Delimiter.Text
	}
	if remembered.Delimiter.Text != settings.Whitespace || !d.contains("\t") {
		return false
	}
	remembered.Delimiter.Text = "\t"
	return d.split(remembered).width == d.known.Width
}

// recallQuoting keeps the remembered quote and escape, unless the file plainly has others.
func (d *textDetector) recallQuoting(dialect csv.Dialect) *text {
	alone, _ := d.bestQuoting(dialect, 0)
	dialect = alone.splitter.Dialect
	if d.settings.Quote == nil {
		dialect.Quote = markOf(&d.known.Quote)
	}
	if d.settings.Escape == nil {
		dialect.Escape = markOf(&d.known.Escape)
	}
	remembered := d.splitUnder(d.known.Comment, dialect)
	showsDoubleQuotes := alone.splitter.Quote == '"' && alone.hasQuotes() && !remembered.hasQuotes()
	if showsDoubleQuotes || alone.soundRows(d.known.Width) > remembered.soundRows(d.known.Width) {
		return d.splitUnder(d.known.Comment, alone.splitter.Dialect)
	}
	return remembered
}

func (t *text) hasQuotes() bool {
	return slices.ContainsFunc(t.splits, func(split rowSplit) bool { return split.quoted > 0 })
}

// soundRows counts those that have a width and no flaw.
func (t *text) soundRows(width int) (count int) {
	for i := range t.rows {
		if t.rows[i].width == width && t.splits[i].flaw == csv.Flawless {
			count++
		}
	}
	return count
}

// proveText adds the dialect to a proved layout. A few rows do not prove marks that prose has too.
func (d *textDetector) proveText(l *layout) *schema.TableLayout {
	proved := d.prove(l)
	markedAsProse := !isUsualDelimiter(d.Delimiter.Text) || d.Quote == '\''
	if proved == nil || markedAsProse && l.count()-l.data < severalRows {
		return nil
	}
	proved.Delimiter = d.Delimiter.Text
	if d.Aligned == nil {
		proved.Quote = csv.MarkText(d.Quote)
		proved.Escape = csv.MarkText(d.Escape)
	} else if proved.Spans == nil {
		proved.Quote = `"` // for a later file that is split at blanks
		proved.Spans = d.Aligned.Spans
	}
	if !l.recalled {
		proved.Comment = d.CommentMark
	}
	return proved
}
