package test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

func TestSlowFileIsDeliveredOnce(t *testing.T) {
	const ackWait = time.Second
	t.Parallel()
	for name, block := range map[string]func(*testbed.Bed) (unblock func()){
		"S3 is slow": holdMidway,
		"the output is full": func(b *testbed.Bed) func() {
			b.Output(func(c *jetstream.StreamConfig) { c.MaxMsgs = 3 })
			return func() { b.Output(asCreated) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, testbed.Options{AckWait: ackWait, MaxPayload: smallPayload})
			unblock := block(b)
			b.Worker()
			b.Worker()
			b.Upload("a.csv", big())
			awaitMessages(t, b, 3)
			time.Sleep(5 * ackWait)
			testbed.Equal(t, "unacknowledged events", b.Consumer("FILES").NumAckPending, 1)
			testbed.Equal(t, "end", b.Loads()[testbed.Source("a.csv")][0].Header("End"), "")
			unblock()
			b.ExpectOnce(map[string]int{"a.csv": bigRows})
			testbed.Equal(t, "deliveries", deliveries(b), 1)
		})
	}
}

func TestNoEventWaitsInsideAWorker(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "concurrency: 1"})
	b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{Pause: 1500 * time.Millisecond} })
	workers := []*testbed.Worker{b.Worker(), b.Worker()}
	want := map[string]int{}
	for i := range 8 {
		key := fmt.Sprint(i, ".csv")
		b.Upload(key, testbed.Table(0, 10, i))
		want[key] = 10
	}
	b.ExpectOnce(want)
	testbed.Equal(t, "deliveries", deliveries(b), 8)
	for _, w := range workers {
		if loaded := events(w, "loaded"); loaded < 2 {
			t.Errorf("%s loaded %v of 8 files", w.Name, loaded)
		}
	}
}

func TestFrozenWorkerWakesAndDoesNothing(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload})
	first, second := make(chan struct{}), make(chan struct{})
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Worker == "worker1" {
			return testbed.Fault{After: midway, Hold: first}
		}
		return testbed.Fault{After: len(big()) - 100, Hold: second}
	})
	frozen := b.Worker()
	b.Upload("a.csv", big())
	awaitMessages(t, b, 6)
	frozen.Signal(syscall.SIGSTOP)
	b.Worker()
	testbed.Eventually(t, "the second worker publishes", func() bool { return len(b.Loads()[testbed.Source("a.csv")][0].Attempts) == 2 })

	close(first)
	frozen.Signal(syscall.SIGCONT)
	testbed.Eventually(t, "the first worker gives up", func() bool { return events(frozen, "fenced") == 1 })
	testbed.Equal(t, "unacknowledged events", b.Consumer("FILES").NumAckPending, 1)
	close(second)
	load := b.ExpectOnce(map[string]int{"a.csv": bigRows})[testbed.Source("a.csv")][0]
	testbed.Equal(t, "the writer of the end", load.Header("Attempt"), load.Attempts[1])
	testbed.Equal(t, "deliveries", deliveries(b), 2)
}

func TestKilledWorkerIsResumedAfterTheDuplicateWindow(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload})
	b.Output(asCreated)
	holdMidway(b)
	killed := b.Worker()
	b.Upload("a.csv", big())
	awaitMessages(t, b, 6)
	killed.Kill()
	time.Sleep(300 * time.Millisecond)
	b.Worker()
	load := b.ExpectOnce(map[string]int{"a.csv": bigRows})[testbed.Source("a.csv")][0]
	testbed.Equal(t, "writers", len(load.Attempts), 2)
	testbed.Contains(t, load.Header("Report"), fmt.Sprintf(`"rows":%d`, bigRows))
}

func TestChangedSettingsStartANewGeneration(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: "feeds: [{name: f}]"})
	holdMidway(b)
	killed := b.Worker()
	b.Upload("a.csv", big())
	awaitMessages(t, b, 2)
	killed.Kill()
	b.Configure("parsers: {p: {missing: [none]}}\nfeeds: [{name: f, parser: p}]")
	b.Worker()
	b.Settle()
	loads := b.Loads()[testbed.Source("a.csv")]
	testbed.Equal(t, "loads", len(loads), 2)
	testbed.Contains(t, loads[0].Header("Report"), `"reason":"superseded"`)
	testbed.Equal(t, "the second load", fmt.Sprint(loads[1].Header("End"), loads[1].Header("Generation"), loads[1].Rows, loads[1].Faults), fmt.Sprint("ok", "2", bigRows, []string(nil)))
	testbed.Equal(t, "dead letters", len(b.Letters()), 0)
}

func TestBrokenBodyIsResumed(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]testbed.Fault{
		"dropped": {After: midway, Cut: true},
		"stalled": {After: midway, Hold: make(chan struct{})},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, testbed.Options{S3Keys: "stall_timeout: 1s"})
			b.S3.Misbehave(func(testbed.Request) testbed.Fault { return fault })
			b.Worker()
			b.Upload("a.csv", big())
			b.ExpectOnce(map[string]int{"a.csv": bigRows})
			testbed.Contains(t, b.S3.Requests("GET", "a.csv")[1].Range, fmt.Sprintf("bytes=%d-", midway))
			testbed.Equal(t, "deliveries", deliveries(b), 1)
		})
	}
}

