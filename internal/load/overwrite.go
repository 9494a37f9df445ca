package load

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/sink/stored"
)

// addedByReadings counts the timestamp and the instrument, which every file of readings is given.
const addedByReadings = 2

// refuseJunk fails a load that would replace a file with something that is no correction of it.
func (a *attempt) refuseJunk(ctx context.Context) (err error) {
	if a.load.Follows.Generation == 0 || a.keepsVersions {
		return nil
	}
	if a.followed, err = a.ledger.Earlier(ctx, a.object, a.load.Follows.Generation); err != nil {
		return err
	}
	// Other settings can find other columns in the same bytes.
	if a.load.Forced || a.followed.ETag == a.load.ETag || a.followed.Withdraws() {
		return nil
	}
	o := overwrite{size: a.load.Size, file: a.outline}
	if o.earlier, err = a.replaced(ctx); err != nil {
		return err
	}
	if a.feed.Settings.Readings != nil {
		// Stored rows tell only of the variables, under the names that the settings gave them.
		o.file.Names = slices.Concat(o.file.Names, a.sharedVariables(o.earlier))
	}
	if cause := o.junk(); cause != "" {
		return junkError(cause)
	}
	return nil
}

func (a *attempt) sharedVariables(earlier replaced) []string {
	names := a.rows.parser.Schema().Names()
	variables := names[min(addedByReadings, len(names)):]
	return slices.DeleteFunc(variables, func(name string) bool { return a.isAdded(name) || !earlier.Has(name) })
}

// outlineToRecord is what the next overwrite will be compared with. A file
// with no rows passes on that of the file before, and so leaves nothing open to junk.
func (a *attempt) outlineToRecord() *ledger.Outline {
	switch {
	case !a.outline.NoRows:
		own := ledger.NewOutline(a.outline.Names, a.outline.Width)
		own.RecordsPath = a.outline.RecordsPath
		return &own
	case a.followed.Generation > 0:
		return a.followed.Outline
	}
	return &ledger.Outline{}
}

// replaced goes by stored rows where the ledger has no outline: for the first
// release's loads, and for those whose worker died before it recorded their end.
func (a *attempt) replaced(ctx context.Context) (_ replaced, err error) {
	load := a.followed
	for load.Outline == nil && load.Report.Rows == 0 && load.Follows.Generation > 0 {
		if load, err = a.ledger.Earlier(ctx, a.object, load.Follows.Generation); err != nil {
			return replaced{}, err
		}
	}
	if load.Outline != nil {
		return replaced{Outline: *load.Outline}, nil
	}
	for batch, err := range a.stored.Batches(ctx, load) {
		if errors.Is(err, stored.ErrExpired) {
			break
		}
		if err != nil {
			return replaced{}, err
		}
		return a.outlineOf(batch)
	}
	return replaced{}, nil
}

func (j *job) isAdded(column string) bool { return j.feed.Adds(j.object.Key, column) }

// outlineOf describes a file by its first stored batch. That has all the feed's
// columns, so only those count that have values and need not have come from the key.
func (j *job) outlineOf(batch arrow.Record) (replaced, error) {
	columns, err := schema.FromArrow(batch.Schema())
	if err != nil {
		return replaced{}, err
	}
	var filled []int
	for i := range columns {
		if j.feed.SchemaPerFile || batch.Column(i).NullN() < int(batch.NumRows()) {
			filled = append(filled, i)
		}
	}
	own := slices.DeleteFunc(slices.Clone(filled), func(i int) bool { return j.isAdded(columns[i].Source()) })
	if len(own) == 0 { // the file's own columns are named as its folders are
		own = filled
	}
	var names []string
	for _, i := range own {
		ours := j.feed.Settings.Readings != nil && i < addedByReadings
		if !ours && columns[i].Source() != schema.Unnamed(i) {
			names = append(names, columns[i].Source(), columns[i].Name)
		}
	}
	return replaced{Outline: ledger.NewOutline(slices.Compact(names), len(own)), byRows: true, blanks: len(columns) - len(own)}, nil
}
