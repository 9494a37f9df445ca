package readings

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/parse/shape/tally"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

const (
	// mostHeld bounds the rows that wait with one that is in a repeated hour.
	mostHeld = 32 << 20
	// mostSeries bounds the instruments of a file, times their variables where a row is one value.
	mostSeries = 1 << 18
)

// timeline converts a view, and follows its timestamps: it resolves the hour
// that is repeated in autumn, and notes rows that repeat or go against the order.
type timeline struct {
	*table.Batch
	view   *view
	blocks *cells.Blocks
	first  *cells.Block // the view of the sample, until it is converted
	tally  *tally.Tally
	order  int
	// KeepWritten adds each timestamp as written to the origins.
	KeepWritten bool

	names   interner
	key     []byte
	ids     []int32 // of the rows of a block
	series  []series
	history history
	waiting map[int32]bool // the series that have a fold
	// rescues wait for the end of a step, since a row in a fold may yet be resolved.
	rescues map[int]*tally.Row

	// room is for the series, and for what is kept of rows beside their columns.
	room allowance.Gauge

	against, repeats report.Lines
	stamped          bool // some row has had a timestamp
	firstUnstamped   report.Line
	lacksCentury     bool // for some of the sample's timestamps
}

func newTimeline(v *view, blocks *cells.Blocks, counts *tally.Tally) (*timeline, error) {
	sample, err := v.show(blocks.Sample())
	if err != nil {
		return nil, err
	}
	t := &timeline{
		Batch:   table.NewBatch(infer.NewTable(sample, v.declarations, v.rules), v.rules),
		view:    v,
		blocks:  blocks,
		room:    v.rules.Memory.Gauge(allowance.Rows),
		first:   sample,
		tally:   counts,
		order:   map[string]int{oldestFirst: 1, newestFirst: -1}[v.Timestamp.Order],
		waiting: map[int32]bool{},
		rescues: map[int]*tally.Row{},
	}
	t.lacksCentury = t.hasTwoCenturies(&sample.Columns[timestampAt].Column)
	return t, nil
}

func (t *timeline) stamps() *infer.Column { return t.Columns.Reading(timestampAt) }

// hasTwoCenturies reports whether some timestamps have a two-digit year that could be in either century.
func (t *timeline) hasTwoCenturies(stamps *cells.Column) bool {
	spelling, _ := t.stamps().Spelling()
	if !spelling.ShortYear() || spelling.Century != 0 {
		return false
	}
	decision := t.stamps().Decision()
	decision.Trial = true
	trial := column.New(decision, t.view.rules.Rules)
	trial.Append(stamps)
	return trial.Doubts.TwoCenturies
}

func (t *timeline) cureForNoTimestamp() string {
	if t.lacksCentury {
		return centuryCure
	}
	return timestampCure
}

// advance converts blocks until no row waits on a later one, and returns the rows to rescue, in order.
func (t *timeline) advance() (rescues []*tally.Row, err error) {
	if t.first != nil {
		if err := t.Columns.Undecidable(); err != nil {
			return nil, err
		}
	}
	var last bool
	start := t.Bytes()
	for {
		if last, err = t.convert(); err != nil {
			return nil, err
		}
		if len(t.waiting) == 0 || last || t.Bytes()-start > mostHeld {
			break
		}
	}
	for _, id := range slices.Sorted(maps.Keys(t.waiting)) {
		t.resolve(id, nil)
	}
	for _, position := range slices.Sorted(maps.Keys(t.rescues)) {
		if row := t.rescues[position]; len(row.Misfits)+len(row.Reasons) > 0 {
			rescues = append(rescues, row)
		}
	}
	clear(t.rescues)
	if !last {
		return rescues, nil
	}
	if !t.stamped && t.firstUnstamped.Number > 0 {
		return nil, &report.Error{
			Line:  t.firstUnstamped.Number,
			Cause: fmt.Sprintf("no row has a timestamp that can be read; the first is %s", report.Excerpt(t.firstUnstamped.Text)),
			Cure:  t.cureForNoTimestamp(),
		}
	}
	return rescues, io.EOF
}

