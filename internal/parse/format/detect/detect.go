// Package detect works out the settings of a delimited file from its start.
// A setting that is given always stands, and every line that is left out of
// the table is named in a notice.
package detect

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
)

// Result is how to read a file, and why.
type Result struct {
	csv.Table
	// Physical lines; 0 for none. The header is HeaderRows records.
	HeaderRow, HeaderRows, UnitsRow int
	// CommentMark starts the comments above the data.
	CommentMark string
	// Reasons has an explanation for each setting that was detected.
	Reasons map[string]string
	Notices []string
}

type detector struct {
	Result
	settings settings.Parser
	data     []byte
	eof      bool
	newline  byte
	// start and startLine are past a sep= line, whose delimiter is announced.
	start     int
	startLine int64
	announced string
	// tableLine is the first line that the settings leave to the table.
	tableLine int64
}

func (d *detector) because(setting, reason string) { d.Reasons[setting] = reason }

// Delimited detects how a text is written. It leaves the stream at its start.
func Delimited(stream *input.Stream, s settings.Parser) (*Result, error) {
	d, err := newDetector(stream, s, 0)
	if err != nil {
		return nil, err
	}
	stop, next := (&csv.Dialect{Newline: d.newline}).LineEnd(d.data, 0, true)
	if delimiter, ok := sepLine(d.data[:stop]); ok && d.tableLine != 1 {
		d.announced, d.start, d.startLine = delimiter, next, 2
	}
	h := d.chooseDialect()
	if dialect := h.splitter.Dialect; !settings.On(s.Trim) && s.Delimiter == "" && s.Delimiters == nil && h.padsWithSpace() {
		dialect.Delimiter.Text += " "
		dialect.Delimiter.Pattern = regexp.MustCompile(regexp.QuoteMeta(dialect.Delimiter.Text))
		dialect.Delimiter.Text = dialect.Delimiter.Pattern.String()
		h = d.split(dialect)
	}
	return &d.Result, d.findLayout(h)
}

// Sheet detects the layout of a worksheet that has been written out in a known dialect.
func Sheet(stream *input.Stream, s settings.Parser, dialect csv.Dialect) (*Result, error) {
	d, err := newDetector(stream, s, dialect.Newline)
	if err != nil {
		return nil, err
	}
	d.Sheet = true
	return &d.Result, d.findLayout(d.split(dialect))
}

// newDetector reads enough of the start to hold the rows that the settings name, and some more.
func newDetector(stream *input.Stream, s settings.Parser, newline byte) (*detector, error) {
	const firstLook, enoughLines = 32 << 10, 200
	d := &detector{settings: s, startLine: 1, Result: Result{Reasons: map[string]string{}}}
	if s.HeaderRow != nil && *s.HeaderRow > 0 {
		d.tableLine = int64(*s.HeaderRow)
	} else if s.FirstDataRow > 0 {
		d.tableLine = int64(s.FirstDataRow)
	}
	named := max(s.FirstDataRow, int(d.tableLine), *cmp.Or(s.UnitsRow, new(0)))
	limit := s.WithDefaults().MaxRecordBytes
	for size := firstLook; ; size *= 4 {
		var err error
		if d.data, err = stream.Peek(size); err != nil {
			return nil, err
		}
		if d.eof, d.newline = stream.EOF(), cmp.Or(newline, newlineOf(d.data)); d.eof {
			return d, nil
		}
		lines := bytes.Count(d.data, []byte{d.newline})
		if mark := leadingComment(d.data, csv.Dialect{Newline: d.newline}); mark != "" {
			lines -= bytes.Count(d.data, append([]byte{d.newline}, mark...))
		} else if len(d.data) > 0 && d.data[0] == '#' && size < 16*firstLook {
			continue
		}
		switch {
		case lines > named+enoughLines, lines > named+enoughRows && size > firstLook, lines > named+1 && size > 16*firstLook:
			return d, nil
		case len(d.data)-bytes.LastIndexByte(d.data, d.newline) > limit+2:
			return nil, csv.TooLong(int64(lines+1), limit)
		case size > 4*limit && size > 64<<20:
			return nil, &report.Error{Cause: fmt.Sprintf("the table does not start within the first %d bytes", size), Cure: "check `header_row` and `first_data_row`"}
		}
	}
}

func (d *detector) split(dialect csv.Dialect) *head {
	comment := dialect.Comment
	if d.settings.Comment == nil && !d.Sheet {
		comment = leadingComment(d.data[d.start:], dialect)
	}
	return split(d.data, d.eof, dialect, d.start, d.startLine, comment, d.tableLine)
}

