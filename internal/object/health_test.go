package object

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"arrowfeed/internal/testbed"
)

func TestAlone(t *testing.T) {
	// A step a minute: the object fails (F) or is served (S), another is served (o) or
	// one of another bucket (x), the bucket is found down (D) or up (U), nothing happens (.).
	for name, test := range map[string]struct {
		steps   string
		minutes float64
	}{
		"among others":                   {"FoFoFoF", 3},
		"among few others":               {"FoFFFFFoF", 5},
		"with nothing else served":       {"oFFFFF", 0},
		"beside another bucket":          {"FxFxFxF", 0},
		"once more after an outage":      {"FFFFFoooF", 0},
		"before and after an outage":     {"FoFoFDFFFUoFF", 0},
		"through an outage, unasked for": {"FoFoFDDDUoF", 0},
		"again after it was served":      {"FoFoFSoF", 0},
		"after a long silence":           {"FoF..........oF", 2},
		"after a very long silence":      {"FoFoF" + strings.Repeat("o", 70) + "F", 0},
	} {
		t.Run(name, func(t *testing.T) {
			h, now := newHealth(func(*bucket) {}), time.Now()
			var alone time.Duration
			for _, step := range test.steps {
				now = now.Add(time.Minute)
				switch step {
				case 'F':
					alone = h.failed(theKey, now)
				case 'S':
					h.served(theKey, now)
				case 'o':
					h.served(Ref{Bucket: theKey.Bucket, Key: "other"}, now)
				case 'x':
					h.served(Ref{Bucket: "other", Key: "other"}, now)
				case 'D':
					h.judge(h.buckets[theKey.Bucket], errStalled, now)
				case 'U':
					h.judge(h.buckets[theKey.Bucket], nil, now)
				}
			}
			testbed.Equal(t, "minutes alone", alone.Minutes(), test.minutes)
		})
	}
}

func TestSuspectsAreBounded(t *testing.T) {
	h := newHealth(func(*bucket) {})
	for i := range mostSuspects + 100 {
		h.failed(Ref{Key: fmt.Sprint(i)}, time.Now())
	}
	testbed.Equal(t, "suspects", len(h.suspects), mostSuspects)
}

func readAll(t *testing.T, store *Store, ref Ref) error {
	reader, err := store.Open(t.Context(), ref)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, reader)
	return errors.Join(err, reader.Close())
}

func expectUnavailable(t *testing.T, err error) {
	t.Helper()
	if _, unavailable := errors.AsType[*UnavailableError](err); !unavailable {
		t.Fatalf("got %v, want an unavailable object", err)
	}
}

func TestOnlyABodyThatGetsNowhereIsGivenUp(t *testing.T) {
	const stall = 500 * time.Millisecond
	for name, test := range map[string]struct {
		fault    testbed.Fault
		finishes bool
	}{
		"steady":             {testbed.Fault{Piece: 2000, Pause: 20 * time.Millisecond}, true},
		"cut over and over":  {testbed.Fault{Cut: true, After: 30_000}, true},
		"drips":              {testbed.Fault{Piece: 1, Pause: 20 * time.Millisecond}, false},
		"silent":             {testbed.Fault{Hold: make(chan struct{})}, false},
		"cut at once":        {testbed.Fault{Cut: true, After: 1}, false},
		"cut without ranges": {testbed.Fault{Cut: true, After: 30_000, IgnoreRange: true}, false},
		"500":                {testbed.Fault{Status: http.StatusInternalServerError}, false},
	} {
		t.Run(name, func(t *testing.T) {
			server, _, store := newStore(t, 120_000, stall, 0)
			server.Misbehave(func(testbed.Request) testbed.Fault { return test.fault })
			if err := readAll(t, store, theKey); test.finishes {
				testbed.Must(t, err)
			} else {
				expectUnavailable(t, err)
			}
		})
	}
}

func TestDeadBucketIsNotAskedForEachObject(t *testing.T) {
	server, _, store := newStore(t, 10, 5*time.Second, 0)
	server.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{Status: http.StatusBadGateway} })
	const objects = 2000
	for i := range objects {
		expectUnavailable(t, readAll(t, store, Ref{Bucket: testbed.Bucket, Key: fmt.Sprint(i)}))
	}
	if requests := len(server.Requests("", "")); requests > objects/20 {
		t.Errorf("%d requests", requests)
	}
	testbed.Eventually(t, "the outage shows", func() bool { return len(store.waiter.Waiting()) > 0 })
	server.Misbehave(nil)
	testbed.Eventually(t, "the outage ends unasked", func() bool { return len(store.waiter.Waiting()) == 0 })
	testbed.Must(t, readAll(t, store, theKey))
}

func TestBadObjectsDoNotShutOutAGoodOne(t *testing.T) {
	server, _, store := newStore(t, 10, 5*time.Second, 0)
	server.Misbehave(func(r testbed.Request) testbed.Fault {
		if strings.HasPrefix(r.Key, "bad") {
			return testbed.Fault{Status: http.StatusInternalServerError}
		}
		return testbed.Fault{}
	})
	for i := range 10 {
		expectUnavailable(t, readAll(t, store, Ref{Bucket: testbed.Bucket, Key: fmt.Sprint("bad", i)}))
	}
	testbed.Must(t, readAll(t, store, theKey))
}
