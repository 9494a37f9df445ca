package test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

func noise() []byte {
	bytes := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{}).Read(bytes)
	return bytes
}

func uploadSmall(b *testbed.Bed, prefix string, count int) map[string]int {
	want := map[string]int{}
	for i := range count {
		key := fmt.Sprintf("%s%02d.csv", prefix, i)
		b.Upload(key, testbed.Table(0, 50, i))
		want[key] = 50
	}
	return want
}

func TestBadFileIsADeadLetterAtOnce(t *testing.T) {
	b := newBed(t, testbed.Options{AckWait: time.Hour, Config: "concurrency: 1"})
	b.Worker()
	b.Upload("bad.csv.gz", noise())
	loads := b.ExpectOnce(uploadSmall(b, "good", 20))
	testbed.Equal(t, "deliveries", deliveries(b), 21)
	testbed.Equal(t, "end", loads[testbed.Source("bad.csv.gz")][0].Header("End"), "failed")

	b.Announce("bad.csv.gz")
	b.Settle()
	letters := b.Letters()
	testbed.Equal(t, "dead letters", len(letters), 1)
	testbed.Equal(t, "the letter", letters[0].Subject+" "+letters[0].Source+" "+string(letters[0].Event),
		`dead.default s3://landing/bad.csv.gz {"bucket":"landing","key":"bad.csv.gz"}`)
	testbed.Equal(t, "loads after a second event", len(b.Loads()[testbed.Source("bad.csv.gz")]), 1)
}

func TestFileThatKillsWorkersIsIsolated(t *testing.T) {
	b := newBed(t, testbed.Options{AckWait: time.Second, Config: "concurrency: 20"})
	b.Worker().Kill()
	var worker atomic.Pointer[testbed.Worker]
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Key == "killer.csv" && r.Method == http.MethodGet {
			time.Sleep(100 * time.Millisecond) // so that its neighbours have made their claims
			worker.Load().Kill()
		}
		return testbed.Fault{Pause: 300 * time.Millisecond}
	})
	b.Upload("killer.csv", testbed.Table(0, 50, 0))
	b.Upload("bad.csv", noise())
	want := uploadSmall(b, "good", 18)

	deaths := -1
	testbed.Eventually(t, "every event is settled", func() bool {
		if w := worker.Load(); w == nil || w.Exited() {
			deaths++
			worker.Store(b.Launch())
		}
		return b.Settled()
	})
	b.ExpectOnce(want)
	letters := b.Letters()
	testbed.Equal(t, "dead letters", len(letters), 2)
	testbed.Contains(t, letters[0].Source+letters[0].Reason+letters[1].Source+letters[1].Reason, "bad.csv", "killer.csvworkers died 6 times")
	if deaths < 6 || deaths > 8 {
		t.Errorf("the file killed %d workers", deaths)
	}

	b.S3.Misbehave(nil)
	b.S3.Put("bad.csv", testbed.Table(0, 50, 0))
	testbed.Contains(t, b.Run("replay", "--failed"), "2 of 2 queued")
	b.Settle()
	testbed.Equal(t, "rows", strings.Count(b.Run("read", "--format", "ndjson"), "\n"), 20*50)
}

func TestOutageUsesUpNoAttempts(t *testing.T) {
	b := newBed(t, testbed.Options{AckWait: 500 * time.Millisecond, MaxPayload: smallPayload})
	b.Output(func(c *jetstream.StreamConfig) { c.MaxBytes = 1 })
	w := b.Worker()
	b.Upload("a.csv", big())
	for attempts := 1; attempts <= 8; attempts++ {
		testbed.Eventually(t, "the attempt meets the outage", func() bool {
			return strings.Count(b.Run("status", testbed.Source("a.csv")), "met an outage") >= attempts
		})
		w.Kill()
		w = b.Worker()
	}
	b.Output(asCreated)
	b.ExpectOnce(map[string]int{"a.csv": bigRows})
}

func TestUnreadableObjects(t *testing.T) {
	b := newBed(t, testbed.Options{EventsKeys: "retry_for: 4s", Config: "concurrency: 1"})
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		switch {
		case r.Key == "denied.csv", r.Key == "late.csv" && len(b.S3.Requests("", r.Key)) < 4:
			return testbed.Fault{Status: http.StatusForbidden, Code: "AccessDenied"}
		case r.Key == "archived.csv" && r.Method == http.MethodGet:
			return testbed.Fault{Status: http.StatusForbidden, Code: "InvalidObjectState"}
		}
		return testbed.Fault{}
	})
	b.Worker()
	b.Announce("deleted.csv")
	for _, key := range []string{"denied.csv", "archived.csv", "late.csv", "good.csv"} {
		b.Upload(key, testbed.Table(0, 5, 0))
	}
	awaitMessages(t, b, 1)
	testbed.Equal(t, "dead letters by the time that the one slot has served a good file", len(b.Letters()), 0)
	b.ExpectOnce(map[string]int{"good.csv": 5, "late.csv": 5})
	reasons := map[string]string{}
	for _, letter := range b.Letters() {
		reasons[letter.Source] += letter.Reason
	}
	testbed.Equal(t, "dead letters", len(b.Letters()), 3)
	testbed.Contains(t, reasons[testbed.Source("deleted.csv")], "not found")
	testbed.Contains(t, reasons[testbed.Source("denied.csv")], "s3:GetObject")
	testbed.Contains(t, reasons[testbed.Source("archived.csv")], "restore it")

	b.S3.Misbehave(nil)
	b.Announce("archived.csv")
	b.Announce("denied.csv")
	b.Settle()
	failed := decode[[]testbed.Letter](t, b.Run("status", "--failed", "--json"))[0]
	testbed.Equal(t, "still failed", fmt.Sprint(len(failed), failed[0].Source), fmt.Sprint(1, testbed.Source("deleted.csv")))
}

