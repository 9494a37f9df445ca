package test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"arrowfeed/internal/testbed"
)

const burstAndOther = "concurrency: 4\nfeeds: [{name: burst, match: 'burst*'}, {name: other}]"

// spoil gives a fault to the keys with a prefix.
func spoil(b *testbed.Bed, prefix string, fault testbed.Fault) {
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if strings.HasPrefix(r.Key, prefix) {
			return fault
		}
		return testbed.Fault{}
	})
}

func awaitLoaded(t *testing.T, w *testbed.Worker, count float64) {
	t.Helper()
	testbed.Eventually(t, w.Name+" loads", func() bool { return events(w, "loaded") >= count })
}

func TestStoreWithoutLengthsGivesAllRows(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	spoil(b, "", testbed.Fault{NoLength: true, IgnoreRange: true, WeakETag: true})
	b.Worker()
	b.Upload("a.csv", big())
	b.ExpectOnce(map[string]int{"a.csv": bigRows})
	b.Load("a.csv", string(testbed.Table(0, 7, 1)))
	testbed.Equal(t, "rows after an overwrite", strings.Count(b.Run("read", "--format", "ndjson"), "\n"), 7)
}

func TestBadObjectsHoldUpNothingAndBecomeDeadLetters(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]testbed.Fault{
		"500":  {Status: http.StatusInternalServerError},
		"drip": {Piece: 1, Pause: 100 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, testbed.Options{S3Keys: "stall_timeout: 500ms", EventsKeys: "retry_for: 1s", Config: "concurrency: 4"})
			spoil(b, "bad", fault)
			w := b.Worker()
			uploadSmall(b, "bad", 4)
			good := 0
			testbed.Eventually(t, "the bad objects are dead letters", func() bool {
				good++
				uploadSmall(b, fmt.Sprint("good", good), 1)
				awaitLoaded(t, w, float64(good))
				return len(b.Letters()) >= 4
			})
			b.Settle()
			testbed.Equal(t, "dead letters", len(b.Letters()), 4)
			awaitProbes(t, w, "ok")
		})
	}
}

func TestOutageOfObjectsIsWaitedOut(t *testing.T) {
	b := newBed(t, testbed.Options{EventsKeys: "retry_for: 300ms"})
	spoil(b, "file", testbed.Fault{Status: http.StatusServiceUnavailable})
	w := b.Worker()
	want := uploadSmall(b, "file", 20)
	awaitProbes(t, w, "reach S3")
	testbed.Eventually(t, "retry_for has long passed", func() bool { return events(w, "deferred") > 200 })
	testbed.Equal(t, "outages", w.Metric("arrowfeed_outages"), 1)
	b.S3.Misbehave(nil)
	b.ExpectOnce(want)
	testbed.Equal(t, "dead letters", len(b.Letters()), 0)
	awaitProbes(t, w, "ok")
}

func TestBurstHoldsBackNoOtherFeed(t *testing.T) {
	const ackWait = 2 * time.Second
	b := newBed(t, testbed.Options{AckWait: ackWait, S3Keys: "stall_timeout: 1h", Config: burstAndOther})
	hold := make(chan struct{})
	spoil(b, "burst", testbed.Fault{Hold: hold})
	w := b.Worker()
	want := uploadSmall(b, "burst", 300)
	uploadSmall(b, "other", 1)
	awaitLoaded(t, w, 1)
	time.Sleep(2 * ackWait)
	close(hold)
	b.ExpectOnce(want)
	testbed.Equal(t, "deliveries", deliveries(b), 301)
}

func TestWaitingEventsGoToOtherWorkers(t *testing.T) {
	t.Parallel()
	for name, stops := range map[string]bool{"that are idle": false, "at shutdown": true} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, testbed.Options{AckWait: time.Hour, S3Keys: "stall_timeout: 1h", Config: burstAndOther + "\nshutdown_grace: 100ms"})
			b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
				if r.Worker == "worker1" {
					return testbed.Fault{Hold: make(chan struct{})}
				}
				return testbed.Fault{}
			})
			first := b.Worker()
			uploadSmall(b, "burst", 20)
			testbed.Eventually(t, "the first worker holds them all", func() bool { return b.Consumer("FILES").NumAckPending == 20 })
			if stops {
				first.Signal(syscall.SIGTERM)
				testbed.Equal(t, "exit code", first.ExitCode(t), 0)
				awaitLoaded(t, b.Worker(), 20)
			} else {
				awaitLoaded(t, b.Worker(), 17)
			}
		})
	}
}

func TestRedeliveriesDoNotCrowdOutAFreshEvent(t *testing.T) {
	b := newBed(t, testbed.Options{S3Keys: "stall_timeout: 1h", Config: "concurrency: 4"})
	spoil(b, "bad", testbed.Fault{Status: http.StatusForbidden})
	w := b.Worker()
	uploadSmall(b, "bad", 50)
	testbed.Eventually(t, "all have been tried", func() bool { return b.Consumer("FILES").NumPending == 0 && events(w, "deferred") >= 50 })
	spoil(b, "bad", testbed.Fault{Hold: make(chan struct{})})
	testbed.Eventually(t, "retries fill the slots", func() bool { return w.Metric(`arrowfeed_loads_in_flight{feed="default"}`) >= 3 })
	time.Sleep(time.Second)
	uploadSmall(b, "good", 1)
	awaitLoaded(t, w, 1)
}

func TestEventOfAStreamThatWasMadeAgainIsNotTakenForAnOldOne(t *testing.T) {
	b := newBed(t, testbed.Options{AckWait: time.Hour, S3Keys: "stall_timeout: 1h"})
	holds := map[string]chan struct{}{"old.csv": make(chan struct{}), "new.csv": make(chan struct{})}
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault { return testbed.Fault{Hold: holds[r.Key]} })
	w := b.Worker()
	begin := func(key string) {
		b.Upload(key, testbed.Table(0, 5, 0))
		testbed.Eventually(t, key+" is read", func() bool { return len(b.S3.Requests("GET", key)) > 0 })
	}
	begin("old.csv")
	stream, consumer := b.Stream("FILES").Config, b.Consumer("FILES").Config
	testbed.Must(t, b.JS.DeleteStream(t.Context(), "FILES"))
	time.Sleep(300 * time.Millisecond)
	_, err := b.JS.CreateOrUpdateStream(t.Context(), stream)
	testbed.Must(t, err)
	_, err = b.JS.CreateOrUpdateConsumer(t.Context(), "FILES", consumer)
	testbed.Must(t, err)
	begin("new.csv")

	close(holds["old.csv"])
	awaitLoaded(t, w, 1)
	time.Sleep(300 * time.Millisecond)
	testbed.Equal(t, "unacknowledged events", b.Consumer("FILES").NumAckPending, 1)
	close(holds["new.csv"])
	b.ExpectOnce(map[string]int{"old.csv": 5, "new.csv": 5})
}
