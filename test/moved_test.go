package test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

const (
	routedToOld = "feeds: [{name: old, match: '*.csv'}, {name: new, match: '*.tsv'}]"
	routedToNew = "feeds: [{name: old, match: '*.tsv'}, {name: new, match: '*.csv'}]"
	onlyNew     = "feeds: [{name: new}]"
	twoRows     = "k,v\na,1\nb,2\n"
)

func reconfigure(b *testbed.Bed, running *testbed.Worker, config string) *testbed.Worker {
	running.Kill()
	b.Configure(config)
	return b.Worker()
}

// rowsByFeed counts the current rows of each feed that has any.
func rowsByFeed(t *testing.T, b *testbed.Bed) string {
	var counts []string
	for _, load := range decode[struct {
		Feed string
		Rows int
	}](t, b.Run("read", "--output", t.TempDir()+"/rows", "--loads", "-")) {
		if load.Rows > 0 {
			counts = append(counts, fmt.Sprint(load.Feed, " ", load.Rows))
		}
	}
	slices.Sort(counts)
	return strings.Join(counts, ", ")
}

// forgetRoutings leaves the ledger as the first release would have.
func forgetRoutings(b *testbed.Bed) {
	stream, err := b.JS.Stream(b.T.Context(), "KV_BATCHES_LEDGER")
	testbed.Must(b.T, err)
	testbed.Must(b.T, stream.Purge(b.T.Context(), jetstream.WithPurgeSubject("$KV.BATCHES_LEDGER.routings")))
}

func TestMovedKeyLeavesItsFormerFeed(t *testing.T) {
	t.Parallel()
	const oldKeeps = "feeds: [{name: old, on_overwrite: keep}]"
	for _, tt := range []struct{ name, before, after, rows string }{
		{"other patterns", routedToOld, routedToNew, "new 2"},
		{"a feed that is gone", routedToOld, onlyNew, "new 2"},
		{"the default feed", "", onlyNew, "new 2"},
		{"a feed that keeps", oldKeeps, "feeds: [{name: new}, {name: old, on_overwrite: keep}]", "new 2, old 1, old 2"},
		{"one that kept, and is gone", oldKeeps, onlyNew, "new 2, old 1, old 2"},
		{"a new feed that fails it", routedToOld, "parsers: {p: {format: json}}\nfeeds: [{name: new, parser: p}]", "old 2"},
	} {
		for _, recorded := range []bool{true, false} {
			t.Run(fmt.Sprint(tt.name, "/recorded ", recorded), func(t *testing.T) {
				b := newBed(t, testbed.Options{Config: tt.before})
				worker := b.Worker()
				b.Load("a.csv", "k,v\na,0\n")
				b.Load("a.csv", twoRows)
				if !recorded {
					forgetRoutings(b)
				}
				reconfigure(b, worker, tt.after)
				b.Load("a.csv", twoRows)
				testbed.Equal(t, "rows", rowsByFeed(t, b), tt.rows)
			})
		}
	}
}

func TestMovedKeyComesBack(t *testing.T) {
	b := newBed(t, testbed.Options{Config: routedToOld})
	worker := b.Worker()
	b.Load("a.csv", twoRows)
	worker = reconfigure(b, worker, routedToNew)
	b.Run("replay", "a.csv")
	b.Settle()
	testbed.Equal(t, "rows", rowsByFeed(t, b), "new 2")
	testbed.Equal(t, "loads", story(b, "a.csv"), "1 ok 2; 1 ok 2; 2 ok 0 replaces 1")
	reconfigure(b, worker, routedToOld)
	b.Load("a.csv", twoRows)
	testbed.Equal(t, "rows", rowsByFeed(t, b), "old 2")
}

func TestMovedKeyLeavesNoLoadRunning(t *testing.T) {
	t.Parallel()
	for name, after := range map[string]string{"moved": onlyNew, "unrouted": "feeds: [{name: new, match: '*.tsv'}]"} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, testbed.Options{Config: keeping, MaxPayload: smallPayload})
			worker := b.Worker()
			defer holdMidway(b)()
			b.Upload("a.csv", big())
			awaitMessages(t, b, 2)
			reconfigure(b, worker, after)
			b.Settle()
			testbed.Equal(t, "the first load's end", b.Loads()[testbed.Source("a.csv")][0].Header("End"), "failed")
		})
	}
}

func TestWithdrawalIsFinishedAfterACrash(t *testing.T) {
	b := newBed(t, testbed.Options{Config: routedToOld})
	b.Output(asCreated)
	worker := b.Worker()
	b.Load("a.csv", twoRows)
	worker = reconfigure(b, worker, routedToNew)
	b.Output(func(c *jetstream.StreamConfig) { c.MaxMsgs = 2 })
	b.Announce("a.csv")
	worker.AwaitOutput(t, "waiting to write to the stream BATCHES")
	worker.Kill()
	b.Output(asCreated)
	b.Worker()
	b.Settle()
	testbed.Equal(t, "loads", story(b, "a.csv"), "1 ok 2; 1 ok 2; 2 ok 0 replaces 1")
	testbed.Equal(t, "rows", rowsByFeed(t, b), "new 2")
}

func TestWorkersDoNotWithdrawAKeyFromEachOther(t *testing.T) {
	b := newBed(t, testbed.Options{Config: routedToOld})
	worker := b.Worker()
	b.Load("a.csv", twoRows)
	worker = reconfigure(b, worker, "concurrency: 1\n"+routedToNew)
	answer := make(chan struct{})
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Method == http.MethodHead && r.Key == "a.csv" && r.Worker == worker.Name {
			<-answer
		}
		return testbed.Fault{}
	})
	b.Announce("a.csv")
	testbed.Eventually(t, "the withdrawal is being decided", func() bool { return len(b.S3.Requests("HEAD", "a.csv")) > 0 })
	b.Configure(routedToOld)
	outdated := b.Worker()
	b.Announce("a.csv")
	outdated.AwaitOutput(t, "withdrew a key")
	close(answer)
	b.Settle()
	testbed.Equal(t, "rows", rowsByFeed(t, b), "old 2")
}

func TestRolloutLeavesEachKeyInOneFeed(t *testing.T) {
	const keys = 30
	b := newBed(t, testbed.Options{Config: "concurrency: 1\n" + routedToNew})
	reconfigure(b, b.Worker(), "concurrency: 1\n"+routedToOld)
	b.Configure("concurrency: 1\n" + routedToNew)
	b.Worker()
	for i := range keys {
		key := fmt.Sprint(i, ".csv")
		b.Upload(key, []byte("k,v\na,1\n"))
		for range 5 {
			b.Announce(key)
		}
	}
	b.Settle()
	sources := strings.Fields(column(t, b, "_source", "--with-source"))
	slices.Sort(sources)
	testbed.Equal(t, "rows", len(sources), keys)
	testbed.Equal(t, "keys", len(slices.Compact(sources)), keys)
}
