package testbed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Options say how a Bed differs from the usual one.
type Options struct {
	// NATS is the URL of the servers. The default is an embedded one with MaxPayload.
	NATS       string
	MaxPayload int32
	// Login is how the test itself connects.
	Login []nats.Option
	// S3 is the store's endpoint. The default is a new S3.
	S3 string
	// Config is added to the configuration, and the others to its sections. AckWait defaults to 2s.
	Config, NATSKeys, S3Keys, EventsKeys string
	AckWait                              time.Duration
	// Env is added to the environment of the worker's processes.
	Env []string
	// Tags are the worker's build tags.
	Tags string
}

// Bed is NATS, S3 and a configuration that joins them.
type Bed struct {
	Options
	T      testing.TB
	JS     jetstream.JetStream
	S3     *S3
	File   string // the configuration
	Binary string
	// AccessKey is the workers' S3 key. When empty, each gets its name as one.
	AccessKey string
	started   int
}

// New sets up a Bed, with no workers yet.
func New(t testing.TB, o Options) *Bed {
	t.Helper()
	b := &Bed{T: t, File: filepath.Join(t.TempDir(), "config.yaml"), Binary: Build(t, o.Tags)}
	if o.NATS == "" {
		o.NATS = Embedded(t, &server.Options{MaxPayload: o.MaxPayload})
	}
	if o.S3 == "" {
		b.S3 = NewS3(t, httptest.NewServer)
		o.S3 = b.S3.URL
	}
	conn, err := nats.Connect(o.NATS, append(o.Login, nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))...)
	Must(t, err)
	t.Cleanup(conn.Close)
	b.JS, err = jetstream.New(conn)
	Must(t, err)
	b.Options = o
	b.Configure(o.Config)
	return b
}

// Configure rewrites the configuration with other additions. Running workers do not notice.
func (b *Bed) Configure(additions string) {
	text := fmt.Sprintf("nats: {url: %q, %s}\ns3: {endpoint: %q, path_style: true, buckets: [%s], %s}\nevents: {ack_wait: %s, %s}\nhttp: {addr: '127.0.0.1:0'}\n%s\n",
		b.NATS, b.NATSKeys, b.Options.S3, Bucket, b.S3Keys, cmp.Or(b.AckWait, 2*time.Second), b.EventsKeys, additions)
	Must(b.T, os.WriteFile(b.File, []byte(text), 0o600))
}

// SecretKey is the S3 secret of every test.
const SecretKey = "secret-for-tests"

// Environment keeps the AWS SDK to static credentials, and away from the machine's own.
func Environment(accessKey string) []string {
	return []string{
		"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull, "AWS_PROFILE=", "AWS_SESSION_TOKEN=",
	}
}

func (b *Bed) environment(name string) []string {
	return append(Environment(cmp.Or(b.AccessKey, name)), b.Env...)
}

// Worker is a `worker run` process.
type Worker struct {
	*Process
	Name string
	t    testing.TB
}

// Launch starts a worker, and does not wait for it.
func (b *Bed) Launch() *Worker {
	b.started++
	name := fmt.Sprint("worker", b.started)
	process := Start(b.T, b.environment(name), b.Binary, "run", "--config", b.File)
	return &Worker{Process: process, Name: name, t: b.T}
}

// Serving starts another command that has probes and metrics.
func (b *Bed) Serving(command string, args ...string) *Worker {
	process := Start(b.T, b.environment(command), b.Binary, append([]string{command, "--config", b.File}, args...)...)
	process.AwaitOutput(b.T, "serving metrics")
	return &Worker{Process: process, Name: command, t: b.T}
}

// Worker starts a worker, and waits until it is pulling events.
func (b *Bed) Worker() *Worker {
	b.T.Helper()
	w := b.Launch()
	w.AwaitOutput(b.T, `"msg":"ready"`)
	return w
}

var servedAddress = regexp.MustCompile(`"addr":"([^"]+)"`)

// Get asks the worker's HTTP server.
func (w *Worker) Get(path string) (status int, body string) {
	w.t.Helper()
	w.AwaitOutput(w.t, `"addr":`)
	response, err := http.Get("http://" + servedAddress.FindStringSubmatch(w.Output())[1] + path)
	Must(w.t, err)
	text, err := io.ReadAll(response.Body)
	Must(w.t, cmp.Or(err, response.Body.Close()))
	return response.StatusCode, string(text)
}

