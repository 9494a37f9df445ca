// Package feed reads the rows that arrowfeed has stored.
//
// It returns only loads that ended ok and have not been replaced, each whole
// and in order, so a caller sees every current row once. A named feed's loads
// all come under the feed's present schema. Rows of a load that is still
// running are not returned; subscribe to the stream itself to see those.
package feed

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/sink/stored"
)

// ErrExpired is what Load.Batches yields, before any rows, when the stream no
// longer holds all of a load or of the loads that it continues.
var ErrExpired = stored.ErrExpired

const (
	patience  = 30 * time.Second
	pollEvery = 100 * time.Millisecond
	// readAhead is how many small loads are fetched at once.
	readAhead = 16
)

// Reader reads one output stream. Its calls ride out up to 30 seconds without NATS.
type Reader struct {
	stream stored.Stream
	ledger *ledger.Ledger
}

// NewReader returns a reader of the stream that workers know as output.stream, by default "BATCHES".
func NewReader(ctx context.Context, conn *nats.Conn, stream string) (*Reader, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	client := jet.Client{JS: js, Waiter: &retry.Waiter{Patience: patience}}
	if _, err := client.Stream(ctx, stream); err != nil {
		return nil, err
	}
	return &Reader{stream: stored.Stream{Client: client, Name: stream}, ledger: ledger.New(client, stream)}, nil
}

// Query says which loads are wanted.
type Query struct {
	// Feed is a feed's name, or "" for all feeds.
	Feed string
	// Cursor, when set, leaves out the loads that had finished at the last Commit
	// under this name and Feed. One program at a time should use a cursor.
	Cursor string
}

// Selection is the loads that a query found at one moment. It is not safe for concurrent use.
type Selection struct {
	// Loads is in order of feed, object and generation.
	Loads []*Load

	ledger  *ledger.Ledger
	stream  stored.Stream
	records []*ledger.Load // of Loads
	query   Query
	index   *ledger.Index
	covered uint64                   // the revision of the ledger that Loads reaches
	schemas map[string]*arrow.Schema // by their id
}

// Select finds the loads for a query.
func (r *Reader) Select(ctx context.Context, query Query) (_ *Selection, err error) {
	s := &Selection{ledger: r.ledger, stream: r.stream, query: query, schemas: map[string]*arrow.Schema{}}
	if query.Cursor != "" {
		if s.covered, err = r.ledger.Cursor(ctx, query.Cursor, query.Feed); err != nil {
			return nil, err
		}
	}
	if s.index, err = r.ledger.Index(ctx, query.Feed); err != nil {
		return nil, err
	}
	return s, s.advance(ctx)
}

// Next waits until more loads have finished, and sets Loads to those.
func (s *Selection) Next(ctx context.Context) error {
	s.Loads = nil
	for len(s.Loads) == 0 {
		if err := retry.Sleep(ctx, pollEvery); err != nil {
			return err
		}
		if err := s.index.Refresh(ctx); err != nil {
			return err
		}
		if s.index.Revision <= s.covered {
			continue
		}
		if err := s.advance(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Commit moves the query's cursor past Loads. Call it only once their rows are safely stored.
func (s *Selection) Commit(ctx context.Context) error {
	if s.query.Cursor == "" {
		return nil
	}
	return s.ledger.MoveCursor(ctx, s.query.Cursor, s.query.Feed, s.covered)
}

func (s *Selection) advance(ctx context.Context) error {
	var found []*Load
	for _, loads := range s.index.Objects {
		found = append(found, s.since(loads, s.covered)...)
	}
	slices.SortFunc(found, func(a, b *Load) int {
		return cmp.Or(cmp.Compare(a.Feed, b.Feed), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Generation, b.Generation))
	})
	s.Loads = found
	s.records = make([]*ledger.Load, len(found))
	for i, load := range found {
		load.position = i
		s.records[i] = &load.record
	}
	if err := s.useFeedSchemas(ctx); err != nil {
		s.Loads = nil
		return err
	}
	s.covered = max(s.covered, s.index.Revision)
	return nil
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
