// Package test runs the worker as its users do: as processes, against real servers.
package test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const (
	smallPayload = 64 << 10
	// bigRows make a file of about 3 MB, which is well past the parser's sample.
	bigRows = 100_000
	midway  = 2 << 20
)

var big = sync.OnceValue(func() []byte { return testbed.Table(0, bigRows, 0) })

func newBed(t *testing.T, options testbed.Options) *testbed.Bed {
	t.Parallel()
	return testbed.New(t, options)
}

func asCreated(*jetstream.StreamConfig) {}

func gzipped(t *testing.T, content []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(content)
	testbed.Must(t, err)
	testbed.Must(t, writer.Close())
	return packed.Bytes()
}

// decode reads JSON values that follow each other.
func decode[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		var value T
		err := decoder.Decode(&value)
		if err == io.EOF {
			return values
		}
		testbed.Must(t, err)
		values = append(values, value)
	}
}

// column reads one column with `worker read`, each value as JSON, joined by spaces.
func column(t *testing.T, b *testbed.Bed, name string, args ...string) string {
	t.Helper()
	var values []string
	for _, row := range decode[map[string]json.RawMessage](t, b.Run("read", append(args, "--format", "ndjson")...)) {
		values = append(values, string(row[name]))
	}
	return strings.Join(values, " ")
}

// holdMidway makes the first read of each big file stop midway, until release is called.
func holdMidway(b *testbed.Bed) (release func()) {
	hold := make(chan struct{})
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Method == http.MethodGet && len(b.S3.Requests("GET", r.Key)) == 1 {
			return testbed.Fault{After: midway, Hold: hold}
		}
		return testbed.Fault{}
	})
	return func() { close(hold) }
}

func awaitMessages(t *testing.T, b *testbed.Bed, count uint64) {
	t.Helper()
	testbed.Eventually(t, "batches are stored", func() bool { return b.Stream("BATCHES").State.Msgs >= count })
}

func deliveries(b *testbed.Bed) uint64 { return b.Consumer("FILES").Delivered.Consumer }

func events(w *testbed.Worker, outcome string) float64 {
	return w.Metric(`arrowfeed_events_total{outcome="` + outcome + `"}`)
}