func TestEventsThatLoadNothing(t *testing.T) {
	b := newBed(t, testbed.Options{EventsKeys: `ignore: ["**/*.tmp"]`, Config: `feeds: [{name: f, match: "**/*.csv"}]`})
	w := b.Worker()
	for _, event := range []string{
		`{"Event":"s3:TestEvent"}`,
		`{"Records":[{"eventName":"ObjectRemoved:Delete","s3":{"bucket":{"name":"landing"},"object":{"key":"a.csv"}}}]}`,
		`{"bucket":"landing","key":"folder/"}`,
		`{"bucket":"landing","key":"in/part.tmp"}`,
		"not JSON \xff",
		`{"bucket":"private","key":"a.csv"}`,
		`{"bucket":"landing","key":"../private/a.csv"}`,
		`{"bucket":"landing","key":"a.txt"}`,
		strings.Repeat("\x01", 900_000),
	} {
		b.Publish(event)
	}
	b.Settle()
	testbed.Equal(t, "ignored", events(w, "ignored"), 4)
	testbed.Equal(t, "deliveries", deliveries(b), 9)
	testbed.Equal(t, "requests to S3", b.S3.Requests("", ""), nil)
	var reasons string
	for _, letter := range b.Letters() {
		testbed.Equal(t, "subject", letter.Subject, "dead._unrouted")
		reasons += letter.Reason + "\n"
	}
	testbed.Equal(t, "dead letters", len(b.Letters()), 5)
	testbed.Contains(t, reasons, "not a JSON notification", "s3.buckets", ".. segment", "no feed matches")
}

func TestKeysArriveAsTheyWereMeant(t *testing.T) {
	b := newBed(t, testbed.Options{})
	w := b.Worker()
	const awkward = "x.> *\r\nArrowfeed-End: failed\r\n\x1b[2J.csv"
	for _, key := range []string{"day=07/pump A+B 50%25.csv", "a+b.csv", "bridge raw+.csv", "bridge coded.csv", "second.csv", awkward} {
		b.S3.Put(key, testbed.Table(0, 3, 0))
	}
	record := `{"eventName":"ObjectCreated:Put","eventSource":"aws:s3","s3":{"bucket":{"name":"landing"},"object":{"key":%q}}}`
	bridged := `{"source":"aws.s3","detail-type":"Object Created","detail":{"bucket":{"name":"landing"},"object":{"key":%q}}}`
	b.Publish(fmt.Sprintf(`{"Records":[`+record+`,`+record+`]}`, "day%3D07/pump+A%2BB+50%2525.csv", "second.csv"))
	b.Publish(fmt.Sprintf(bridged, "bridge raw+.csv"))
	b.Publish(fmt.Sprintf(bridged, "bridge+coded.csv"))
	b.Announce("a+b.csv")
	b.Announce(awkward)
	const escaped = "x.%3E%20%2A%0D%0AArrowfeed-End:%20failed%0D%0A%1B%5B2J.csv"
	b.ExpectOnce(map[string]int{
		"day=07/pump%20A+B%2050%2525.csv": 3, "a+b.csv": 3, "bridge%20raw+.csv": 3, "bridge%20coded.csv": 3, "second.csv": 3, escaped: 3,
	})
	_, metrics := w.Get("/metrics")
	if printed := w.Output() + metrics + b.Run("status", testbed.Source(escaped)); strings.ContainsAny(printed, "\r\x1b") || strings.Contains(metrics, ".csv") {
		t.Errorf("a key shows through:\n%s", printed)
	}
}

func TestEmptyObjectsEndOK(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	b.Worker()
	b.Load("first.csv", "a,b\n1,x\n")
	before := b.Run("schema", "--feed", "f", "--json")
	b.Upload("empty.csv", nil)
	b.Upload("empty.csv.gz", nil)
	b.ExpectOnce(map[string]int{"empty.csv": 0, "empty.csv.gz": 0, "first.csv": 1})
	testbed.Equal(t, "schema", b.Run("schema", "--feed", "f", "--json"), before)
	testbed.Equal(t, "rows", column(t, b, "a"), "1")
}

func TestWhatFitsNoMessageFailsItsFile(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: "feeds: [{name: long, match: long.csv}, {name: wide}]"})
	b.Worker()
	b.Upload("long.csv", []byte("id,text\n1,short\n2,"+strings.Repeat("x", smallPayload)+"\n"))
	var names, cells []string
	for i := range 3000 {
		names = append(names, fmt.Sprint("column_", i))
		cells = append(cells, "1")
	}
	b.Load("wide.csv", strings.Join(names, ",")+"\n"+strings.Join(cells, ",")+"\n")
	testbed.Equal(t, "dead letters", len(b.Letters()), 2)
	for _, letter := range b.Letters() {
		testbed.Contains(t, letter.Reason, "max_payload")
		testbed.Equal(t, "end", b.Loads()[letter.Source][0].Header("End"), "failed")
	}
	testbed.Equal(t, "rows", b.Run("read", "--format", "ndjson"), "")
}
