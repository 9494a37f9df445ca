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
	"arrowfeed/internal/parse/convert/column"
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
func New(blocks *cells.Blocks, s settings.Parser, key string, rules *column.Rules, keepWritten bool) (*Readings, error) {
	m, err := newMapping(blocks.Sample(), s, key, rules)
	if err != nil {
		return nil, err
	}
	r, v := &Readings{tally: tally.Tally{Settings: s}}, newView(m)
	switch {
	case m.Emit == "values":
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
	if r.Batch, r.timeline.KeepWritten = r.timeline.Batch, keepWritten; m.Emit == "values" || !m.long() {
		return r, nil
	}
	r.pivot = newPivot(r.timeline, s.WithDefaults())
	r.catalog = &r.pivot.catalog
	if r.timeline.Columns.Undecidable() != nil {
		// Only a feed can say how the dates are written, so the file is read once it has been adopted.
		r.Batch = r.pivot.prepare()
		return r, nil
	}
	r.Batch, err = r.pivot.gather()
	return r, err
}

// gatherLate reads a file of the long layout whose dates a feed has decided.
func (r *Readings) gatherLate(feed schema.Schema) (schema.Schema, error) {
	if err := r.timeline.stamps().Adopt(feed[feed.Match([]string{"timestamp"})[0]]); err != nil {
		return nil, err
	}
	gathered, err := r.pivot.gather()
	if err != nil {
		return nil, err
	}
	gathered.Origins = r.Origins
	*r.Batch, r.pivot.out = *gathered, r.Batch
	if feed, _, err = schema.Merge(feed, r.Schema()); err != nil {
		return nil, &report.Error{Cause: err.Error()}
	}
	return feed, nil
}

// Adopt makes the readings come out under a feed's schema.
func (r *Readings) Adopt(feed schema.Schema) (err error) {
	if at := feed.Match([]string{"timestamp"})[0]; at < 0 || feed[at].Type.Kind != schema.Timestamp {
		return &report.Error{Cause: "the feed has a column \"timestamp\" that is not of timestamps", Cure: "reset the feed's schema, or send readings to a feed of their own"}
	}
	if r.pivot != nil && r.pivot.byKey != nil {
		if feed, err = r.gatherLate(feed); err != nil {
			return err
		}
	}
	return r.Batch.Adopt(feed)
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
func (r *Readings) Notices() []string {
	notices := slices.Concat(r.Columns.Notices(), r.timeline.notices(), r.tally.Notices())
	if r.Batch != r.timeline.Batch {
		notices = append(r.timeline.Columns.Notices(), notices...)
	}
	if r.unpivot != nil && r.unpivot.ambiguous() != nil {
		notices = append(notices, "numbers with two readings are in `text`, from "+report.Names(r.unpivot.ambiguous())+"; set `decimal` to dot or comma")
	}
	if r.catalog != nil && r.catalog.unlisted != nil {
		notices = append(notices, "rows were left out because `variables` does not list their names: "+report.Names(r.catalog.unlisted))
	}
	return notices
}

// Describe lists the columns, with where each comes from.
func (r *Readings) Describe() []table.Described {
	described, m := r.Batch.Describe(), r.timeline.view.mapping
	sources := m.sources()
	described[timestampAt].SourceName, described[instrumentAt].SourceName = &sources[0], &sources[1]
	if spelling, ok := r.timeline.stamps().Spelling(); ok {
		described[timestampAt].Format = spelling.Format
	}
	for _, v := range m.variables {
		name := m.prefixed(m.instrumentName, v.name)
		if at := slices.IndexFunc(described, func(d table.Described) bool { return d.Name == name }); at > instrumentAt && m.Emit != "values" {
			described[at].SourceName = &v.source
		}
	}
	return described
}

// Spellings lists those that the file has shown. The numbers of `emit: values` have been written afresh.
func (r *Readings) Spellings() []schema.Spelling {
	if r.timeline.view.Emit == "values" {
		return r.timeline.stamps().Field().Spellings
	}
	return slices.Concat(r.Batch.Spellings(), r.timeline.stamps().Field().Spellings)
}

// Pin writes the timestamp's columns and format, and the variables of the wide layout, into settings.
func (r *Readings) Pin(s *settings.Parser) {
	m, pinned := r.timeline.view.mapping, *s.Readings
	s.Readings, pinned.Timestamp.Columns = &pinned, nil
	for _, name := range m.namesOf(m.timestamp...) {
		pinned.Timestamp.Columns = append(pinned.Timestamp.Columns, settings.Literal(name))
	}
	if spelling, ok := r.timeline.stamps().Spelling(); ok {
		pinned.Timestamp.Format = spelling.Format
	}
	for _, v := range m.variables {
		if m.Variables == nil {
			pinned.Variables = append(pinned.Variables, settings.Variable{Column: settings.Literal(v.source), Unit: v.Unit})
		}
	}
}
