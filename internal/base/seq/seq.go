package seq

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"
)

// Runs gathers neighbours that belong together.
func Runs[T any](values iter.Seq2[T, error], together func(a, b T) bool) iter.Seq2[[]T, error] {
	return gather(values, func(run []T, next T) bool { return together(run[0], next) })
}

func gather[T any](values iter.Seq2[T, error], joins func(run []T, next T) bool) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		var run []T
		for value, err := range values {
			if err != nil {
				yield(nil, err)
				return
			}
			if len(run) > 0 && !joins(run, value) {
				if !yield(run, nil) {
					return
				}
				run = nil
			}
			run = append(run, value)
		}
		if len(run) > 0 {
			yield(run, nil)
		}
	}
}

// Collect returns all of a sequence.
func Collect[T any](values iter.Seq2[T, error]) ([]T, error) {
	all := []T{}
	for value, err := range values {
		if err != nil {
			return all, err
		}
		all = append(all, value)
	}
	return all, nil
}

// inFlight is how many calls hide one another's round trips.
const inFlight = 32

// Each calls do for all values, several at once, and stops at the first error.
func Each[T any](ctx context.Context, values []T, do func(ctx context.Context, i int, value T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	for i, value := range values {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i, value)
		})
	}
	return group.Wait()
}

// Map is Each for calls that have a result. The results are in the order of the values.
func Map[T, R any](ctx context.Context, values []T, do func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, len(values))
	return results, Each(ctx, values, func(ctx context.Context, i int, value T) (err error) {
		results[i], err = do(ctx, value)
		return err
	})
}

// Pages gathers up to so many neighbours.
func Pages[T any](values iter.Seq2[T, error], size int) iter.Seq2[[]T, error] {
	return gather(values, func(page []T, _ T) bool { return len(page) < size })
}