// rowAt returns the position of the first row that starts on or after a line.
func rowAt(h *head, line int) int {
	at, _ := slices.BinarySearchFunc(h.rows, int64(line), func(r row, line int64) int { return cmp.Compare(r.line, line) })
	return at
}

func (d *detector) findLayout(h *head) error {
	s, limits := d.settings, d.settings.WithDefaults()
	d.Dialect = h.splitter.Dialect
	if h.width > limits.MaxColumns {
		return tooWide(limits.MaxColumns)
	}
	if d.Sheet {
		h.padRows()
	}
	l := &layout{head: h, profile: newProfile(h, max(d.tableLine, int64(s.FirstDataRow)), s.Missing.Strings()), header: -1, units: -1}
	if err := d.placeRows(l); err != nil {
		return err
	}
	d.nameColumns(l)
	if len(d.Names) > limits.MaxColumns {
		return tooWide(limits.MaxColumns)
	}
	d.Start, d.Line = len(d.data), d.startLine
	if l.data < l.count() {
		d.Start, d.Line = h.rows[l.data].start, h.rows[l.data].line
	} else if l.count() > 0 {
		last := h.rows[l.count()-1]
		d.Start, d.Line = last.end, last.line+int64(last.lines)
	}
	if width := len(d.Names); width > 1 && settings.On(s.Footer) && (!d.Sheet || l.header >= 0) {
		d.Footer = func(cells []string) csv.LineKind { return l.judgeLastLine(width, cells) }
	}
	if d.Sheet {
		d.cutMargins(l)
	} else {
		d.cutSpare(l)
	}
	d.noteSkipped(l)
	return nil
}

func tooWide(most int) error {
	return &report.Error{Line: 1, Cause: fmt.Sprintf("the table has more than %d columns", most), Cure: "check the delimiter and the line ends, or raise `max_columns`"}
}

// placeRows finds the header, the units and the data, as far as the settings leave them open.
func (d *detector) placeRows(l *layout) error {
	s, until := d.settings, l.count()
	if s.FirstDataRow > 0 {
		until = rowAt(l.head, s.FirstDataRow)
	}
	if s.UnitsRow != nil && *s.UnitsRow > 0 && rowAt(l.head, *s.UnitsRow) < l.count() {
		l.units = rowAt(l.head, *s.UnitsRow)
	}
	mode := strings.ToLower(string(s.Header))
	switch {
	case mode == "false" || s.HeaderRow != nil && *s.HeaderRow == 0:
	case s.HeaderRow != nil:
		if l.header = rowAt(l.head, *s.HeaderRow); l.header == l.count() || l.head.rows[l.header].blank {
			if l.header = -1; slices.ContainsFunc(l.head.rows, func(r row) bool { return !r.blank }) {
				return &report.Error{Line: int64(*s.HeaderRow), Cause: "`header_row` names this line, but the file has nothing there", Cure: "correct `header_row`, or leave it out to have it detected"}
			}
		}
	default:
		d.detectHeader(l, until, mode == "true")
	}
	if l.lastHeader = max(l.lastHeader, l.header); l.header < 0 {
		if l.data = l.units + 1; l.units < 0 && (!d.Sheet || mode != "false") {
			l.data = l.firstHeadless()
		}
	} else {
		if s.HeaderRows > 0 {
			l.lastHeader = min(l.header+s.HeaderRows, l.count()) - 1
		}
		l.findBelowHeader(until, s.UnitsRow == nil, s.HeaderRows == 0 && s.HeaderRow == nil)
		l.data = max(l.data, l.units+1)
	}
	if s.FirstDataRow > 0 {
		l.data = until
	}
	return nil
}

func (d *detector) doubtTextHeader(l *layout) {
	if l.header < 0 {
		return
	}
	switch address, repeated := l.looksLikeItsColumn(); {
	case address:
		l.header = -1
	case repeated:
		d.Notices = append(d.Notices, fmt.Sprintf("line %d was taken for the header, although its text comes again below; set `header` to false if it is a row", l.at(l.header).line))
	}
}

func (d *detector) detectHeader(l *layout, until int, required bool) {
	if l.typed > 0 {
		l.findHeader(until)
		d.because("header_row", "it has words where the rows below have values")
	} else {
		l.findTextHeader(until)
		d.doubtTextHeader(l)
		d.because("header_row", "it is the first full row, and is not plainly data")
	}
	switch first := l.firstHeadless(); {
	case l.header >= 0:
		l.lastHeader = l.header
		l.takeGroupsAbove()
	case required && first < until:
		l.header = first
	default:
		d.because("header_row", "the first row is plainly data")
	}
}
