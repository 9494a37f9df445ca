package parse

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"arrowfeed/internal/parse/allowance"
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
	o.place.memory.Take(allowance.Text, len(sample))
	sample = slices.Clone(sample) // the stream reuses its own
	var all []part
	for _, table := range tables {
		all = append(all, part{name: table.Name, open: func(o Options) (rows, error) {
			own := input.NewStream(bytes.NewReader(sample[table.Start:table.End]), stream.Encoding, o.place.memory)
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
// It watches for words after the first gap: a header with no gap above it is rescued, as any row of words is.
type lateTable struct {
	cells.Source
	sampled bool
	// nextLine is where the next row is due. It is 0 after the first gap, since further ones are a habit.
	nextLine int64
	// header is the line of the late one, or 0.
	header int64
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
	if gap := firstAfterGap(block, l.nextLine); gap < block.Rows {
		if !isSample && hasOnlyWords(block, gap) {
			l.header = block.Line(gap)
		}
		l.nextLine = 0
		return nil
	}
	l.nextLine += int64(block.Rows)
	return nil
}

// firstAfterGap returns the first row that is not on the line after the one before it, or the count of rows.
func firstAfterGap(block *cells.Block, firstLine int64) int {
	return sort.Search(block.Rows, func(row int) bool { return block.Line(row) > firstLine+int64(row) })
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
	if l.header == 0 {
		return l.Source.Notices()
	}
	return append(l.Source.Notices(), report.Warnf(
		"another table may start on line %d, past the sample, and its rows were read under the columns above it; send it as a file of its own", l.header))
}
