package table

import (
	"context"
	"errors"
	"time"

	"arrowfeed/feed"
	"arrowfeed/internal/ledger"
)

// lookEvery is how often a table whose feed is quiet is looked at, since it may have been dropped.
const lookEvery = 5 * time.Second

var (
	errAgain   = errors.New("the feed's schema has changed meanwhile")
	errExpired = errors.New("loads expired from the stream")
)

// Sync keeps one table equal to one feed. It holds no state of its own that matters.
type Sync struct {
	Feed    string
	Target  Target
	Reader  *feed.Reader
	History *ledger.History
	// AllowExpired goes on without the loads that expired before they were synced.
	AllowExpired bool

	// seen is the selection of the last step that succeeded.
	seen *feed.Selection
}

// CatchUp gives the table every load that has finished. If it fails, the table is as it was.
func (s *Sync) CatchUp(ctx context.Context) (Result, error) {
	for missing := ""; ; {
		next := step{Sync: s}
		err := next.run(ctx)
		if errors.Is(err, ErrMoved) || errors.Is(err, errAgain) {
			continue
		}
		// A load may have been replaced and purged since it was selected, so only one that is missed twice counts.
		if (errors.Is(err, errExpired) || errors.Is(err, feed.ErrCut)) && err.Error() != missing {
			missing = err.Error()
			continue
		}
		if err != nil {
			return Result{}, err
		}
		s.seen = next.selection
		return next.Result, nil
	}
}

// Await returns when it is time to call CatchUp again, after one that succeeded.
func (s *Sync) Await(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lookEvery)
	defer cancel()
	_ = s.seen.Next(ctx) // CatchUp meets any lasting trouble, and reports it
}