// Metric returns the value of a series, named as /metrics names it.
func (w *Worker) Metric(series string) float64 {
	w.t.Helper()
	_, page := w.Get("/metrics")
	_, rest, _ := strings.Cut(page, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		w.t.Fatalf("%s is not exported", series)
	}
	return value
}

// Try runs a command of the worker with the Bed's configuration.
func (b *Bed) Try(command string, args ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(b.T.Context(), Patience)
	defer cancel()
	var out, errs bytes.Buffer
	process := exec.CommandContext(ctx, b.Binary, append([]string{command, "--config", b.File}, args...)...)
	process.Env = append(os.Environ(), b.environment("operator")...)
	process.Stdout = &out
	process.Stderr = &errs
	err = process.Run()
	return out.String(), errs.String(), err
}

// Run is Try for a command that must succeed.
func (b *Bed) Run(command string, args ...string) string {
	b.T.Helper()
	stdout, stderr, err := b.Try(command, args...)
	if err != nil {
		b.T.Fatalf("worker %s %q: %v\n%s%s", command, args, err, stdout, stderr)
	}
	return stdout
}

// Retry repeats a request to JetStream until it succeeds, because servers come and go.
func (b *Bed) Retry(what string, request func(context.Context) error) {
	b.T.Helper()
	Eventually(b.T, what, func() bool {
		ctx, cancel := context.WithTimeout(b.T.Context(), time.Second)
		defer cancel()
		return request(ctx) == nil
	})
}

// Publish sends an event.
func (b *Bed) Publish(event string) {
	b.T.Helper()
	id := rand.Text()
	b.Retry("an event is stored", func(ctx context.Context) error {
		_, err := b.JS.Publish(ctx, "files.test", []byte(event), jetstream.WithMsgID(id))
		return err
	})
}

// Announce sends a native event for a key.
func (b *Bed) Announce(key string) {
	b.T.Helper()
	event, err := json.Marshal(map[string]string{"bucket": Bucket, "key": key})
	Must(b.T, err)
	b.Publish(string(event))
}

// Upload stores an object and announces it.
func (b *Bed) Upload(key string, content []byte) {
	b.T.Helper()
	b.S3.Put(key, content)
	b.Announce(key)
}

// Load uploads an object and waits until every event is settled.
func (b *Bed) Load(key, content string) {
	b.T.Helper()
	b.Upload(key, []byte(content))
	b.Settle()
}

// Consumer describes the workers' consumer of a stream.
func (b *Bed) Consumer(stream string) (info *jetstream.ConsumerInfo) {
	b.T.Helper()
	b.Retry("the consumer answers", func(ctx context.Context) error {
		consumer, err := b.JS.Consumer(ctx, stream, "arrowfeed")
		if err == nil {
			info = consumer.CachedInfo()
		}
		return err
	})
	return info
}

// Stream describes a stream.
func (b *Bed) Stream(name string) (info *jetstream.StreamInfo) {
	b.T.Helper()
	b.Retry("the stream "+name+" answers", func(ctx context.Context) error {
		stream, err := b.JS.Stream(ctx, name)
		if err == nil {
			info = stream.CachedInfo()
		}
		return err
	})
	return info
}

// Settled reports whether every event, live or queued, has been acknowledged.
func (b *Bed) Settled() bool {
	b.T.Helper()
	published := b.Stream("FILES").State.LastSeq
	live := b.Consumer("FILES")
	liveSettled := live.Delivered.Stream >= published && live.NumAckPending == 0
	return liveSettled && b.Stream("FILES_BACKFILL").State.Msgs == 0
}

// Settle waits until Settled.
func (b *Bed) Settle() time.Duration {
	b.T.Helper()
	return Eventually(b.T, "every event is settled", b.Settled)
}

// Output creates or updates the output stream, with a duplicate window too short to hide anything.
func (b *Bed) Output(change func(*jetstream.StreamConfig)) {
	b.T.Helper()
	b.Retry("the output stream is set", func(ctx context.Context) error {
		config := jetstream.StreamConfig{Name: "BATCHES", Subjects: []string{"batches.>"}, Discard: jetstream.DiscardNew, Duplicates: 100 * time.Millisecond}
		change(&config)
		_, err := b.JS.CreateOrUpdateStream(ctx, config)
		return err
	})
}
