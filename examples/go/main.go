// Command subscriber prints rows as they arrive, and then how their load ended.
//
//	go run ./examples/go nats://127.0.0.1:4222 'batches.orders.>'
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: subscriber NATS_URL SUBJECT")
	}
	log.Fatal(subscribe(context.Background(), os.Args[1], os.Args[2]))
}

func subscribe(ctx context.Context, url, subject string) error {
	conn, err := nats.Connect(url)
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	consumer, err := js.OrderedConsumer(ctx, "BATCHES", jetstream.OrderedConsumerConfig{FilterSubjects: []string{subject}})
	if err != nil {
		return err
	}
	// A message can be a megabyte, and the default is to fetch 500 ahead.
	messages, err := consumer.Messages(jetstream.PullMaxMessages(16))
	if err != nil {
		return err
	}
	for {
		message, err := messages.Next()
		if err != nil {
			return err
		}
		if err := show(message); err != nil {
			return err
		}
	}
}

func show(message jetstream.Msg) error {
	batches, err := ipc.NewReader(bytes.NewReader(message.Data()))
	if err != nil {
		return err
	}
	defer batches.Release()
	for batches.Next() {
		if err := array.RecordToJSON(batches.Record(), os.Stdout); err != nil {
			return err
		}
	}
	if header := message.Headers(); header.Get("Arrowfeed-End") != "" {
		fmt.Println(header.Get("Arrowfeed-Source"), "ended", header.Get("Arrowfeed-End"), header.Get("Arrowfeed-Report"))
	}
	return batches.Err()
}
