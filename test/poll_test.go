package test

import (
	"net/http"
	"testing"
	"time"

	"arrowfeed/internal/testbed"
)

// pass runs a backfill, and waits for what it has queued.
func pass(b *testbed.Bed, args ...string) string {
	said := b.Run("backfill", append([]string{"s3://landing/"}, args...)...)
	b.Settle()
	return said
}

func TestPollFailsAnObjectOnceAndLoadsItWhenItCan(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f, match: '*.csv'}]", EventsKeys: "retry_for: 100ms"})
	b.Worker()
	b.S3.Put("cold.csv", []byte("k,v\na,1\n"))
	b.S3.Put("stray.txt", []byte("k,v\na,2\n"))
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Key == "cold.csv" {
			return testbed.Fault{Status: http.StatusForbidden, Code: "InvalidObjectState"}
		}
		return testbed.Fault{}
	})
	pass(b)
	testbed.Contains(t, pass(b), "0 queued", "1 that no feed takes", "1 have had a dead letter")
	testbed.Equal(t, "dead letters", len(b.Letters()), 2)
	b.S3.Put("stray.txt", []byte("k,v\na,3\n"))
	b.S3.Misbehave(nil)
	pass(b)
	testbed.Equal(t, "rows", column(t, b, "v"), "1")
	testbed.Equal(t, "dead letters after new content that no feed takes", len(b.Letters()), 3)
}

func TestPollTakesAPrefixAndATime(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	b.S3.Put("in/old.csv", []byte("k,v\na,1\n"))
	between := time.Now().Format(time.RFC3339Nano)
	b.S3.Put("in/[new].csv", []byte("k,v\na,2\n"))
	testbed.Contains(t, pass(b, "--since", between), "1 queued", "1 are older")
	testbed.Contains(t, pass(b, "--since", "1h"), "1 queued", "1 already in the ledger")
	testbed.Contains(t, b.Run("backfill", "s3://landing/in/[n"), "1 listed")
	_, said, _ := b.Try("backfill", "s3://landing/in/*.csv")
	testbed.Contains(t, said, "not a pattern", "use s3://landing/in/")
}

func TestPollHasProbesAndMetrics(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.S3.Put("a.csv", []byte("k,v\na,1\n"))
	poll := b.Serving("backfill", "s3://landing/", "--every", "50ms", "--addr", "127.0.0.1:0")
	testbed.Eventually(t, "a pass has ended", func() bool { return poll.Metric("arrowfeed_poll_last_pass_timestamp_seconds") > 0 })
	testbed.Equal(t, "queued", poll.Metric("arrowfeed_poll_queued_total"), 1)
	status, _ := poll.Get("/readyz")
	testbed.Equal(t, "readiness", status, http.StatusOK)
	b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{Status: http.StatusServiceUnavailable} })
	testbed.Eventually(t, "it is not ready", func() bool { status, _ := poll.Get("/readyz"); return status != http.StatusOK })
}

func TestPollListsKeysOfAnyCharacters(t *testing.T) {
	m := newMinIO(t, "")
	for _, key := range []string{"a\x01.csv", "b c+d%41.csv"} {
		m.put(key, []byte("k,v\na,1\n"))
	}
	m.Worker()
	m.Settle()
	testbed.Contains(t, pass(m.Bed), "2 listed: 0 queued, 2 already in the ledger")
}
