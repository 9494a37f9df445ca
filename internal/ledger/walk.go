package ledger

import (
	"context"
	"iter"
)

// Walk yields the loads of each object of a feed, or of every feed when it is "". An error is the last thing that it yields.
func (l *Ledger) Walk(ctx context.Context, feed string) iter.Seq2[Loads, error] {
	return func(yield func(Loads, error) bool) {
		index, err := l.Index(ctx, feed)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, loads := range index.Objects {
			if !yield(loads, nil) {
				return
			}
		}
	}
}
