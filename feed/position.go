package feed

import (
	"context"
	"encoding/json"
	"fmt"

	"arrowfeed/internal/ledger"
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
		return fmt.Errorf("%w: %w", ErrBadPosition, err)
	}
	if p.at.Format == 0 && p.at != (place{}) {
		return fmt.Errorf("%w: it states no format", ErrBadPosition)
	}
	if p.at.Format > positionFormat {
		return fmt.Errorf("%w: it has format %d, and this build reads format %d; upgrade it", ErrBadPosition, p.at.Format, positionFormat)
	}
	return nil
}

// Covers reports whether a load had finished when the position was taken.
func (p Position) Covers(load *Load) bool { return load.record.EndRevision <= p.at.Last.Revision }

// Position is where the next selection starts, for a query without a Cursor. Store it only with the rows of all pages.
func (s *Selection) Position() Position { return Position{s.at} }

// verify checks that the ledger is the one that a position was taken from, and returns what still holds of that.
func (s *Selection) verify(ctx context.Context, from place) (place, error) {
	if from.Format != 0 && from.Feed != s.query.Feed {
		return place{}, fmt.Errorf("%w, %q", ErrOtherFeed, from.Feed)
	}
	identity, err := s.ledger.Identity(ctx)
	if err != nil {
		return place{}, err
	}
	// The first release's ledger has no identity until a later worker has run.
	if from.Ledger != "" && from.Ledger != identity {
		return place{}, fmt.Errorf("%w: it was made anew", ErrLedgerChanged)
	}
	if from.Last.Revision > 0 {
		held, err := s.ledger.Holds(ctx, from.Last)
		if err != nil {
			return place{}, err
		}
		if !held {
			return place{}, fmt.Errorf("%w: it lacks the load %s, so it was restored or has lost writes", ErrLedgerChanged, from.Last.ID)
		}
	}
	at := place{Format: positionFormat, Feed: s.query.Feed, Ledger: identity, Last: from.Last}
	passed, err := s.ledger.Passed(ctx, from.Seen)
	if passed {
		at.Seen = from.Seen
	}
	return at, err
}
