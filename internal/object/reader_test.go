package object

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"arrowfeed/internal/retry"
	"arrowfeed/internal/testbed"
)

const slow = 400 * time.Microsecond

// newStore returns a worker's store, and its server with so many random bytes under "key".
func newStore(t *testing.T, size int, stall time.Duration, readAhead int64) (*testbed.S3, []byte, *Store) {
	for _, variable := range testbed.Environment("test") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	server, content := testbed.NewS3(t, httptest.NewServer), make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	server.Put("key", content)
	store, err := NewStore(t.Context(), Options{Endpoint: server.URL, PathStyle: true, StallTimeout: stall}, &retry.Waiter{}, readAhead)
	testbed.Must(t, err)
	return server, content, store
}

func setUp(t *testing.T, readAhead int64) (*testbed.S3, []byte, *Reader) {
	server, content, store := newStore(t, 9*partBytes+12345, 5*time.Second, readAhead)
	server.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{Pause: slow} })
	reader, err := store.Open(t.Context(), Ref{Bucket: testbed.Bucket, Key: "key"})
	testbed.Must(t, err)
	t.Cleanup(func() {
		testbed.Must(t, reader.Close())
		if held := len(store.parts.inUse); held > 0 {
			t.Errorf("%d buffers were not given back", held)
		}
	})
	return server, content, reader
}

func TestSlowObjectIsReadInPartsThroughFaults(t *testing.T) {
	for name, readAhead := range map[string]int64{"all buffers": DefaultReadAhead, "one buffer": partBytes, "no buffer": 0} {
		t.Run(name, func(t *testing.T) {
			server, content, reader := setUp(t, readAhead)
			var requests atomic.Int32
			server.Misbehave(func(testbed.Request) testbed.Fault {
				return []testbed.Fault{{}, {Cut: true, After: 1 << 20}, {Status: 503}}[requests.Add(1)%3]
			})
			got, err := io.ReadAll(reader)
			if err != nil || !bytes.Equal(got, content) {
				t.Fatalf("read %d of %d bytes, or the wrong ones: %v", len(got), len(content), err)
			}
			if inParts := requests.Load() > 0; inParts != (readAhead > 0) {
				t.Errorf("there were %d ranged requests", requests.Load())
			}
		})
	}
}

func TestPartsOfAnotherVersionAreRefused(t *testing.T) {
	server, content, reader := setUp(t, DefaultReadAhead)
	server.Put("key", make([]byte, len(content)))
	server.Misbehave(nil)
	if got, err := io.ReadAll(reader); !errors.Is(err, ErrChanged) || !bytes.HasPrefix(content, got) {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
}

func TestSlowObjectIsReadFromAStoreWithoutRanges(t *testing.T) {
	server, content, reader := setUp(t, DefaultReadAhead)
	server.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{IgnoreRange: true} })
	if got, err := io.ReadAll(reader); err != nil || !bytes.Equal(got, content) {
		t.Errorf("read %d of %d bytes, or the wrong ones: %v", len(got), len(content), err)
	}
}
