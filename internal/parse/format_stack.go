package parse

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/detect"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/parts"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
)

// findStack returns the tables that are stacked in a text's sample, or nil if it is read as one.
func findStack(stream *input.Stream, layout *detect.Result, o Options) ([]part, error) {
	if placesOneTable(o.Settings) {
		return nil, nil
	}
	sample, err := stream.Peek(cmp.Or(o.tuning.Sample, cells.SampleBytes))
	if err != nil {
		return nil, err
	}
	whole := sample
	if !stream.EOF() {
		whole = sample[:bytes.LastIndexByte(sample, layout.Newline)+1]
	}
	isNamed := !parts.Wanted(o.Settings.Part).TakesWhole()
	tables := detect.Stack(whole, layout.Dialect, isNamed)
	if tables == nil {
		return nil, nil
	}
	sample = slices.Clone(sample) // the stream reuses its own
	var all []part
	for _, table := range tables {
		all = append(all, part{name: table.Name, open: func(o Options) (rows, error) {
			own := input.NewStream(bytes.NewReader(sample[table.Start:table.End]), stream.Encoding)
			own.Keep(nil, table.Line)
			return openStacked(own, o)
		}})
	}
	last, table := &all[len(all)-1], tables[len(all)-1]
	last.look = last.open
	last.open = func(o Options) (rows, error) {
		stream.Keep(sample[table.Start:], table.Line)
		return openStacked(stream, o)
	}
	return all, nil
}

// placesOneTable reports whether settings say where the table is, and do not mean that of one part.
func placesOneTable(s settings.Parser) bool {
	wanted := parts.Wanted(s.Part)
	namesOnePart := wanted != "" && !wanted.IsPattern()
	namesLines := s.HeaderRow != nil || s.FirstDataRow > 0 || s.UnitsRow != nil && *s.UnitsRow > 0
	return namesLines && !namesOnePart || strings.EqualFold(string(s.Header), "false")
}

func openStacked(stream *input.Stream, o Options) (rows, error) {
	layout, err := detect.Delimited(stream, o.Settings, o.Feed.Layout.Table)
	if err != nil {
		return nil, err
	}
	return readTable(stream, layout, o)
}

// lateTable is a source that warns of a table that starts too late to be a part.
// It watches for words after a gap: a header with no gap above it is rescued, as any row of words is.
type lateTable struct {
	cells.Source
	sampled bool
	// nextLine is where the next row is due. It is 0 if gaps mean nothing, since the sample has some.
	nextLine int64
	headers  report.Lines
}

// Read implements cells.Source.
func (l *lateTable) Read(block *cells.Block) error {
	if err := l.Source.Read(block); err != nil || block.Rows == 0 {
		return err
	}
	isSample := !l.sampled
	l.sampled = true
	if isSample && !block.Last {
		l.nextLine = block.Line(0)
	}
	if l.nextLine == 0 {
		return nil
	}
	end := block.Line(block.Rows-1) + 1
	hasGaps := end-l.nextLine > int64(block.Rows)
	switch {
	case hasGaps && isSample:
		end = 0
	case hasGaps:
		l.findHeaders(block)
	}
	l.nextLine = end
	return nil
}

func (l *lateTable) findHeaders(block *cells.Block) {
	for row := range block.Rows {
		line := block.Line(row)
		if line > l.nextLine && hasOnlyWords(block, row) {
			l.headers.Add(line)
		}
		l.nextLine = line + 1
	}
}

func hasOnlyWords(block *cells.Block, row int) bool {
	for i := range block.Columns {
		if detect.HasNumber(block.Columns[i].Raw(row)) {
			return false
		}
	}
	return true
}

// Notices implements cells.Source.
func (l *lateTable) Notices() []report.Notice {
	if l.headers.Count == 0 {
		return l.Source.Notices()
	}
	return append(l.Source.Notices(), report.Warnf(
		"another table may start on %s, past the sample, and its rows were read under the columns above it; send it as a file of its own", l.headers))
}