// nextBlock returns the view of the file's next block.
func (t *timeline) nextBlock() (*cells.Block, error) {
	in, err := t.blocks.Next()
	if err != nil {
		return nil, err
	}
	if sample := t.first; sample != nil {
		t.first = nil
		return sample, nil
	}
	return t.view.show(in)
}

func (t *timeline) convert() (last bool, err error) {
	block, err := t.nextBlock()
	if err != nil {
		return false, err
	}
	base := t.Columns.Len()
	if err := t.Columns.AppendRows(block); err != nil {
		return false, err
	}
	for row := range tally.Rows(block, t.Columns.Misfits) {
		kept := *row
		kept.Position += base
		kept.Misfits = slices.Clone(row.Misfits)
		kept.Reasons = slices.Clone(row.Reasons)
		t.rescues[kept.Position] = &kept
		t.makeRoom(0)
	}
	t.makeRoom(block.Rows)
	if t.Origins != nil {
		t.addOrigins(block)
	}
	t.tally.Records += int64(block.Rows)
	return block.Last, t.follow(block, base)
}

// makeRoom asks for what is kept so far, and for some more rows.
func (t *timeline) makeRoom(rows int) {
	const seriesBytes, originBytes = 128, 80
	bytes := t.names.bytes() + seriesBytes*len(t.series) + 2*troubleBytes*len(t.rescues)
	if t.Origins != nil {
		bytes += originBytes * (len(t.Origins) + rows)
	}
	t.room.Reach(bytes)
}

func (t *timeline) addOrigins(block *cells.Block) {
	for row := range block.Rows {
		origin := t.OriginOf(block, row)
		if origin.Cells != nil && t.view.valueWritten != nil {
			origin.SetCell(t.Columns.Reading(valueAt).Decision().Name, t.view.valueWritten(row))
		}
		if t.KeepWritten {
			text, _, _ := t.view.rules.Value(&block.Columns[timestampAt].Column, row)
			origin.Written = string(text)
		}
		t.Origins = append(t.Origins, origin)
	}
}

// identify finds the series of each row. A loop of its own lets the lookups overlap.
func (t *timeline) identify(base, rows int) {
	instruments := t.Columns.Reading(instrumentAt)
	oneSeries := t.view.instrument == none && !t.view.perVariable
	t.ids = slices.Grow(t.ids[:0], rows)[:rows]
	for row := range t.ids {
		switch key := instruments.Text(base + row); {
		case oneSeries && row > 0:
			t.ids[row] = t.ids[0]
		case len(key) == 0:
			t.ids[row] = none
		case t.view.perVariable:
			t.key = append(t.key[:0], key...)
			t.key = append(t.key, 0)
			t.key = append(t.key, t.Columns.Reading(variableAt).Text(base+row)...)
			t.ids[row] = t.names.id(t.key)
		default:
			t.ids[row] = t.names.id(key)
		}
	}
	t.series = append(t.series, make([]series, len(t.names.names)-len(t.series))...)
}

func (t *timeline) follow(block *cells.Block, base int) error {
	values, valid := t.stamps().Values()
	nanos := t.stamps().Field().Type.Nanos
	t.identify(base, block.Rows)
	if len(t.series) > mostSeries {
		return &report.Error{
			Line:  block.Line(0),
			Cause: fmt.Sprintf("the file has more than %d instruments or variables", mostSeries),
			Cure:  "check that `instrument` and `name_column` name the right columns",
		}
	}
	for row, id := range t.ids {
		position := base + row
		if id == none {
			t.rescueAt(block, base, row).AddReason("the row has no instrument")
			t.stamped = t.stamped || valid[position] == simd.Valid
			continue
		}
		if valid[position] != simd.Valid {
			t.unstamped(block, base, row, id)
			continue
		}
		t.stamped = true
		at := values[position]
		if nanos {
			at /= 1000
		}
		s := &t.series[id]
		if s.fold != nil {
			t.resolve(id, new(at))
		}
		if repeat, direction := t.history.follow(s, at); repeat || direction*t.order < 0 {
			t.diagnose(repeat, direction, block.Line(row))
		}
	}
	return nil
}

func (t *timeline) diagnose(repeat bool, direction int, line int64) {
	if repeat && len(t.view.keys) == 0 {
		t.repeats.Add(line)
	}
	if direction*t.order < 0 {
		t.against.Add(line)
	}
}

