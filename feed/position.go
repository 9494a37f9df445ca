package feed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"arrowfeed/internal/ledger"
)

var (
	// ErrLedgerChanged means that the ledger was replaced, or restored to a time before a
	// Position. What was read up to it may not stand, so discard that and read from the start.
	ErrLedgerChanged = errors.New("the ledger is not the one that was read before")
	// ErrOtherFeed means that a Position was taken with another Query.Feed.
	ErrOtherFeed = errors.New("the position is that of another feed")
)

const positionFormat = 1

// Position says how far a feed has been read. Store it, as text, in the
// same transaction as the rows. The zero Position is the start of any feed.
type Position struct{ at place }

type place struct {
	Format int    `json:"format"`
	Feed   string `json:"feed"`
	Ledger string `json:"ledger"`
	// Last is the feed's latest ended load, and decides what is new.
	Last ledger.Landmark `json:"last,omitzero"`
	// Seen only spares a quiet feed's reader the records of other feeds.
	Seen ledger.Moment `json:"seen,omitzero"`
}

// MarshalText gives one line of ASCII.
func (p Position) MarshalText() ([]byte, error) { return json.Marshal(p.at) }

// UnmarshalText is the inverse of MarshalText.
func (p *Position) UnmarshalText(text []byte) error {
	if err := json.Unmarshal(text, &p.at); err != nil {
		return fmt.Errorf("the text is not a position: %w", err)
	}
	if p.at.Format > positionFormat {
		return fmt.Errorf("the position has format %d, and this build reads format %d; upgrade it", p.at.Format, positionFormat)
	}
	return nil
}

// Covers reports whether a load had finished when the position was taken.
func (p Position) Covers(load *Load) bool { return load.record.EndRevision <= p.at.Last.Revision }

// Position is where the next selection starts. Store it only with the rows of all pages.
func (s *Selection) Position() Position { return Position{s.at} }

// resume checks that the ledger is the one that a position was taken from, and starts there.
func (s *Selection) resume(ctx context.Context, from place) error {
	if from.Format != 0 && from.Feed != s.query.Feed {
		return fmt.Errorf("%w, %q", ErrOtherFeed, from.Feed)
	}
	identity, err := s.ledger.Identity(ctx)
	if err != nil {
		return err
	}
	// The first release's ledger has no identity until a later worker has run.
	if from.Ledger != "" && from.Ledger != identity {
		return fmt.Errorf("%w: it was made anew", ErrLedgerChanged)
	}
	s.at = place{Format: positionFormat, Feed: s.query.Feed, Ledger: identity, Last: from.Last}
	if from.Last.Revision > 0 {
		held, err := s.ledger.Holds(ctx, from.Last)
		if err != nil {
			return err
		}
		if !held {
			return fmt.Errorf("%w: it lacks the load %s, so it was restored or has lost writes", ErrLedgerChanged, from.Last.ID)
		}
	}
	passed, err := s.ledger.Passed(ctx, from.Seen)
	if passed {
		s.at.Seen = from.Seen
	}
	s.covered = max(s.at.Last.Revision, s.at.Seen.Revision)
	return err
}
