package test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

func TestWorkersThatStartTogetherCreateTheStreams(t *testing.T) {
	t.Parallel()
	_, urls := testbed.Servers(t, 3)
	b := testbed.New(t, testbed.Options{NATS: urls, Config: "replicas: 3\noutput: {max_age: 72h, max_bytes: 1GiB}"})
	for _, w := range []*testbed.Worker{b.Launch(), b.Launch(), b.Launch(), b.Launch()} {
		w.AwaitOutput(t, `"msg":"ready"`)
		if strings.Contains(w.Output(), "ERROR") {
			t.Error(w.Output())
		}
	}
	created := b.Stream("BATCHES").Config
	testbed.Equal(t, "the output stream", fmt.Sprint(created.Replicas, created.Discard, created.MaxAge, created.MaxBytes), "3 DiscardNew 72h0m0s 1073741824")
	b.ExpectOnce(uploadSmall(b, "", 8))
	_, err := b.JS.KeyValue(t.Context(), "BATCHES_LEDGER")
	testbed.Must(t, err)
}

func TestUnsafeStreamsAreRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for reason, change := range map[string]func(*jetstream.StreamConfig){
		"use Limits retention":       func(c *jetstream.StreamConfig) { c.Retention = jetstream.WorkQueuePolicy },
		"use DiscardNew":             func(c *jetstream.StreamConfig) { c.Discard = jetstream.DiscardOld },
		"per-subject limit":          func(c *jetstream.StreamConfig) { c.MaxMsgsPerSubject = 10 },
		"does not capture batches.d": func(c *jetstream.StreamConfig) { c.Subjects = []string{"other.>"} },
	} {
		t.Run(reason, func(t *testing.T) {
			b := newBed(t, testbed.Options{})
			b.Output(change)
			before := b.Stream("BATCHES").Config
			w := b.Launch()
			testbed.Equal(t, "exit code", w.ExitCode(t), 1)
			testbed.Contains(t, w.Output(), "BATCHES", reason)
			testbed.Equal(t, "the stream", b.Stream("BATCHES").Config, before)
		})
	}
}

func TestConsumerThatDropsEventsIsRefused(t *testing.T) {
	b := newBed(t, testbed.Options{})
	stream, err := b.JS.CreateStream(t.Context(), jetstream.StreamConfig{Name: "FILES", Subjects: []string{"files.>"}})
	testbed.Must(t, err)
	_, err = stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "arrowfeed", MaxDeliver: 5})
	testbed.Must(t, err)
	w := b.Launch()
	testbed.Equal(t, "exit code", w.ExitCode(t), 1)
	testbed.Contains(t, w.Output(), "set max_deliver to -1")
}

func awaitProbes(t *testing.T, w *testbed.Worker, readiness string) {
	t.Helper()
	testbed.Eventually(t, "/readyz says "+readiness, func() bool {
		status, body := w.Get("/readyz")
		return strings.Contains(body, readiness) && (status == http.StatusOK) == (readiness == "ok")
	})
	status, _ := w.Get("/healthz")
	testbed.Equal(t, "/healthz", status, http.StatusOK)
}

func TestProbesFollowOutages(t *testing.T) {
	t.Parallel()
	servers, url := testbed.Servers(t, 1)
	b := testbed.New(t, testbed.Options{NATS: url})
	servers[0].Kill()
	w := b.Launch()
	awaitProbes(t, w, "connect to NATS")
	testbed.Contains(t, w.Output(), "check nats.url")
	servers[0].Start(t)
	awaitProbes(t, w, "ok")

	b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{Status: http.StatusServiceUnavailable} })
	awaitProbes(t, w, "S3")
	want := uploadSmall(b, "", 2)
	w.AwaitOutput(t, "waiting to reach S3")
	servers[0].Kill()
	b.S3.Misbehave(nil)
	awaitProbes(t, w, "pull events")
	servers[0].Start(t)
	awaitProbes(t, w, "ok")
	b.ExpectOnce(want)
	testbed.Equal(t, "rows", w.Metric(`arrowfeed_rows_total{feed="default"}`), 100)
	testbed.Equal(t, "bytes", w.Metric(`arrowfeed_bytes_total{feed="default"}`), float64(len(testbed.Table(0, 50, 0))+len(testbed.Table(0, 50, 1))))
	testbed.Equal(t, "log lines", strings.Count(w.Output(), "load ended"), 2)
}

