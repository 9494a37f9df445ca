package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/sink/stored"
)

// columns is what a selection knows of the schemas of its loads, on all pages.
type columns struct {
	feeds map[string]ledger.SchemaVersion
	// newest has the latest load of each kind.
	newest map[kind]*Load
	// union is set by Unify.
	union schema.Schema
}

// kind is the same for loads that have the same columns.
type kind struct{ feed, schemaID string }

func kindOf(load *Load) kind {
	if load.columns != nil {
		return kind{feed: load.Feed}
	}
	return kind{load.Feed, load.record.SchemaID}
}

func (c *columns) note(loads []*Load) {
	if c.newest == nil {
		c.newest = map[kind]*Load{}
	}
	for _, load := range loads {
		known := c.newest[kindOf(load)]
		if !load.addsNoColumns() && (known == nil || known.Finished.Before(load.Finished)) {
			c.newest[kindOf(load)] = load
		}
	}
}

func (l *Load) addsNoColumns() bool { return l.Rows == 0 && l.columns == nil }

// useFeedSchemas runs after the ledger was read, so each feed's schema has taken all the selection's loads.
func (s *Selection) useFeedSchemas(ctx context.Context, loads []*Load) error {
	for _, load := range loads {
		current, err := s.feedSchema(ctx, load.Feed)
		switch {
		case err != nil:
			return err
		case s.columns.union != nil:
			load.columns = s.columns.union
		case load.record.SchemaVersion > current.ResetAt: // one from before a reset keeps the columns that it has
			load.columns = current.Columns
		}
	}
	return nil
}

// feedSchema gives the same answer for the whole of a selection.
func (s *Selection) feedSchema(ctx context.Context, feed string) (ledger.SchemaVersion, error) {
	if current, known := s.columns.feeds[feed]; known {
		return current, nil
	}
	current, err := s.ledger.History(feed).Current(ctx, time.Now())
	if err != nil {
		return current, err
	}
	if s.columns.feeds == nil {
		s.columns.feeds = map[string]ledger.SchemaVersion{}
	}
	s.columns.feeds[feed] = current
	return current, nil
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

// Unify makes the Loads of all pages yield one schema, and returns it. That is needed only
// across feeds, or when no feeds are configured and each file has its own.
// Columns match by name, and a value that does not fit moves to _rescued.
func (s *Selection) Unify(ctx context.Context) (*arrow.Schema, error) {
	if len(s.columns.newest) == 0 && s.query.Feed != "" {
		current, err := s.feedSchema(ctx, s.query.Feed)
		return current.Columns.Arrow(), err
	}
	union, err := s.unify(ctx, s.columns.newestFirst())
	if err != nil {
		return nil, err
	}
	s.columns.union = union
	for _, load := range s.Loads {
		load.columns = union
	}
	return union.Arrow(), nil
}

func (s *Selection) unify(ctx context.Context, loads []*Load) (union schema.Schema, err error) {
	merged := map[kind]bool{}
	for _, load := range loads {
		if merged[kindOf(load)] || load.addsNoColumns() {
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
			return nil, fmt.Errorf("%s %w: %w", load.Source, ErrNoCommonSchema, err)
		}
		merged[kindOf(load)] = true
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

// SchemaVersion is the number that `worker schema` gives the version of the query's feed's
// schema that all the selection's loads come under. It is 0 if the feed has none.
func (s *Selection) SchemaVersion(ctx context.Context) (int, error) {
	if s.query.Feed == "" {
		return 0, nil
	}
	current, err := s.feedSchema(ctx, s.query.Feed)
	return current.Number, err
}

// OtherSchemas lists the schemas of the loads, on all pages, that do not come under
// their feed's: those from before a reset, and all if no feeds are configured. The newest is first.
func (s *Selection) OtherSchemas(ctx context.Context) (schemas []*arrow.Schema, err error) {
	for _, load := range s.columns.newestFirst() {
		if load.columns != nil {
			continue
		}
		columns, err := s.columnsOf(ctx, load)
		if errors.Is(err, ErrExpired) { // Batches reports it
			continue
		}
		if err != nil {
			return nil, err
		}
		schemas = append(schemas, columns.Arrow())
	}
	return schemas, nil
}

func (c *columns) newestFirst() []*Load {
	return slices.SortedFunc(maps.Values(c.newest), func(a, b *Load) int {
		return cmp.Or(b.Finished.Compare(a.Finished), cmp.Compare(a.ID, b.ID))
	})
}
