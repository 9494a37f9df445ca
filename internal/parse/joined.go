package parse

import (
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/parse/parts"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// joined reads the chosen parts one after another. They share a schema by the rules of a feed's files.
type joined struct {
	*Reader // the part being read
	file    *container
	chosen  []int
	at      int // in chosen
	layout  schema.Layout
	adopted bool
	// keepCells is for the parts that are yet to be opened.
	keepCells int

	ended parts.Account
}

func join(c *container, chosen []int) (rows, error) {
	if chosen == nil {
		return nil, &report.Error{Cause: "the workbook has no visible sheet", Cure: "set `part` to read a hidden one"}
	}
	first, err := openPart(c.all[chosen[0]], c.options)
	if err != nil {
		return nil, c.blame(chosen[0], err)
	}
	j := &joined{Reader: first, file: c, chosen: chosen, layout: first.Layout()}
	c.options.place.atClose(func() error { return j.Close() })
	c.options.Feed.Layout = c.options.Feed.Layout.With(j.layout)
	return j, nil
}

func (j *joined) name() string { return j.file.all[j.chosen[j.at]].name }

func (j *joined) isLast() bool { return j.at == len(j.chosen)-1 }

func (j *joined) blame(err error) error { return j.file.blame(j.chosen[j.at], err) }

func (j *joined) Layout() schema.Layout { return j.layout }

func (j *joined) Done() bool { return j.isLast() && j.Reader.Done() }

func (j *joined) Whole() bool { return len(j.chosen) == 1 && j.Reader.Whole() }

func (j *joined) KeepCells(rows int) {
	j.keepCells = rows
	j.Reader.KeepCells(rows)
}

func (j *joined) Outline() Outline {
	outline := j.Reader.Outline()
	hasRows := func(i int) bool { return j.file.summaries[i].Rows > 0 }
	if slices.ContainsFunc(j.chosen[1:], hasRows) {
		outline.NoRows, outline.EmptyList = false, false
	}
	return outline
}

func (j *joined) Adopt(feed schema.Schema) error {
	j.adopted = true
	return j.blame(j.Reader.Adopt(feed))
}

func (j *joined) Next() (arrow.Record, error) {
	if !j.adopted && len(j.chosen) > 1 {
		if err := j.follow(nil); err != nil {
			return nil, err
		}
	}
	for {
		batch, err := j.Reader.Next()
		if err != io.EOF || j.isLast() || j.endsSample() {
			return batch, j.blame(err)
		}
		if err := j.openNext(); err != nil {
			return nil, err
		}
	}
}

// endsSample reports whether a look at the file has had enough of its parts.
func (j *joined) endsSample() bool {
	const mostParts = 100
	return j.file.options.SampleOnly && (j.at+1 == mostParts || !j.Reader.Whole())
}

func (j *joined) openNext() error {
	next, err := openPart(j.file.all[j.chosen[j.at+1]], j.file.options)
	if err != nil {
		return j.file.blame(j.chosen[j.at+1], err)
	}
	before := j.Reader
	j.ended.Add(j.name(), before.Report())
	columns := before.Schema()
	j.Reader = next
	j.at++
	next.KeepCells(max(0, j.keepCells-int(j.ended.Rows)))
	if err := before.Close(); err != nil {
		return err
	}
	return j.follow(columns)
}

// follow has the part being read take the columns of those before it.
func (j *joined) follow(before schema.Schema) error {
	merged, _, err := schema.Merge(before, j.Schema())
	if err != nil {
		return j.blame(&report.Error{Cause: err.Error()})
	}
	return j.Adopt(merged)
}

func (j *joined) Report() report.Report {
	account := j.ended.Clone()
	account.Add(j.name(), j.Reader.Report())
	return account.Report(parts.Fates(j.file.summaries, j.chosen, j.file.options.place.asked))
}

func (j *joined) Describe() Description {
	d := j.Reader.Describe()
	if d.Part == "" && (len(j.file.all) > 1 || j.file.kind == parts.Members) {
		d.Part = j.name()
	}
	return d
}

// Pinned leaves the layout of joined parts to detection, since each may have its own.
func (j *joined) Pinned() settings.Parser {
	given, pinned := j.file.options.Settings, j.Reader.Pinned()
	switch {
	case j.file.options.place.joined:
		given.Columns = pinned.Columns
		return given
	case j.file.kind == parts.Members && string(pinned.Part) != string(j.file.all[j.chosen[j.at]].within):
		pinned.Part = settings.Literal(j.name()) + "/" + pinned.Part // the pinned lines are those of one table in it
	case j.file.kind == parts.Members:
		pinned.Part = given.Part // a member's name seldom stays the same
	case j.file.kind == parts.Stacked:
		pinned.Part = settings.Literal(j.name())
	}
	return pinned
}
