package table

import (
	"context"
	"slices"

	"arrowfeed/feed"
)

// A reader converts a stored value once, straight to its column's present type, while a table
// converts what it holds. The two agree unless that was converted before, as the text 007 that became 7.
// So at a column's second change, the loads that are still in the stream are read again.

func (s *step) reshape(ctx context.Context) error {
	if !s.old.Exists() || !sameShape(s.old.Columns, s.next.Columns) {
		if err := s.change.Reshape(ctx, s.next.Columns); err != nil {
			return err
		}
	}
	if twice, err := s.convertsTwice(ctx); err != nil || !twice {
		return err
	}
	return s.restate(ctx)
}

func (s *step) convertsTwice(ctx context.Context) (bool, error) {
	changed := differ(s.old.Columns, s.next.Columns, inReading)
	if changed == nil || s.old.SchemaVersion == 0 { // files with schemas of their own leave no history to ask
		return changed != nil, nil
	}
	for number := s.old.SchemaVersion - 1; number > 0; number-- {
		earlier, err := s.History.Version(ctx, number)
		if err != nil {
			return false, err
		}
		if differ(changed, earlier.Columns, inType) != nil {
			return true, nil
		}
	}
	return false, nil
}

func (s *step) restate(ctx context.Context) error {
	all, err := s.Reader.Select(ctx, feed.Query{Feed: s.Feed, PageSize: loadsAtOnce})
	if err != nil {
		return err
	}
	number, err := all.SchemaVersion(ctx)
	if err != nil {
		return err
	}
	if number != s.next.SchemaVersion {
		return errAgain
	}
	return s.change.Restate(ctx, func(yield func(Batch, error) bool) {
		for more := true; more; {
			held := slices.DeleteFunc(slices.Clone(all.Loads), func(load *feed.Load) bool { return !s.old.Position.Covers(load) })
			for batch, err := range s.batches(ctx, held, func(*feed.Load, bool) {}) {
				if !yield(batch, err) || err != nil {
					return
				}
			}
			if more, err = all.More(ctx); err != nil {
				yield(Batch{}, err)
			}
		}
	})
}