func TestOverwriteBetweenReadsMixesNoVersions(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload})
	var gets atomic.Int32
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Range != "" {
			b.S3.Put("a.csv", testbed.Table(0, bigRows, 1))
		}
		return testbed.Fault{After: midway, Cut: r.Method == http.MethodGet && gets.Add(1) == 1}
	})
	b.Worker()
	b.Load("a.csv", string(big()))
	var got []string
	for _, load := range b.Loads()[testbed.Source("a.csv")] {
		got = append(got, fmt.Sprintln(load.Header("End"), load.Salt, load.Rows == bigRows, load.Faults))
	}
	testbed.Equal(t, "loads", got, []string{"failed 0 false []\n", "ok 1 true []\n"})
}

func TestMessagesAreCutToTheLowerLimit(t *testing.T) {
	t.Parallel()
	for name, limits := range map[string]struct {
		server, stream int32
		compression    string
	}{
		"max_payload":  {smallPayload, -1, "none"},
		"max_msg_size": {0, smallPayload, "none"},
		"lz4":          {smallPayload, -1, "lz4"},
		"zstd":         {smallPayload, -1, "zstd"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, testbed.Options{MaxPayload: limits.server, Config: "output: {compression: " + limits.compression + "}"})
			b.Output(func(c *jetstream.StreamConfig) { c.MaxMsgSize = limits.stream })
			b.Worker()
			b.Upload("a.csv", big())
			load := b.ExpectOnce(map[string]int{"a.csv": bigRows})[testbed.Source("a.csv")][0]
			if load.Largest > smallPayload || load.Largest < smallPayload/2 {
				t.Errorf("the largest message has %d bytes", load.Largest)
			}
		})
	}
}

func TestLimitLoweredWhileRunning(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	b.Output(func(c *jetstream.StreamConfig) { c.MaxMsgSize = smallPayload })
	b.Upload("a.csv", big())
	b.ExpectOnce(map[string]int{"a.csv": bigRows})
}

func TestScalingSignalCountsRunningAndWaitingEvents(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Key == "denied.csv" {
			return testbed.Fault{Status: http.StatusForbidden, Code: "AccessDenied"}
		}
		return testbed.Fault{After: 10, Hold: make(chan struct{})}
	})
	w := b.Worker()
	b.Upload("running.csv", big())
	b.Upload("denied.csv", big())
	testbed.Eventually(t, "an event is deferred", func() bool { return events(w, "deferred") > 0 })
	info := b.Consumer("FILES")
	testbed.Equal(t, "what KEDA reads", int(info.NumPending)+info.NumAckPending, 2)
	testbed.Equal(t, "the metric", w.Metric(`arrowfeed_backlog_events{queue="live"}`), 2)
}

func TestRepeatedEventsLoadOnce(t *testing.T) {
	b := newBed(t, testbed.Options{AckWait: 30 * time.Second})
	b.Worker()
	b.Worker()
	b.S3.Put("a.csv", big())
	for range 6 {
		b.Announce("a.csv")
	}
	if took := b.Settle(); took > 20*time.Second {
		t.Errorf("repeats were settled only by their ack timers, after %s", took)
	}
	etag := b.S3.Put("a.csv", big())
	b.S3.Delete("a.csv")
	b.Publish(fmt.Sprintf(`{"bucket":"landing","key":"a.csv","etag":%q}`, etag))
	b.ExpectOnce(map[string]int{"a.csv": bigRows})
	testbed.Equal(t, "dead letters", len(b.Letters()), 0)
}

func TestRedeliveryCompletesWhatFollowsTheEndMessage(t *testing.T) {
	b := newBed(t, testbed.Options{})
	dead := jetstream.StreamConfig{Name: "DEAD", Subjects: []string{"dead.>"}, Discard: jetstream.DiscardNew, MaxBytes: 1}
	_, err := b.JS.CreateStream(t.Context(), dead)
	testbed.Must(t, err)
	killed := b.Worker()
	b.Upload("bad.gz", gzipped(t, big())[:5000])
	killed.AwaitOutput(t, "waiting to write to the stream DEAD")
	killed.Kill()
	testbed.Equal(t, "settled without its dead letter", b.Settled(), false)

	dead.MaxBytes = -1
	_, err = b.JS.UpdateStream(t.Context(), dead)
	testbed.Must(t, err)
	b.Worker()
	b.Settle()
	testbed.Equal(t, "dead letters", len(b.Letters()), 1)
	testbed.Equal(t, "reads of the file", len(b.S3.Requests("GET", "bad.gz")), 1)
	testbed.Contains(t, b.Run("status", "--json"), `"failed":1`, `"running":0`)
}
