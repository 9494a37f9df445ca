package detect

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/settings"
)

// text is the head of a file in one dialect, and the source of its cells.
type text struct {
	head
	data     []byte
	splitter *csv.Splitter
	// splits has an entry for each row.
	splits []rowSplit
	// isLog says that the header is a directive, whose cells are already its names.
	isLog bool
}

// rowSplit is how a row came out of the text.
type rowSplit struct {
	start, end int
	flaw       csv.Flaw
	quoted     int  // how many fields have quotes
	loose      bool // it does not keep to aligned columns
}

var commentMarks = []string{"#", "//", "%", "!", "*", ";", "--"}

// hasMarkApart finds the comments of a preamble that mixes its marks.
func hasMarkApart(line []byte) bool {
	return slices.ContainsFunc(commentMarks, func(mark string) bool { return bytes.HasPrefix(line, []byte(mark+" ")) })
}

// leadingComment returns the mark that starts the file's first lines but few of the others.
func leadingComment(data []byte, d csv.Dialect) string {
	data = bytes.TrimLeft(data, "\r\n")
	for _, mark := range commentMarks {
		if !bytes.HasPrefix(data, []byte(mark)) || mark == d.Delimiter.Text {
			continue
		}
		for at := 0; at < len(data); {
			stop, next := d.LineEnd(data, at, true)
			if stop > at && !bytes.HasPrefix(data[at:], []byte(mark)) {
				return mark
			}
			at = next
		}
	}
	return ""
}

// split reads the first rows in a dialect.
func (d *textDetector) split(dialect csv.Dialect) *text {
	return d.splitUnder("", dialect)
}

// splitUnder is split for a file that may be nothing but comments with a mark.
func (d *textDetector) splitUnder(mark string, dialect csv.Dialect) *text {
	const usualRows = 64
	t := &text{data: d.data, splitter: csv.NewSplitter(dialect), splits: make([]rowSplit, 0, usualRows)}
	t.head = head{source: t, rows: make([]row, 0, usualRows), firstLine: d.startLine, eof: d.eof, commentMark: dialect.Comment}
	if d.settings.Comment == nil {
		t.commentMark = cmp.Or(leadingComment(d.data[d.start:], dialect), mark)
	}
	t.readRows(d.start, d.tableLine)
	t.width = t.commonWidth(d.tableLine)
	return t
}

// readRows reads from a position on. Comments, and the rows before the table's line, are one line each.
func (t *text) readRows(at int, tableLine int64) {
	s := t.splitter
	mark, markIsSet := t.commentMark, s.Comment != ""
	var taken quota
	for at < len(t.data) && !taken.met() {
		stop, next := s.LineEnd(t.data, at, t.eof)
		if next < 0 {
			return
		}
		line := t.data[at:stop]
		r := row{line: t.lineOf(t.count())}
		r.blank = len(cells.Trim(line)) == 0 && !bytes.Contains(line, []byte(t.delimiter()))
		if mark != "" {
			r.comment = bytes.HasPrefix(t.data[at:], []byte(mark)) || !markIsSet && hasMarkApart(line)
		}
		if !r.blank && !r.comment && !markIsSet {
			mark = "" // a detected mark applies only above the table
		}
		if r.comment || r.line < tableLine {
			s.SplitLine(t.data, at, 0)
		} else if !s.Split(t.data, at, t.eof, 0) {
			if taken.rows > 0 {
				return
			}
			s.SplitLine(t.data, at, 0)
		}
		t.addRow(&r)
		taken.add(&r, tableLine)
		at = s.End
	}
}

// addRow completes a row from the splitter's record.
func (t *text) addRow(r *row) {
	s := t.splitter
	r.written = t.data[s.Start:s.Stop]
	r.lines = s.Lines
	r.width = len(s.Fields)
	split := rowSplit{start: s.Start, end: s.End, flaw: s.Flaw, loose: s.Loose || s.Flaw == csv.Straddle}
	for _, field := range s.Fields {
		if field.Quoted {
			split.quoted++
		}
	}
	t.rows = append(t.rows, *r)
	t.splits = append(t.splits, split)
}

func (t *text) delimiter() string { return t.splitter.Delimiter.Text }

// offsetOf returns where row i starts. That may be the row after the last.
func (t *text) offsetOf(i int) int {
	switch {
	case t.count() == 0:
		return len(t.data)
	case i == t.count():
		return t.splits[i-1].end
	}
	return t.splits[i].start
}

// resplit leaves row i in the splitter.
func (t *text) resplit(i int) {
	split := &t.splits[i]
	if t.rows[i].lines == 1 && split.flaw != csv.Flawless {
		t.splitter.SplitLine(t.data, split.start, t.width)
	} else {
		t.splitter.Split(t.data[:split.end], split.start, true, 0)
	}
}

func (t *text) cut(i int) []string {
	t.resplit(i)
	return t.splitter.Strings(t.data, make([]string, 0, t.rows[i].width))
}

// heading drops a comment mark that stands apart.
func (t *text) heading(l *layout, i int, trim bool) []string {
	r := t.at(i)
	names := slices.Clone(r.cells)
	if t.isLog {
		return names
	}
	if !trim {
		t.resplit(i)
		for c, field := range t.splitter.Fields {
			names[c] = string(t.splitter.Text(t.data, field))
		}
	}
	switch {
	case r.comment && names[0] == t.commentMark && len(names) == t.width+1:
		return names[1:]
	case r.comment:
		names[0] = strings.TrimPrefix(names[0], t.commentMark+" ")
	case t.delimiter() == settings.Whitespace && t.splits[i].quoted == 0 && t.splitter.Aligned == nil:
		return l.namesWithSpaces(r, names)
	}
	return names
}

// namesWithSpaces splits the heading of an aligned table at wider gaps only, if that is what fits its columns.
func (l *layout) namesWithSpaces(r *row, words []string) []string {
	var names []string
	for name := range strings.SplitSeq(strings.ReplaceAll(string(r.written), "\t", "  "), "  ") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	if len(names) == l.width {
		return names
	}
	oneShort := len(names) == l.width-1 && len(words) > len(names)
	// One word, such as "Timestamp", may stand over both a date and a time.
	if time := l.timeAfterDate(); oneShort && time > 0 && !strings.Contains(names[time-1], " ") {
		return slices.Insert(names, time, "")
	}
	return words
}

// unnamedColumn is the time that blanks have cut from its date, the row names that R writes, or else the last.
func (t *text) unnamedColumn(l *layout, names int) int {
	if names != t.width-1 {
		return names
	}
	splitsAtBlanks := t.delimiter() == " " || t.delimiter() == settings.Whitespace
	if time := l.timeAfterDate(); time > 0 && splitsAtBlanks {
		return time
	}
	first := t.splits[l.data]
	hasRowName := t.data[first.start] == '"' && first.quoted < t.at(l.data).width
	if hasRowName && t.splits[l.header].quoted == names {
		return 0
	}
	return names
}
