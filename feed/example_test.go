package feed_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"arrowfeed/feed"
)

// This job takes the loads that have finished since it last ran.
func Example() {
	url, stop := startWorkerWithSamples()
	defer stop()

	ctx := context.Background()
	conn, err := nats.Connect(url)
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	reader, err := feed.NewReader(ctx, conn, "BATCHES")
	if err != nil {
		log.Fatal(err)
	}
	selection, err := reader.Select(ctx, feed.Query{Feed: "tanks", Cursor: "warehouse"})
	if err == nil && len(selection.Loads) == 0 {
		err = selection.Next(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer selection.Close()
	for _, load := range selection.Loads {
		fmt.Println(load.Source, "replaces", len(load.Replaces), "loads")
		for batch, err := range load.Batches(ctx) {
			if err != nil {
				log.Fatal(err)
			}
			fmt.Println(batch.ColumnName(2), batch.Column(2))
		}
	}
	if err := selection.Commit(ctx); err != nil {
		log.Fatal(err)
	}
	// Output:
	// s3://dev/tanks/levels.csv replaces 0 loads
	// litres [1250.5 980.125 1198.75]
}

// This job stores its position with its rows, so a crash at any point leaves each row once.
func ExamplePosition() {
	url, stop := startWorkerWithSamples()
	defer stop()

	ctx := context.Background()
	conn, err := nats.Connect(url)
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	reader, err := feed.NewReader(ctx, conn, "BATCHES")
	if err != nil {
		log.Fatal(err)
	}
	db := database{rows: map[string]int64{}}
	for len(db.rows) == 0 { // until the worker has loaded the sample
		time.Sleep(10 * time.Millisecond)
		if db, err = catchUp(ctx, reader, db); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(slices.Collect(maps.Values(db.rows)))
	// Output: [3]
}

// database stands for a store with transactions. It keeps only how many rows each load has.
type database struct {
	rows     map[string]int64
	position []byte
}

// catchUp returns the database as it is after one transaction.
func catchUp(ctx context.Context, reader *feed.Reader, old database) (database, error) {
	query := feed.Query{Feed: "tanks"}
	if old.position != nil {
		if err := query.After.UnmarshalText(old.position); err != nil {
			return old, err
		}
	}
	selection, err := reader.Select(ctx, query)
	if errors.Is(err, feed.ErrLedgerChanged) {
		return catchUp(ctx, reader, database{rows: map[string]int64{}})
	}
	if err != nil {
		return old, err
	}
	rows := maps.Clone(old.rows)
	for _, load := range selection.Loads {
		for _, replaced := range load.Replaces {
			delete(rows, replaced.ID)
		}
		for batch, err := range load.Batches(ctx) {
			if err != nil {
				return old, err
			}
			rows[load.ID] += batch.NumRows()
		}
	}
	position, err := selection.Position().MarshalText()
	return database{rows, position}, err
}