func TestStopping(t *testing.T) {
	t.Parallel()
	begin := func(t *testing.T, grace string) (*testbed.Bed, *testbed.Worker, func()) {
		b := newBed(t, testbed.Options{AckWait: time.Hour, MaxPayload: smallPayload, S3Keys: "stall_timeout: 1h", Config: "shutdown_grace: " + grace})
		release := holdMidway(b)
		w := b.Worker()
		b.Upload("a.csv", big())
		awaitMessages(t, b, 2)
		w.Signal(syscall.SIGTERM)
		awaitProbes(t, w, "stopping")
		return b, w, release
	}
	t.Run("finishes what it has and takes no more", func(t *testing.T) {
		b, w, release := begin(t, "1h")
		b.Upload("later.csv", testbed.Table(0, 5, 0))
		release()
		testbed.Equal(t, "exit code", w.ExitCode(t), 0)
		testbed.Equal(t, "loads", story(b, "a.csv")+story(b, "later.csv"), "1 ok 100000")
		b.Worker()
		b.ExpectOnce(map[string]int{"a.csv": bigRows, "later.csv": 5})
	})
	t.Run("hands back the rest without waiting for ack_wait", func(t *testing.T) {
		b, w, _ := begin(t, "2s")
		testbed.Equal(t, "exit code", w.ExitCode(t), 0)
		b.Worker()
		b.ExpectOnce(map[string]int{"a.csv": bigRows})
		testbed.Contains(t, b.Run("status", testbed.Source("a.csv")), "left: handed back")
	})
	t.Run("a second signal ends it", func(t *testing.T) {
		_, w, _ := begin(t, "1h")
		w.Signal(os.Interrupt)
		testbed.Equal(t, "exit code", w.ExitCode(t), 1)
	})
}

func TestScalingUpAndDownUnderLoad(t *testing.T) {
	b := newBed(t, testbed.Options{AckWait: time.Hour, MaxPayload: smallPayload, Config: "concurrency: 2\nshutdown_grace: 200ms"})
	b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{Pause: 10 * time.Millisecond} })
	b.Worker()
	want := map[string]int{}
	for i := range 20 {
		key := fmt.Sprint(i, ".csv")
		b.Upload(key, big())
		want[key] = bigRows
	}
	added := []*testbed.Worker{b.Worker(), b.Worker(), b.Worker()}
	for _, w := range added {
		rows := w.Metric(`arrowfeed_rows_total{feed="default"}`)
		testbed.Eventually(t, "the worker publishes", func() bool { return w.Metric(`arrowfeed_rows_total{feed="default"}`) > rows })
		w.Signal(syscall.SIGTERM)
	}
	for _, w := range added {
		testbed.Equal(t, "exit code", w.ExitCode(t), 0)
	}
	b.ExpectOnce(want)
	t.Logf("%d loads were handed back", deliveries(b)-uint64(len(want)))
}

func TestThroughputGrowsWithWorkers(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "concurrency: 1"})
	b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{Pause: 250 * time.Millisecond} })
	timed := func(prefix string) time.Duration {
		began := time.Now()
		b.ExpectOnce(uploadSmall(b, prefix, 20))
		return time.Since(began)
	}
	b.Worker()
	one := timed("one")
	for range 3 {
		b.Worker()
	}
	four := timed("four")
	t.Logf("one worker took %s, and four %s", one, four)
	if four > one*2/3 {
		t.Error("four workers were not clearly faster")
	}
}
