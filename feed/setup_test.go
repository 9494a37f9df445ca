package feed_test

import (
	"context"
	"io"
	"log"
	"regexp"

	"arrowfeed/internal/cli/dev"
)

// announcement receives the URL that `worker dev` prints when it is ready.
type announcement chan string

func (a announcement) Write(line []byte) (int, error) {
	if url := regexp.MustCompile(`nats://[\d.:]+`).Find(line); url != nil {
		a <- string(url)
	}
	return len(line), nil
}

func startWorkerWithSamples() (url string, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ready := make(announcement, 1)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := dev.Run(ctx, dev.Options{Format: "table", Out: io.Discard, Notes: ready}); err != nil {
			log.Fatal(err)
		}
	}()
	return <-ready, func() {
		cancel()
		<-stopped
	}
}
