package feed

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/sink/stored"
)

// Selection is the loads that a query found at one moment. It is not safe for concurrent use.
type Selection struct {
	// Loads is in order of feed, object and generation. One object's are never on two pages.
	Loads []*Load

	ledger *ledger.Ledger
	stream stored.Stream
	query  Query
	// The selection has what ended after one revision of the ledger, and up to another.
	from, covered uint64
	at            place
	records       []*ledger.Load // of Loads
	later         backlog
	columns       columns
	schemas       map[string]*arrow.Schema // by their id
}

// More sets Loads to the next page, and reports whether there was one.
func (s *Selection) More(ctx context.Context) (bool, error) {
	var page []*Load
	for !s.later.isEmpty() && len(page) < s.query.PageSize {
		loads, err := s.later.take()
		if err != nil {
			return false, err
		}
		found, err := s.loadsOf(ctx, loads)
		if err != nil {
			return false, err
		}
		page = append(page, found...)
	}
	s.show(page)
	return len(page) > 0, nil
}

// Next waits until more loads have finished, and sets Loads to those.
func (s *Selection) Next(ctx context.Context) error {
	if !s.later.isEmpty() {
		return errPagesLeft
	}
	for s.Loads = nil; len(s.Loads) == 0; {
		if err := retry.Sleep(ctx, pollEvery); err != nil {
			return err
		}
		if err := s.advance(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Commit moves the query's cursor past the selection. Call it only once the rows of all pages are safely stored.
func (s *Selection) Commit(ctx context.Context) error {
	if !s.later.isEmpty() {
		return errPagesLeft
	}
	if s.query.Cursor == "" {
		return nil
	}
	return s.ledger.MoveCursor(ctx, s.query.Cursor, s.query.Feed, s.covered)
}

var errPagesLeft = errors.New("the selection has pages that were not read; call More until it reports false")

// advance selects what has ended since the last selection. If it fails, that is still to be selected.
func (s *Selection) advance(ctx context.Context) (err error) {
	now, err := s.ledger.Now(ctx)
	if err != nil || now.Revision == s.covered {
		return err
	}
	if now.Revision < s.covered {
		return fmt.Errorf("%w: it has gone back", ErrLedgerChanged)
	}
	last := s.at.Last
	s.from = s.covered
	s.columns = columns{}
	defer func() {
		if err != nil {
			s.later.drop()
		}
	}()
	var page []*Load
	for loads, err := range s.ledger.Changed(ctx, s.query.Feed, s.from) {
		if err != nil {
			return err
		}
		for _, load := range loads {
			if load.EndRevision > last.Revision {
				last = load.Landmark()
			}
		}
		found, err := s.loadsOf(ctx, loads)
		if err != nil {
			return err
		}
		s.columns.note(found)
		if s.query.PageSize <= 0 || len(page) < s.query.PageSize {
			page = append(page, found...)
		} else if len(found) > 0 {
			if err := s.later.add(loads); err != nil {
				return err
			}
		}
	}
	s.show(page)
	s.at.Last, s.at.Seen = last, now
	s.covered = max(now.Revision, last.Revision)
	return nil
}

func (s *Selection) loadsOf(ctx context.Context, loads ledger.Loads) ([]*Load, error) {
	found := s.since(loads, s.from)
	return found, s.useFeedSchemas(ctx, found)
}

func (s *Selection) show(page []*Load) {
	s.Loads = page
	s.records = make([]*ledger.Load, len(page))
	for i, load := range page {
		load.position = i
		s.records[i] = &load.record
	}
}

// since returns an object's current loads that ended after a revision, each
// with the loads that stood at that revision and have given way to it.
func (s *Selection) since(loads ledger.Loads, revision uint64) (found []*Load) {
	if last := loads.Last(); last.State != ledger.Running && last.EndRevision <= revision {
		return nil
	}
	byGeneration := map[int]*Load{}
	for _, record := range loads.Current() {
		if record.EndRevision <= revision {
			continue
		}
		load := s.newLoad(record)
		if before := byGeneration[record.Follows.Generation]; before != nil && record.Continues {
			load.before = before
			before.after = load
		}
		byGeneration[record.Generation] = load
		found = append(found, load)
	}
	noteReplaced(byGeneration, loads, revision)
	return found
}

// noteReplaced names each load that stood at a revision in the Replaces of the current load that took its place.
func noteReplaced(current map[int]*Load, loads ledger.Loads, revision uint64) {
	known := slices.DeleteFunc(slices.Clone(loads), func(l ledger.Load) bool { return l.EndRevision > revision })
	replacements := loads.Replacements()
	for _, old := range known.Current() {
		by := replacements[old.Generation]
		for by != nil && replacements[by.Generation] != nil {
			by = replacements[by.Generation]
		}
		if by != nil {
			load := current[by.Generation]
			load.Replaces = append(load.Replaces, Replaced{ID: old.ID, Generation: old.Generation})
		}
	}
}
