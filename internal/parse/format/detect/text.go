package detect

import (
	"bytes"
	"regexp"
	"strings"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// textDetector finds a dialect, and so the records that the layout is found in.
type textDetector struct {
	*detector
	data    []byte
	eof     bool
	newline byte
	// start and startLine are past a sep= line, whose delimiter is announced.
	start     int
	startLine int64
	announced string
}

// Delimited detects how a text is written. It leaves the stream at its start.
func Delimited(stream *input.Stream, s settings.Parser, known *schema.TableLayout) (*Result, error) {
	d := &textDetector{detector: newDetector(s, known), startLine: stream.Line()}
	if err := d.look(stream); err != nil {
		return nil, err
	}
	cost := detectionBytes(d.data)
	stream.Memory.Take(allowance.Text, cost)
	defer stream.Memory.Give(allowance.Text, cost)
	preamble := d.passSepLine()
	t, l, err := d.placeText()
	if err != nil {
		return nil, err
	}
	d.Dialect = t.splitter.Dialect
	d.Padded = !settings.On(s.Trim) && !d.delimiterIsSet() && t.padsWithSpace()
	if d.Padded {
		t.splitter = csv.NewSplitter(d.Reading().Dialect)
	}
	if err := d.describeTable(l); err != nil {
		return nil, err
	}
	d.Start = t.offsetOf(l.data)
	if d.Aligned != nil {
		d.nameEverySpan()
	} else {
		d.cutSpare(l)
	}
	d.noteSkipped(l, preamble)
	d.Directed = t.isLog
	if t.isLog {
		d.Footer = nil // a log ends in a row or a comment
	} else {
		d.Proved = d.proveText(l)
	}
	return &d.Result, nil
}

// detectionBytes is about what it takes to split a text in several dialects.
func detectionBytes(text []byte) int {
	const perByte, perField = 8, 24
	if len(text) <= firstLook {
		return perByte * len(text)
	}
	var fields int
	for _, delimiter := range []byte(",;\t| ") {
		fields += bytes.Count(text, []byte{delimiter})
	}
	return len(text) + min(perField*fields, perByte*cells.LongWindow)
}

func (d *textDetector) placeText() (*text, *layout, error) {
	if len(d.settings.Widths) > 0 {
		return d.placeByWidths()
	}
	if t, l := d.placeLog(); l != nil {
		return t, l, nil
	}
	if t, l := d.recallText(); l != nil {
		return t, l, nil
	}
	t := d.preferAligned(d.passFacts(d.chooseDialect()))
	l, err := d.findLayout(&t.head)
	return t, l, err
}

func (d *textDetector) placeByWidths() (*text, *layout, error) {
	t := d.splitAligned(csv.Widths(d.settings.Widths))
	if d.known != nil && d.known.Width == t.width {
		if l := d.recall(&t.head); l != nil {
			return t, l, nil
		}
	}
	l, err := d.findLayout(&t.head)
	return t, l, err
}

// Reading is the layout to read the rows by. It splits them where the dialect does, and passes any padding.
func (r *Result) Reading() csv.Layout {
	reading := r.Layout
	if r.Padded {
		pattern := regexp.MustCompile(regexp.QuoteMeta(r.Delimiter.Text) + " ?")
		reading.Delimiter = settings.Delimiter{Text: pattern.String(), Pattern: pattern}
	}
	return reading
}

// look reads enough of the start for detection. Comments at the top do not count.
func (d *textDetector) look(stream *input.Stream) (err error) {
	for size := firstLook; ; size *= 4 {
		if d.data, err = stream.Peek(size); err != nil {
			return err
		}
		d.newline = newlineOf(d.data)
		d.eof = stream.EOF()
		if d.eof {
			return nil
		}
		lines := bytes.Count(d.data, []byte{d.newline})
		if mark := leadingComment(d.data, csv.Dialect{Newline: d.newline}); mark != "" {
			lines -= bytes.Count(d.data, append([]byte{d.newline}, mark...))
		} else if bytes.HasPrefix(d.data, []byte("#")) && size < 16*firstLook {
			continue // nothing but comments so far
		}
		if d.seenEnough(lines, size) {
			return nil
		}
		if lastLine := len(d.data) - bytes.LastIndexByte(d.data, d.newline); lastLine > d.limits.MaxRecordBytes+2 {
			return records.TooLong(int64(lines+1), d.limits.MaxRecordBytes)
		}
		if err := d.checkLook(size); err != nil {
			return err
		}
	}
}

// passSepLine starts the text after a first line that names its delimiter, and returns that line.
func (d *textDetector) passSepLine() []report.Line {
	stop, next := (&csv.Dialect{Newline: d.newline}).LineEnd(d.data, 0, true)
	delimiter, ok := sepLine(d.data[:stop])
	if !ok || d.tableLine == 1 {
		return nil
	}
	d.announced = delimiter
	d.start = next
	d.startLine++
	return []report.Line{{Number: d.startLine - 1, Text: strings.TrimRight(string(d.data[:next]), "\r\n")}}
}

// sepLine reads the line with which some exports tell Excel their delimiter.
func sepLine(line []byte) (delimiter string, ok bool) {
	text := strings.Trim(string(line[:min(len(line), 16)]), `"`)
	if len(text) < len("sep=,") || !strings.EqualFold(text[:4], "sep=") {
		return "", false
	}
	delimiter = string([]rune(text[4:])[:1])
	return delimiter, strings.Trim(text[4:], delimiter+",;\"") == ""
}

// newlineOf tells CR from LF by which of them ends the first line, or more lines.
func newlineOf(data []byte) byte {
	count := func(end string) int { return bytes.Count(data, []byte(end)) }
	loneCRs := count("\r") - count("\r\n") - count("\r\r\n")
	if firstLineEndsInCR(data) || loneCRs > count("\n") {
		return '\r'
	}
	return '\n'
}

func firstLineEndsInCR(data []byte) bool {
	end := bytes.IndexAny(data, "\r\n")
	if end < 0 || end+2 >= len(data) || data[end] != '\r' {
		return false
	}
	lfFollows := data[end+1] == '\n' || data[end+2] == '\n'
	inQuotes := bytes.Count(data[:end], []byte(`"`))%2 == 1
	return !lfFollows && !inQuotes
}

// nameEverySpan gives a table that has rows one column for each span, however its header came out.
func (d *textDetector) nameEverySpan() {
	if width := len(d.Aligned.Spans); d.Names != nil {
		d.Names = append(d.Names, make([]string, width)...)[:width]
		d.Units = append(d.Units, make([]string, width)...)[:width]
	}
}

// cutSpare leaves out the columns that a delimiter at the end of every line makes.
func (d *textDetector) cutSpare(l *layout) {
	width := len(d.Names)
	for width > 1 && d.Names[width-1] == "" && d.Units[width-1] == "" {
		width--
	}
	for i := l.data; i < l.count() && width < len(d.Names); i++ {
		for c, k := range l.at(i).kinds {
			if k != empty {
				width = max(width, min(c+1, len(d.Names)))
			}
		}
	}
	d.Spare = len(d.Names) - width
	if d.Spare > 0 {
		d.Names, d.Units = d.Names[:width], d.Units[:width]
		d.notice(report.Infof("lines end with empty fields that have no name, which were dropped; a value in one of them is rescued"))
	}
}
