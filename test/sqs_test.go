package test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"arrowfeed/internal/testbed"
)

// moto is a mock of AWS, with a bucket that notifies a queue.
type moto struct {
	*testbed.Bed
	s3    *s3.Client
	sqs   *sqs.Client
	queue *string
}

func newMoto(t *testing.T) *moto {
	t.Parallel()
	port := strconv.Itoa(testbed.FreePort(t))
	address := "http://127.0.0.1:" + port
	// Its SDK takes an empty AWS_PROFILE for a name.
	environment := slices.DeleteFunc(testbed.Environment("moto"), func(v string) bool { return v == "AWS_PROFILE=" })
	testbed.Start(t, environment, testbed.Program(t, "moto_server"), "-H", "127.0.0.1", "-p", port)
	settings := aws.Config{BaseEndpoint: &address, Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider("tests", testbed.SecretKey, "")}
	m := &moto{s3: s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = true }), sqs: sqs.NewFromConfig(settings)}
	testbed.Eventually(t, "moto has the queue", func() bool {
		made, err := m.sqs.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: new("files"), Attributes: map[string]string{"VisibilityTimeout": "2"}})
		if err == nil {
			m.queue = made.QueueUrl
		}
		return err == nil
	})
	must(m.s3.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new(testbed.Bucket)}))
	must(m.s3.PutBucketNotificationConfiguration(t.Context(), &s3.PutBucketNotificationConfigurationInput{
		Bucket: new(testbed.Bucket),
		NotificationConfiguration: &s3types.NotificationConfiguration{QueueConfigurations: []s3types.QueueConfiguration{
			{QueueArn: new("arn:aws:sqs:us-east-1:123456789012:files"), Events: []s3types.Event{"s3:ObjectCreated:*"}},
		}},
	}))
	m.Bed = testbed.New(t, testbed.Options{
		S3: address, EventsKeys: fmt.Sprintf("sqs: {queue_url: %q}", *m.queue), MaxPayload: smallPayload, Env: []string{"AWS_ENDPOINT_URL_SQS=" + address},
	})
	return m
}

func (m *moto) isDrained() bool {
	attributes := must(m.sqs.GetQueueAttributes(m.T.Context(), &sqs.GetQueueAttributesInput{
		QueueUrl: m.queue, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameAll},
	})).Attributes
	return attributes["ApproximateNumberOfMessages"] == "0" && attributes["ApproximateNumberOfMessagesNotVisible"] == "0"
}

func TestUploadsReachTheStreamThroughSQSWhileWorkersAreKilled(t *testing.T) {
	m := newMoto(t)
	testbed.Contains(t, m.Run("check", "--connect"), "messages wait")
	w := m.Worker()
	want := map[string]int{}
	for n := range 40 {
		key := fmt.Sprintf("%d.csv", n)
		want[key] = n + 1
		must(m.s3.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new(testbed.Bucket), Key: &key, Body: bytes.NewReader(testbed.Table(0, n+1, 0))}))
		if n%10 == 5 {
			w.Kill()
			w = m.Worker()
		}
	}
	testbed.Eventually(t, "the queue is empty", m.isDrained)
	m.ExpectOnce(want)
	testbed.Equal(t, "dead letters", m.Letters(), nil)

	must(m.sqs.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: m.queue, MessageBody: new(strings.Repeat("x", 2*smallPayload))}))
	testbed.Eventually(t, "a message that no stream could hold is a dead letter", func() bool { return len(m.Letters()) == 1 && m.isDrained() })
	testbed.Equal(t, "messages were counted", w.Metric(`arrowfeed_sqs_messages_total{outcome="stored"}`) > 0, true)
}

func TestSQSKeepsWhatTheStreamCannotStore(t *testing.T) {
	m := newMoto(t)
	w := m.Worker()
	testbed.Eventually(t, "the test event is taken", m.isDrained)
	limit := func(bytes int64) {
		settings := m.Stream("FILES").Config
		settings.MaxBytes = bytes
		must(m.JS.UpdateStream(t.Context(), settings))
	}
	limit(1)
	must(m.s3.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new(testbed.Bucket), Key: new("a.csv"), Body: bytes.NewReader(testbed.Table(0, 5, 0))}))
	w.AwaitOutput(t, "waiting to write to the stream FILES")
	w.Kill()
	limit(-1)
	m.Worker()
	testbed.Eventually(t, "the queue is empty", m.isDrained)
	m.ExpectOnce(map[string]int{"a.csv": 5})
}
