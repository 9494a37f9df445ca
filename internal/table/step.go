package table

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/feed"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/conform"
)

const (
	loadsAtOnce = 4096
	mostNamed   = 20
)

// Result counts what a step has done.
type Result struct {
	Loads   int   `json:"loads"`
	Rows    int64 `json:"rows"`
	Removed int   `json:"loads_removed"`
	// Expired counts the loads that were left out, and ExpiredNames has the first few.
	Expired      int      `json:"loads_expired"`
	ExpiredNames []string `json:"expired,omitempty"`
}

// step brings a table up to its feed, in one change.
type step struct {
	*Sync
	Result
	change    Change
	selection *feed.Selection
	old, next State
	arrow     *arrow.Schema // of next.Columns
}

func (s *step) run(ctx context.Context) (err error) {
	if s.change, err = s.Target.Begin(ctx); err != nil {
		return err
	}
	defer s.change.Rollback()
	s.old = s.change.State()
	if err := s.selectChanges(ctx); err != nil {
		return err
	}
	if err := s.chooseColumns(ctx); err != nil {
		return err
	}
	if s.old.Exists() && len(s.selection.Loads) == 0 && s.next.Columns.Equal(s.old.Columns) {
		return nil
	}
	if err := s.reshape(ctx); err != nil {
		return err
	}
	for more := len(s.selection.Loads) > 0; more; {
		if err := s.applyPage(ctx); err != nil {
			return err
		}
		if more, err = s.selection.More(ctx); err != nil {
			return err
		}
	}
	if s.isInVain() {
		return Refuse("%w before they were synced: %s; "+
			"load them again with `worker replay`, or pass --allow-expired to go on without them", errExpired, s.ExpiredList())
	}
	return s.change.Commit(ctx, s.next)
}

// isInVain reports whether the change cannot be committed. It goes on only to name all that has expired.
func (s *step) isInVain() bool { return s.Expired > 0 && !s.AllowExpired }

// ExpiredList names the loads that were left out.
func (r Result) ExpiredList() string {
	list := strings.Join(r.ExpiredNames, ", ")
	if more := r.Expired - len(r.ExpiredNames); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

func (s *step) selectChanges(ctx context.Context) (err error) {
	switch {
	case s.old.Format > StateFormat:
		return Refuse("its position has format %d, and this build reads format %d; upgrade it", s.old.Format, StateFormat)
	case s.old.Exists() && s.old.Feed != s.Feed:
		return Refuse("it holds the feed %q; name another table", s.old.Feed)
	}
	s.selection, err = s.Reader.Select(ctx, feed.Query{Feed: s.Feed, After: s.old.Position, PageSize: loadsAtOnce})
	if errors.Is(err, feed.ErrLedgerChanged) {
		return Refuse("%w; if NATS is the right one, drop the table or name another, and it is built again", err)
	}
	return err
}

func (s *step) chooseColumns(ctx context.Context) error {
	number, err := s.selection.SchemaVersion(ctx)
	if err != nil {
		return err
	}
	version, err := s.History.Version(ctx, number)
	if err != nil {
		return err
	}
	others, err := s.selection.OtherSchemas(ctx)
	if err != nil {
		return err
	}
	columns := following(s.old.Columns, version.Columns)
	for _, other := range others {
		theirs, err := schema.FromArrow(other)
		if err == nil && number == 0 {
			columns, err = widening(columns, theirs)
		}
		if err != nil {
			return err
		}
		columns = holding(columns, theirs)
	}
	s.next = State{Format: StateFormat, Feed: s.Feed, Position: s.selection.Position(), SchemaVersion: number, Columns: columns}
	s.arrow = columns.Arrow()
	return nil
}

func (s *step) applyPage(ctx context.Context) error {
	var replaced []Load
	for _, load := range s.selection.Loads {
		for _, old := range load.Replaces {
			replaced = append(replaced, Load{load.Source, old.Generation})
		}
	}
	if len(replaced) > 0 {
		if err := s.change.Delete(ctx, replaced); err != nil {
			return err
		}
		s.Removed += len(replaced)
	}
	return s.change.Append(ctx, s.batches(ctx, s.selection.Loads, s.count))
}

func (s *step) count(load *feed.Load, expired bool) {
	if !expired {
		s.Loads++
		s.Rows += load.Rows
		return
	}
	s.Expired++
	if len(s.ExpiredNames) < mostNamed {
		s.ExpiredNames = append(s.ExpiredNames, fmt.Sprintf("%s (generation %d)", load.Source, load.Generation))
	}
}

// batches yields the rows of loads under the table's columns, and tells what became of each load.
func (s *step) batches(ctx context.Context, loads []*feed.Load, ended func(load *feed.Load, expired bool)) Batches {
	return func(yield func(Batch, error) bool) {
		for _, load := range loads {
			next := Batch{Source: load.Source, Generation: load.Generation, FirstRow: load.FirstRow + 1}
			expired := false
			for rows, err := range load.Batches(ctx) {
				if expired = errors.Is(err, feed.ErrExpired); expired || err == nil && s.isInVain() {
					break
				}
				if next.Rows, err = s.conformed(rows, err); !yield(next, err) || err != nil {
					return
				}
				next.FirstRow += rows.NumRows()
			}
			ended(load, expired)
		}
	}
}

func (s *step) conformed(rows arrow.Record, err error) (arrow.Record, error) {
	switch {
	case errors.Is(err, feed.ErrCut):
		return nil, Refusal{err}
	case err != nil || rows.Schema().Equal(s.arrow):
		return rows, err
	}
	return conform.Record(rows, s.next.Columns)
}
