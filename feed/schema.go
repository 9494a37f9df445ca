package feed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/sink/stored"
)

// useFeedSchemas runs after the loads were read, so each feed's schema has taken all of them.
func (s *Selection) useFeedSchemas(ctx context.Context) error {
	now := time.Now()
	for _, load := range s.Loads {
		current, err := s.ledger.History(load.Feed).Current(ctx, now)
		if err != nil {
			return err
		}
		// A load from before a reset keeps the columns that it has.
		if load.record.SchemaVersion > current.ResetAt {
			load.columns = current.Columns
		}
	}
	return nil
}

// findColumns gives a file that has no feed schema one of its own, shared by the loads it grew by.
func (l *Load) findColumns(ctx context.Context) error {
	if l.columns != nil || l.isWholeFileInOneMessage() {
		return nil
	}
	newest := l
	for newest.after != nil {
		newest = newest.after
	}
	var file []*Load
	for load := newest; load != nil; load = load.before {
		file = append(file, load)
	}
	_, err := l.selection.unify(ctx, file)
	return err
}

func (l *Load) isWholeFileInOneMessage() bool {
	return l.record.OneMessage && l.before == nil && l.after == nil
}

// Unify makes all Loads yield one schema, and returns it. That is needed only
// across feeds, or when no feeds are configured and each file has its own.
// Columns match by name, and a value that does not fit moves to _rescued.
func (s *Selection) Unify(ctx context.Context) (*arrow.Schema, error) {
	newestFirst := slices.Clone(s.Loads)
	slices.SortStableFunc(newestFirst, func(a, b *Load) int { return b.Finished.Compare(a.Finished) })
	columns, err := s.unify(ctx, newestFirst)
	if err == nil && len(s.Loads) == 0 && s.query.Feed != "" {
		current, err := s.ledger.History(s.query.Feed).Current(ctx, time.Now())
		return current.Columns.Arrow(), err
	}
	return columns.Arrow(), err
}

func (s *Selection) unify(ctx context.Context, loads []*Load) (union schema.Schema, err error) {
	type feedSchema struct{ feed, schemaID string }
	merged := map[feedSchema]bool{}
	for _, load := range loads {
		kind := feedSchema{load.Feed, load.record.SchemaID}
		addsNothing := load.Rows == 0 && load.columns == nil
		if merged[kind] || addsNothing {
			continue
		}
		columns, err := s.columnsOf(ctx, load)
		if errors.Is(err, ErrExpired) { // Batches reports it
			continue
		}
		if err == nil {
			union, err = schema.Union(union, columns)
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot share a schema with the other loads: %w", load.Source, err)
		}
		merged[kind] = true
	}
	for _, load := range loads {
		load.columns = union
	}
	return union, nil
}

func (s *Selection) columnsOf(ctx context.Context, load *Load) (schema.Schema, error) {
	if load.columns != nil {
		return load.columns, nil
	}
	if s.schemas[load.record.SchemaID] == nil {
		widest, err := s.stream.Schema(ctx, load.record)
		if err != nil {
			return nil, err
		}
		s.schemas[load.record.SchemaID] = widest
	}
	return stored.Union(s.schemas[load.record.SchemaID])
}
