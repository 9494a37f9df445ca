// Package seq sorts, groups and maps sequences that may fail, in memory that does not grow with their length.
// In each of them, an error is the last thing yielded.
package seq

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"os"

	"github.com/lanrat/extsort"
)

// inMemory is how many values are sorted at once. More than that wait in a temporary file, as JSON.
const inMemory = 4096

// Sorted reads all of a sequence before it yields anything. The sort is not stable.
func Sorted[T any](ctx context.Context, values iter.Seq2[T, error], compare func(a, b T) int) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		var none T
		input := make(chan T, 64)
		config := extsort.Config{ChunkSize: inMemory, NumWorkers: 1, SortedChanBuffSize: 64, TempFilesDir: os.TempDir()}
		sorter, output, failed := extsort.Generic(input, decode[T], encode[T], compare, &config)
		sorting := make(chan struct{})
		go func() {
			defer close(sorting)
			sorter.Sort(ctx)
		}()
		if err := send(values, input, sorting); err != nil {
			yield(none, err)
			return
		}
		for value := range output {
			if !yield(value, nil) {
				return
			}
		}
		if err := <-failed; err != nil {
			yield(none, fmt.Errorf("cannot sort in a temporary file; point TMPDIR at a folder with room: %w", err))
		}
	}
}

// send stops early if the sorter has, which then reports why.
func send[T any](values iter.Seq2[T, error], input chan<- T, stopped <-chan struct{}) error {
	for value, err := range values {
		if err != nil {
			return err
		}
		select {
		case input <- value:
		case <-stopped:
			return nil
		}
	}
	close(input)
	return nil
}

func encode[T any](value T) ([]byte, error) { return json.Marshal(value) }

func decode[T any](data []byte) (value T, err error) {
	err = json.Unmarshal(data, &value)
	return value, err
}