func (t *timeline) rescueAt(block *cells.Block, base, row int) *tally.Row {
	if t.rescues[base+row] == nil {
		t.makeRoom(0)
		t.rescues[base+row] = &tally.Row{Position: base + row, Entry: rescue.Entry{Line: block.Line(row)}}
	}
	return t.rescues[base+row]
}

func inColumn(name string) func(rescue.Misfit) bool {
	return func(m rescue.Misfit) bool { return m.Column == name }
}

func (t *timeline) unstamped(block *cells.Block, base, row int, id int32) {
	entry := t.rescueAt(block, base, row)
	at := slices.IndexFunc(entry.Misfits, inColumn(t.stamps().Field().Name))
	text, _, _ := t.view.rules.Value(&block.Columns[timestampAt].Column, row)
	if t.firstUnstamped.Number == 0 {
		t.firstUnstamped = report.Line{Number: entry.Line, Text: string(text)}
	}
	switch {
	case at < 0:
		entry.AddReason("the row has no timestamp")
	case entry.Misfits[at].Reason == column.SkippedTime:
		t.stamped = true
	case entry.Misfits[at].Reason == column.RepeatedTime:
		t.stamped = true
		m, _ := t.stamps().ReadTime(bytes.Clone(text))
		t.hold(id, foldedRow{position: base + row, line: entry.Line, seconds: m.Seconds, nanos: m.Nanos})
	}
}

// hold makes a row that is in a repeated hour wait with its series.
func (t *timeline) hold(id int32, row foldedRow) {
	s := &t.series[id]
	span := t.stamps().SpanAt(row.seconds)
	if s.fold != nil && s.fold.span.From != span.From {
		t.resolve(id, new(row.at(span.Offsets[0])))
	}
	if s.fold == nil {
		s.fold = &fold{span: span}
		t.waiting[id] = true
	}
	s.fold.rows = append(s.fold.rows, row)
}

// resolve gives a series' waiting rows their instants, or leaves them rescued.
func (t *timeline) resolve(id int32, next *instant) {
	s := &t.series[id]
	if passes, decided := s.passes(t.order, next); decided {
		for i, row := range s.fold.rows {
			t.stamp(s, row, passes.offset(i))
		}
	}
	s.fold = nil
	delete(t.waiting, id)
}

// stamp gives a waiting row its instant under an offset, unless the column is too coarse for it.
func (t *timeline) stamp(s *series, row foldedRow, offset int64) {
	field := t.stamps().Field()
	perSecond := column.PerSecond(field.Type)
	unitNanos := 1e9 / perSecond
	if row.nanos%unitNanos != 0 {
		return
	}
	values, valid := t.stamps().Values()
	values[row.position] = (row.seconds-offset)*perSecond + row.nanos/unitNanos
	valid[row.position] = simd.Valid
	entry := t.rescues[row.position]
	entry.Misfits = slices.DeleteFunc(entry.Misfits, inColumn(field.Name))
	repeat, direction := t.history.follow(s, row.at(offset))
	t.diagnose(repeat, direction, row.line)
}

func (t *timeline) notices() (notices []report.Notice) {
	if stamps := t.stamps().Field().Type; stamps.Kind == schema.Timestamp && !stamps.UTC {
		notices = append(notices, report.Infof("the timestamps have no offset and no `timezone` is set, so they have no zone; set `timezone` to make them instants"))
	}
	if t.view.guessedTimestamp {
		notices = append(notices, report.Warnf("several columns have dates or times, and the timestamp was taken from %s; set `readings.timestamp.columns` to choose",
			report.Names(t.view.namesOf(t.view.timestamp...))))
	}
	if t.against.Count > 0 {
		notices = append(notices, report.Warnf("rows against the order %s were kept (count: %d), on %s", t.view.Timestamp.Order, t.against.Count, t.against))
	}
	if t.repeats.Count > 0 {
		notices = append(notices, report.Warnf("rows with repeated timestamps were kept (count: %d), on %s", t.repeats.Count, t.repeats))
	}
	if names := t.view.leftOut(); names != nil {
		notices = append(notices, report.Warnf("the long layout has no place for the columns %s, which were left out; with `emit: points`, `key_columns` keeps a column",
			report.Names(names)))
	}
	return notices
}
