// Package sqs moves notifications from an SQS queue into the events stream.
//
// A message is deleted only once JetStream has stored it. One that comes twice is harmless, as any repeated event is.
package sqs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	awssqs "github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/smithy-go/logging"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
)

const (
	// batchSize and longPoll are the most that SQS allows.
	batchSize = 10
	longPoll  = 20 * time.Second
	// requestTimeout is what a request may take beyond any wait that it asks for.
	requestTimeout = 10 * time.Second
	// receivers is how many batches are on their way at once.
	receivers = 4
)

// Queue is an SQS queue.
type Queue struct {
	client *awssqs.Client
	url    string
}

// Open prepares a client; it sends nothing.
func Open(ctx context.Context, cfg config.Config) (Queue, error) {
	sdk, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithLogger(logging.Nop{}))
	if err != nil {
		return Queue{}, fmt.Errorf("cannot set up the SQS client: %w", err)
	}
	address := cfg.Events.SQS.QueueURL
	client := awssqs.NewFromConfig(sdk, func(o *awssqs.Options) {
		o.Region = cmp.Or(regionOf(address), o.Region, cfg.S3.Region, "us-east-1")
		o.Retryer = aws.NopRetryer{}
	})
	return Queue{client, address}, nil
}

// regionOf reads https://sqs.REGION.amazonaws.com/ACCOUNT/NAME. The SDK goes by its region, and not by the URL's host.
func regionOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	if labels := strings.Split(parsed.Hostname(), "."); len(labels) > 2 && labels[0] == "sqs" && labels[2] == "amazonaws" {
		return labels[1]
	}
	return ""
}

// Waiting returns about how many messages the queue has. It receives none.
func (q Queue) Waiting(ctx context.Context) (string, error) {
	const attribute = types.QueueAttributeNameApproximateNumberOfMessages
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	answer, err := q.client.GetQueueAttributes(ctx, &awssqs.GetQueueAttributesInput{QueueUrl: &q.url, AttributeNames: []types.QueueAttributeName{attribute}})
	if err != nil {
		return "", explain(err)
	}
	return answer.Attributes[string(attribute)], nil
}

func explain(err error) error {
	return fmt.Errorf("%w; check events.sqs.queue_url, and grant sqs:ReceiveMessage, sqs:DeleteMessage and sqs:GetQueueAttributes", err)
}

// Bridge moves a queue's messages. Any number may serve one queue.
type Bridge struct {
	Queue  Queue
	Client jet.Client
	Events config.Events
	Log    *slog.Logger
	// Messages counts them by outcome.
	Messages *prometheus.CounterVec
}

// The outcomes of a message.
const (
	stored    = "stored"
	undeleted = "undeleted"
)

// Run moves messages until ctx ends, and waits out outages.
func (b Bridge) Run(ctx context.Context) {
	b.Messages.WithLabelValues(stored)
	b.Messages.WithLabelValues(undeleted)
	var running sync.WaitGroup
	for range receivers {
		running.Go(func() {
			// Nothing more is received while a batch cannot be stored, since each receipt brings a message nearer to its redrive.
			for ctx.Err() == nil {
				if messages, err := b.receive(ctx); err == nil && seq.Each(ctx, messages, b.store) == nil {
					b.delete(ctx, messages)
				}
			}
		})
	}
	running.Wait()
}

func (b Bridge) receive(ctx context.Context) (messages []types.Message, err error) {
	err = b.Client.Waiter.Retry(ctx, "receive from SQS", func() error {
		if !b.Client.JS.Conn().IsConnected() {
			return errors.New("not connected to NATS")
		}
		ctx, cancel := context.WithTimeout(ctx, longPoll+requestTimeout)
		defer cancel()
		answer, err := b.Queue.client.ReceiveMessage(ctx, &awssqs.ReceiveMessageInput{
			QueueUrl: &b.Queue.url, MaxNumberOfMessages: batchSize, WaitTimeSeconds: int32(longPoll.Seconds()),
		})
		if err != nil {
			return explain(err)
		}
		messages = answer.Messages
		return nil
	})
	return messages, err
}

// store cuts a message that is too large for the stream, which makes it a dead letter.
func (b Bridge) store(ctx context.Context, _ int, message types.Message) error {
	msg := nats.NewMsg(b.Events.SQSSubject())
	msg.Header.Set(jetstream.MsgIDHeader, "sqs-"+aws.ToString(message.MessageId))
	msg.Data = []byte(aws.ToString(message.Body))
	_, err := b.Client.Publish(ctx, b.Events.Stream, msg)
	for errors.Is(err, jet.ErrTooLarge) && len(msg.Data) > 0 {
		msg.Data = msg.Data[:len(msg.Data)/2]
		_, err = b.Client.Publish(ctx, b.Events.Stream, msg)
	}
	if err == nil {
		b.Messages.WithLabelValues(stored).Inc()
	}
	return err
}

// delete tries once, even when the worker is stopping. What it misses comes again.
func (b Bridge) delete(ctx context.Context, messages []types.Message) {
	if len(messages) == 0 {
		return
	}
	entries := make([]types.DeleteMessageBatchRequestEntry, len(messages))
	for i, message := range messages {
		entries[i] = types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: message.ReceiptHandle}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	answer, err := b.Queue.client.DeleteMessageBatch(ctx, &awssqs.DeleteMessageBatchInput{QueueUrl: &b.Queue.url, Entries: entries})
	failed := len(entries)
	if err == nil && len(answer.Failed) > 0 {
		failed, err = len(answer.Failed), errors.New(aws.ToString(answer.Failed[0].Code))
	}
	if err != nil {
		b.Messages.WithLabelValues(undeleted).Add(float64(failed))
		b.Log.Warn("cannot delete from SQS; the messages will come again", "messages", failed, "error", explain(err))
	}
}
