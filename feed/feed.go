// Package feed reads the rows that arrowfeed has stored.
//
// It returns only loads that ended ok and have not been replaced, each whole
// and in order, so a caller sees every current row once. A named feed's loads
// all come under the feed's present schema. Rows of a load that is still
// running are not returned; subscribe to the stream itself to see those.
package feed

import (
	"context"
	"fmt"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/sink/stored"
)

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
	// under this name and Feed. One connection holds a cursor at a time: Select returns
	// ErrCursorHeld if another does, and waits a few seconds if that one has died.
	Cursor string
	// KeepCursor holds the cursor until Close, also while there is nothing to commit.
	KeepCursor bool
	// After leaves out the loads that had finished at a position. It is for callers that store their own, in place of a Cursor.
	After Position
	// PageSize, when set, is about how many Loads a Selection has at a time, so that
	// memory does not grow with the feed. More goes on to the next, which wait in a temporary file.
	PageSize int
}

// Select finds the loads for a query.
func (r *Reader) Select(ctx context.Context, query Query) (*Selection, error) {
	if query.Cursor != "" && query.After != (Position{}) {
		return nil, fmt.Errorf("%w: it has both Cursor and After", ErrBadQuery)
	}
	s := &Selection{ledger: r.ledger, stream: r.stream, query: query, at: query.After.at, schemas: map[string]*arrow.Schema{}}
	if err := s.takeCursor(ctx); err != nil {
		return nil, err
	}
	err := s.advance(ctx)
	if err == nil && len(s.Loads) == 0 { // a caller that is given nothing may never commit
		err = s.Commit(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}
