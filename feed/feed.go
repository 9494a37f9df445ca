// Package feed reads the rows that arrowfeed has stored.
//
// It returns only loads that ended ok and have not been replaced, each whole
// and in order, so a caller sees every current row once. A named feed's loads
// all come under the feed's present schema. Rows of a load that is still
// running are not returned; subscribe to the stream itself to see those.
package feed

import (
	"context"
	"errors"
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

// ErrCut is what Load.Batches yields when a load breaks off after some of its rows. `worker verify --repair` loads it again.
var ErrCut = stored.ErrCut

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
	// After leaves out the loads that had finished at a position. It is for callers that store their own, in place of a Cursor.
	After Position
	// PageSize, when set, is about how many Loads a Selection has at a time, so that
	// memory does not grow with the feed. More goes on to the next, which wait in a temporary file.
	PageSize int
}

// Select finds the loads for a query.
func (r *Reader) Select(ctx context.Context, query Query) (_ *Selection, err error) {
	s := &Selection{ledger: r.ledger, stream: r.stream, query: query, schemas: map[string]*arrow.Schema{}}
	if err := s.resume(ctx, query.After.at); err != nil {
		return nil, err
	}
	if query.Cursor != "" {
		if query.After != (Position{}) {
			return nil, errors.New("a query cannot have both Cursor and After")
		}
		if s.covered, err = r.ledger.Cursor(ctx, query.Cursor, query.Feed); err != nil {
			return nil, err
		}
	}
	return s, s.advance(ctx)
}
