package feed

import (
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/sink/stored"
)

// Test for these with errors.Is.
var (
	// ErrNoStream means that the output stream or its ledger does not exist. Workers create them.
	ErrNoStream error = jetstream.ErrStreamNotFound
	// ErrUnavailable means that NATS has not answered for 30 seconds. Try again later.
	ErrUnavailable = retry.ErrGaveUp
	// ErrBadQuery means that a Query's fields contradict each other.
	ErrBadQuery = errors.New("the query is not valid")
	// ErrPagesLeft means that Commit or Next was called before More had reported false.
	ErrPagesLeft = errors.New("the selection has pages that were not read; call More until it reports false")
	// ErrNoCommonSchema means that loads cannot be brought under one schema. Read their feeds apart.
	ErrNoCommonSchema = errors.New("cannot share a schema with the other loads")

	// ErrExpired is what Load.Batches yields, before any rows, when the stream no
	// longer holds all of a load or of the loads that it continues.
	ErrExpired = stored.ErrExpired
	// ErrCut is what Load.Batches yields when a load breaks off after some of its rows. `worker verify --repair` loads it again.
	ErrCut = stored.ErrCut

	// ErrCursorHeld means that another reader is using the cursor. Try again later.
	ErrCursorHeld = ledger.ErrCursorHeld
	// ErrCursorLost means that the cursor was taken over, moved or reset since the selection was made. Select again.
	ErrCursorLost = ledger.ErrCursorLost

	// ErrLedgerChanged means that the ledger was replaced, or restored to a time before a
	// Position. What was read up to it may not stand, so discard that and read from the start.
	ErrLedgerChanged = errors.New("the ledger is not the one that was read before")
	// ErrOtherFeed means that a Position was taken with another Query.Feed.
	ErrOtherFeed = errors.New("the position is that of another feed")
	// ErrBadPosition means that a text is not a Position that this build can read.
	ErrBadPosition = errors.New("the text is not a position")
)
