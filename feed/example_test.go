package feed_test

import (
	"context"
	"fmt"
	"log"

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
