// Package readings turns the rows of a logger file into points or values: an
// instant, an instrument, and named variables with units.
//
// A view rearranges the cells of any format, the usual converters read them,
// and a timeline follows the timestamps. Only the points of the long layout
// need more: a pivot, which holds the whole file.
package readings

import (
	"io"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/parse/shape/tally"
	"arrowfeed/internal/schema"
)

// Readings reads a file under the `readings` key.
type Readings struct {
	*table.Batch
	timeline *timeline
	tally    tally.Tally
	catalog  *catalog // unless the layout is wide and the rows are points
	pivot    *pivot
	unpivot  *unpivot
}

// New maps a file's columns. For the points of the long layout it reads all of the file.
func New(blocks *cells.Blocks, s settings.Parser, key string, rules *infer.Rules, keepWritten bool) (*Readings, error) {
	m, err := newMapping(blocks.Sample(), s, key, rules)
	if err != nil {
		return nil, err
	}
	r := &Readings{tally: tally.Tally{Settings: s}}
	v := newView(m)
	switch {
	case m.emitsValues():
		r.unpivot = v.values()
		r.catalog = &r.unpivot.catalog
	case m.long():
		v.longRows()
	default:
		v.widePoints()
	}
	if r.timeline, err = newTimeline(v, blocks, &r.tally); err != nil {
		return nil, err
	}
	r.timeline.KeepWritten = keepWritten
	if m.emitsValues() || !m.long() {
		r.Batch = r.timeline.Batch
		return r, nil
	}
	r.pivot = newPivot(r.timeline, s.WithDefaults())
	r.catalog = &r.pivot.catalog
	r.Batch = r.pivot.out
	if r.timeline.Columns.Undecidable() != nil || r.timeline.lacksCentury {
		// Only a feed can say how the dates are written, so Adopt gathers the file,
		// or else the first Step. Until then the columns are those that the settings name.
		r.pivot.inferColumns()
		return r, nil
	}
	return r, r.pivot.gather()
}

// Adopt makes the readings come out under a feed's schema.
func (r *Readings) Adopt(feed schema.Schema) (err error) {
	at := feed.Match([]string{"timestamp"})[0]
	if at < 0 || feed[at].Type.Kind != schema.Timestamp {
		return &report.Error{
			Cause: "the feed has a column \"timestamp\" that is not of timestamps",
			Cure:  "reset the feed's schema, or send readings to a feed of their own",
		}
	}
	if r.pivot != nil && !r.pivot.complete {
		if feed, err = r.gatherUnder(feed, feed[at]); err != nil {
			return err
		}
	}
	return r.Batch.Adopt(feed)
}

// gatherUnder reads a file of the long layout with its dates spelled as a feed's
// are. It returns the feed's schema, with the variables that the file turns out to have.
func (r *Readings) gatherUnder(feed schema.Schema, timestamp schema.Field) (schema.Schema, error) {
	if err := r.timeline.stamps().Adopt(timestamp); err != nil {
		return nil, err
	}
	if err := r.pivot.gather(); err != nil {
		return nil, err
	}
	merged, _, err := schema.Merge(feed, r.Schema())
	if err != nil {
		return nil, &report.Error{Cause: err.Error()}
	}
	return merged, nil
}

// Step adds rows. After the last it returns io.EOF, or why the file fails.
func (r *Readings) Step() error {
	advance := r.timeline.advance
	if r.pivot != nil {
		advance = r.pivot.emit
	}
	rescues, end := advance()
	for _, row := range rescues {
		if err := r.tally.Add(row); err != nil {
			return err
		}
		r.Rescued.Set(row.Position, &row.Entry)
	}
	if end == io.EOF {
		if err := r.tally.Verdict(); err != nil {
			return err
		}
	}
	return end
}

// Notices lists what was assumed, diagnosed or rescued so far.
func (r *Readings) Notices() []report.Notice {
	notices := slices.Concat(r.Columns.Notices(), r.timeline.notices(), r.tally.Notices())
	if r.pivot != nil {
		notices = append(r.timeline.Columns.Notices(), notices...)
	}
	if r.unpivot != nil {
		notices = append(notices, r.unpivot.notices()...)
	}
	if r.catalog != nil && r.catalog.unlisted != nil {
		notices = append(notices, report.Infof("rows were left out because `variables` does not list their names: %s", report.Names(r.catalog.unlisted)))
	}
	return notices
}

// Describe lists the columns, with where each comes from.
func (r *Readings) Describe() []table.Described {
	described := r.Batch.Describe()
	m := r.timeline.view.mapping
	described[timestampAt].SourceName = new(m.timestampSource())
	described[instrumentAt].SourceName = new(m.instrumentSource())
	if spelling, ok := r.timeline.stamps().Spelling(); ok {
		described[timestampAt].Format = spelling.Format
	}
	if m.emitsValues() {
		return described
	}
	for _, v := range m.variables {
		name := m.prefixed(m.instrumentName, v.name)
		if at := slices.IndexFunc(described, func(d table.Described) bool { return d.Name == name }); at > instrumentAt {
			described[at].SourceName = &v.source
		}
	}
	return described
}

// Spellings lists those that the file has shown. The numbers of `emit: values` have been written afresh.
func (r *Readings) Spellings() []schema.Spelling {
	if r.timeline.view.emitsValues() {
		return r.timeline.stamps().Field().Spellings
	}
	return slices.Concat(r.Batch.Spellings(), r.timeline.stamps().Field().Spellings)
}

// Pin writes the timestamp's columns and format, and the variables of the wide layout, into settings.
func (r *Readings) Pin(s *settings.Parser) {
	m := r.timeline.view.mapping
	pinned := *s.Readings
	s.Readings = &pinned
	pinned.Timestamp.Columns = nil
	for _, name := range m.namesOf(m.timestamp...) {
		pinned.Timestamp.Columns = append(pinned.Timestamp.Columns, settings.Literal(name))
	}
	if spelling, ok := r.timeline.stamps().Spelling(); ok {
		pinned.Timestamp.Format = spelling.Format
	}
	if m.Variables == nil {
		for _, v := range m.variables {
			pinned.Variables = append(pinned.Variables, settings.Variable{Column: settings.Literal(v.source), Unit: v.Unit})
		}
	}
}
