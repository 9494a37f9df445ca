package test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

// minio is a MinIO server that sends its own notifications to the Bed's JetStream.
type minio struct {
	*testbed.Bed
	client *s3.Client
	events uint64
}

func newMinIO(t *testing.T, config string) *minio {
	const user = "arrowfeed"
	program := testbed.Program(t, "minio")
	address := fmt.Sprint("127.0.0.1:", testbed.FreePort(t))
	m := &minio{Bed: newBed(t, testbed.Options{S3: "http://" + address, Config: config})}
	m.AccessKey = user
	m.Worker().Kill() // MinIO does not create the stream
	testbed.Start(t, []string{
		"MINIO_ROOT_USER=" + user, "MINIO_ROOT_PASSWORD=" + testbed.SecretKey, "MINIO_BROWSER=off", "MINIO_UPDATE=off",
		"MINIO_NOTIFY_NATS_ENABLE_FILES=on", "MINIO_NOTIFY_NATS_JETSTREAM_FILES=on", "MINIO_NOTIFY_NATS_SUBJECT_FILES=files.minio",
		"MINIO_NOTIFY_NATS_ADDRESS_FILES=" + strings.TrimPrefix(m.NATS, "nats://"),
	}, program, "server", t.TempDir(), "--address", address, "--certs-dir", t.TempDir(), "--quiet")
	m.client = s3.New(s3.Options{
		BaseEndpoint: &m.Options.S3, UsePathStyle: true, Region: "us-east-1", Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(user, testbed.SecretKey, ""),
	})
	testbed.Eventually(t, "MinIO has the bucket", func() bool {
		_, err := m.client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new(testbed.Bucket)})
		return err == nil
	})
	testbed.Eventually(t, "MinIO has the notification", func() bool {
		_, err := m.client.PutBucketNotificationConfiguration(t.Context(), &s3.PutBucketNotificationConfigurationInput{
			Bucket: new(testbed.Bucket),
			NotificationConfiguration: &types.NotificationConfiguration{QueueConfigurations: []types.QueueConfiguration{
				{QueueArn: new("arn:minio:sqs::FILES:nats"), Events: []types.Event{"s3:ObjectCreated:*", "s3:ObjectRemoved:*"}},
			}},
		})
		return err == nil
	})
	return m
}

// put uploads an object, and waits until MinIO has sent its event.
func (m *minio) put(key string, content []byte) {
	_, err := m.client.PutObject(m.T.Context(), &s3.PutObjectInput{Bucket: new(testbed.Bucket), Key: &key, Body: bytes.NewReader(content)})
	testbed.Must(m.T, err)
	m.events++
	testbed.Eventually(m.T, "MinIO notifies", func() bool { return m.Stream("FILES").State.Msgs >= m.events })
}

func TestMinIOUploadsOverwritesAndGrowth(t *testing.T) {
	m := newMinIO(t, "feeds: [{name: f}]")
	m.Worker()
	m.Worker()
	const key, escaped = "in/dt=1/café a+b 100%.csv", "in/dt=1/caf%C3%A9%20a+b%20100%25.csv"
	m.put(key, big())
	m.ExpectOnce(map[string]int{escaped: bigRows})
	m.put(key, testbed.Table(0, 7, 1))
	m.Settle()
	testbed.Equal(t, "loads", story(m.Bed, escaped), "1 ok 100000; 2 ok 7 replaces 1")

	for upload := 1; upload <= 50; upload++ {
		m.put("logger.csv", testbed.Table(0, upload*20, 0))
		// The later uploads race with their loads.
		if upload <= 25 {
			m.Settle()
		}
	}
	m.Settle()
	stored := 0
	for _, load := range m.Loads()[testbed.Source("logger.csv")] {
		if load.Rows > 0 {
			testbed.Equal(t, "the load's first row and faults", fmt.Sprint(load.First, load.Faults), fmt.Sprint(stored, " []"))
		}
		stored += load.Rows
	}
	testbed.Equal(t, "rows stored", stored, 1000)
	testbed.Equal(t, "rows read", strings.Count(m.Run("read", "--format", "ndjson"), "\n"), 1007)
	testbed.Contains(t, m.Run("check", "--connect"), "listed, and read")
	testbed.Contains(t, m.Run("backfill", "s3://landing/"), "2 listed: 0 queued, 2 already in the ledger")
	testbed.Equal(t, "dead letters", m.Letters(), nil)
}

func TestMinIOKeepsEveryVersion(t *testing.T) {
	m := newMinIO(t, "feeds: [{name: kept, match: export.csv, on_overwrite: keep}, {name: latest}]")
	_, err := m.client.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: new(testbed.Bucket), VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	testbed.Must(t, err)
	for day := 1; day <= 3; day++ {
		m.put("export.csv", fmt.Appendf(nil, "k,v\na,%d\n", day))
		m.put("state.csv", fmt.Appendf(nil, "k,v\na,%d\n", day))
	}
	m.Each("FILES", func(event *jetstream.RawStreamMsg) { m.Publish(string(event.Data)) })
	m.Worker()
	expectRows := func(loads int) {
		m.Settle()
		testbed.Equal(t, "kept rows", slices.Sorted(strings.FieldsSeq(column(t, m.Bed, "v", "--feed", "kept"))), []string{"1", "2", "3"})
		testbed.Equal(t, "loads", len(m.Loads()[testbed.Source("export.csv")]), loads)
	}
	expectRows(3)
	m.Announce("export.csv")
	expectRows(3)
	testbed.Equal(t, "dead letters after an event that names no version", m.Letters(), nil)
	testbed.Equal(t, "latest rows", column(t, m.Bed, "v", "--feed", "latest"), "3")
	testbed.Contains(t, m.Run("replay", "--feed", "kept"), "3 of 3 queued")
	expectRows(6)
}

func TestMinIOKeepsTheVersionFromBeforeVersioning(t *testing.T) {
	m := newMinIO(t, keeping)
	m.put("a.csv", []byte("k,v\na,1\n"))
	_, err := m.client.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: new(testbed.Bucket), VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	testbed.Must(t, err)
	m.put("a.csv", []byte("k,v\na,2\n"))
	m.Worker()
	m.Settle()
	for range 2 {
		m.Publish(eventFor("version", "null"))
		m.Settle()
	}
	testbed.Equal(t, "rows", column(t, m.Bed, "v"), "2 1")
}
