package feed

import (
	"context"
	"runtime"

	"arrowfeed/internal/ledger"
)

// takeCursor holds the query's cursor, if it has one, and starts there.
func (s *Selection) takeCursor(ctx context.Context) error {
	if s.query.Cursor == "" {
		return nil
	}
	hold, found, err := s.ledger.TakeCursor(ctx, s.query.Cursor, s.query.Feed)
	if err != nil {
		return err
	}
	s.hold = hold
	s.start, s.offered = found.Revision, found.Offered
	// Nobody can commit a selection that was dropped.
	runtime.AddCleanup(s, func(hold *ledger.Hold) { go hold.Release() }, hold)
	return nil
}

// Confirm returns ErrCursorLost unless the query's cursor is still this reader's.
// Call it before a step that cannot be undone, if the program may have been paused.
func (s *Selection) Confirm(ctx context.Context) error { return s.offer(ctx, s.covered) }

func (s *Selection) offer(ctx context.Context, revision uint64) error {
	if s.hold == nil {
		return nil
	}
	return s.hold.Offer(ctx, revision)
}

// Commit moves the query's cursor past the selection, and lets other readers have it until Next is called.
// Call it only once the rows of all pages are safely stored. Without it they are selected again.
func (s *Selection) Commit(ctx context.Context) error {
	if !s.later.isEmpty() {
		return ErrPagesLeft
	}
	if s.hold == nil {
		return nil
	}
	return s.hold.Move(ctx, s.covered, s.query.KeepCursor)
}

// Close lets other readers have the query's cursor at once, without moving it. Otherwise
// a selection that is not committed holds it until seconds after its connection or program has ended.
func (s *Selection) Close() {
	if s.hold != nil {
		s.hold.Release()
	}
}
