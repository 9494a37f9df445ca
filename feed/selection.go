package feed

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/feed/wire"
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
	// With a cursor: the revision at which it stood, and the latest that any of its readers was given loads up to.
	hold           *ledger.Hold
	start, offered uint64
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
		return ErrPagesLeft
	}
	if s.hold != nil {
		if err := s.hold.TakeAgain(ctx); err != nil {
			return err
		}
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

// advance selects what has ended since the last selection. If it fails, that is still to be selected.
func (s *Selection) advance(ctx context.Context) (err error) {
	now, err := s.ledger.Now(ctx)
	unchanged := s.covered > 0 && now.Revision == s.at.Seen.Revision && now.Time.Equal(s.at.Seen.Time)
	if err != nil || unchanged {
		return err
	}
	at, err := s.verify(ctx, s.at)
	if err != nil {
		return err
	}
	if now.Revision < s.start {
		return fmt.Errorf("%w: it has gone back", ErrLedgerChanged)
	}
	last := at.Last
	s.from = max(s.start, at.Last.Revision, at.Seen.Revision)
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
	covered := max(now.Revision, last.Revision)
	if len(page) > 0 {
		if err := s.offer(ctx, covered); err != nil {
			return err
		}
	}
	s.show(page)
	at.Last, at.Seen = last, now
	s.at, s.covered = at, covered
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
	noteReplaced(byGeneration, loads, revision, s.offered)
	return found
}

// noteReplaced names each load that stood at a revision, or ended after it and may have
// been offered, in the Replaces of the current load that took its place.
func noteReplaced(current map[int]*Load, loads ledger.Loads, revision, offered uint64) {
	given := slices.DeleteFunc(slices.Clone(loads), func(l ledger.Load) bool { return l.EndRevision > revision }).Current()
	for _, load := range loads {
		if load.State == wire.EndOK && revision < load.EndRevision && load.EndRevision <= offered {
			given = append(given, load)
		}
	}
	replacements := loads.Replacements()
	for _, old := range given {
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
