package object

import (
	"bytes"
	"errors"
	"io"
	"sync/atomic"
	"testing"

	"arrowfeed/internal/testbed"
)

func TestRangesAreReadThroughFaults(t *testing.T) {
	server, content, reader := setUp(t, 0)
	var requests atomic.Int32
	server.Misbehave(func(testbed.Request) testbed.Fault {
		return []testbed.Fault{{}, {Cut: true, After: 100}, {Status: 503}}[requests.Add(1)%3]
	})
	const left = 5000
	got := make([]byte, left+1)
	n, err := reader.ReadAt(got, reader.Size-left)
	if err != io.EOF || !bytes.Equal(got[:n], content[len(content)-left:]) {
		t.Errorf("read %d bytes, or the wrong ones: %v", n, err)
	}
}

func TestRangesOfAnotherVersionAreRefused(t *testing.T) {
	server, content, reader := setUp(t, 0)
	server.Put("key", make([]byte, len(content)))
	if _, err := reader.ReadAt(make([]byte, 8), 100); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
}
