package test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

func TestOperatorsDay(t *testing.T) {
	const config = "parsers: {p: {%s}}\nfeeds: [{name: tanks, match: 'tanks/**', parser: p}%s]"
	b := newBed(t, testbed.Options{Config: fmt.Sprintf(config, "", "")})
	w := b.Worker()
	b.Load("tanks/1.csv", "tank,litres\nNord,1\n")
	b.Load("tanks/2.csv", "tank,litres\nS\xfcd,2\nS\xfcdost,3\n")
	b.Load("pumps/1.csv", "pump,hours\nA,4\n")
	testbed.Contains(t, b.Run("status", "--json"), `"feed":"tanks","ok":1,"failed":1,"superseded":0,"rows":1,"rescued":0`, `"running":0,"backlog":0,"dead_letters":1`)
	testbed.Contains(t, b.Run("status", "--failed"), "tanks/2.csv", "encoding", "pumps/1.csv", "no feed matches")
	testbed.Contains(t, b.Run("status", "s3://landing/tanks/2.csv"), "Generation 1 of the feed tanks: failed", "line 2", "event FILES:2")
	testbed.Contains(t, b.Run("status", "s3://landing/tanks/none.csv"), "No worker has taken it up")

	w.Signal(syscall.SIGTERM)
	w.ExitCode(t)
	b.Configure(fmt.Sprintf(config, "encoding: windows-1252", ", {name: pumps}"))
	testbed.Contains(t, b.Run("replay", "--failed", "--dry-run"), "2 of 2 would be queued")
	testbed.Equal(t, "settled after a dry run", b.Settled(), true)
	testbed.Contains(t, b.Run("replay", "--failed"), "2 of 2 queued")
	testbed.Contains(t, b.Run("replay", "--failed"), "0 of 2 queued")
	b.Worker()
	b.Settle()
	testbed.Contains(t, b.Run("replay", "--failed"), "Nothing matches")
	testbed.Equal(t, "failed", b.Run("status", "--failed", "--json"), "[]\n")
	testbed.Equal(t, "tanks", column(t, b, "tank", "--feed", "tanks"), `"Nord" "Süd" "Südost"`)
	testbed.Equal(t, "pumps", column(t, b, "hours", "--feed", "pumps"), "4")

	testbed.Contains(t, b.Run("replay", "tanks/**"), "1 of 2 queued")
	b.Settle()
	testbed.Contains(t, b.Run("replay", "s3://landing/tanks/*"), "0 of 2 queued")
	testbed.Equal(t, "loads", story(b, "tanks/1.csv"), "1 ok 1; 2 ok 1 replaces 1")
	testbed.Equal(t, "litres", column(t, b, "litres", "--feed", "tanks"), "1 2 3")
}

func TestEventFromOutsideCannotForceAReplay(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	want := uploadSmall(b, "", 1)
	b.Settle()
	b.Publish(`{"bucket":"landing","key":"00.csv","replay":{"after":9}}`)
	b.ExpectOnce(want)
}

func TestDismissedLettersLeaveTheList(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	b.Publish("nonsense")
	b.Load("bad.csv", string(noise()))
	testbed.Contains(t, b.Run("replay", "--failed", "--feed", "_unrouted"), "names no object")
	testbed.Contains(t, b.Run("replay", "--failed", "--feed", "_unrouted", "--dismiss"), "1 deleted")
	testbed.Equal(t, "failed", len(decode[[]testbed.Letter](t, b.Run("status", "--failed", "--json"))[0]), 1)
}

func TestSchemaResetUndoesABadFirstFile(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	b.Worker()
	b.Load("1.csv", "id,level\n1,high\n2,low\n")
	b.Load("2.csv", "id,level\n3,7\n")
	testbed.Equal(t, "levels", column(t, b, "level"), `"high" "low" "7"`)
	b.Load("1.csv", "id,level\n1,9\n2,1\n")

	testbed.Contains(t, b.Run("schema", "--feed", "f", "--reset"), "has no columns", "reset")
	testbed.Contains(t, b.Run("replay", "--feed", "f"), "2 of 2 queued")
	b.Settle()
	testbed.Equal(t, "levels", column(t, b, "level"), "9 1 7")
}

func TestBackfillQueuesOnlyWhatIsLacking(t *testing.T) {
	b := newBed(t, testbed.Options{EventsKeys: "ignore: ['**/*.tmp']", Config: "feeds: [{name: f, match: '**/*.csv'}]"})
	w := b.Worker()
	want := uploadSmall(b, "in/", 9)
	b.Settle()
	w.Signal(syscall.SIGTERM)
	w.ExitCode(t)
	for _, key := range []string{"in/lost.csv", "in/a.tmp", "in/notes.txt", "other/a.csv"} {
		b.S3.Put(key, testbed.Table(0, 5, 0))
	}
	want["in/lost.csv"] = 5
	testbed.Contains(t, b.Run("backfill", "s3://landing/in/", "--dry-run"), "1 would be queued")
	testbed.Equal(t, "first", b.Run("backfill", "s3://landing/in/", "--json"), `{"listed":12,"queued":1,"known":9,"pending":0,"ignored":1,"unrouted":1,"refused":0,"older":0}`+"\n")
	testbed.Contains(t, b.Run("backfill", "s3://landing/in/", "--json"), `"queued":0,"known":9,"pending":1`)
	b.Announce("in/00.csv")
	testbed.Contains(t, b.Run("status", "--json"), `"backlog":2,`, `"backlog":3}`)
	b.Worker()
	testbed.Equal(t, "objects loaded", len(b.ExpectOnce(want)), 10)
	testbed.Contains(t, b.Run("backfill", "s3://landing/in/", "--json"), `"queued":0,"known":10`)

	_, refusal, _ := b.Try("backfill", "s3://private/")
	testbed.Contains(t, refusal, "s3.buckets")
}

func TestPollingNeedsNoEvents(t *testing.T) {
	b := newBed(t, testbed.Options{})
	poller := testbed.Start(t, testbed.Environment("poller"), b.Binary, "backfill", "--config", b.File, "s3://landing", "--every", "100ms")
	poller.AwaitOutput(t, "0 listed")
	b.Worker()
	for rows := 1; rows <= 2; rows++ {
		b.S3.Put("a.csv", testbed.Table(0, rows, 0))
		awaitMessages(t, b, uint64(rows))
	}
	b.Settle()
	testbed.Equal(t, "loads", story(b, "a.csv"), "1 ok 1; 2 ok 1 continues 1")
	poller.Signal(syscall.SIGTERM)
	testbed.Equal(t, "exit code", poller.ExitCode(t), 0)
}

func TestLiveEventDoesNotWaitBehindABackfill(t *testing.T) {
	b := newBed(t, testbed.Options{S3Keys: "stall_timeout: 1h"})
	// Files of this size would take all the memory before they took all the slots.
	const rows = 20_000
	want := map[string]int{}
	hold := make(chan struct{})
	content := testbed.Table(0, rows, 0)
	for i := range 20 {
		key := fmt.Sprint("old/", i, ".csv")
		b.S3.Put(key, content)
		want[key] = rows
	}
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if strings.HasPrefix(r.Key, "old/") {
			return testbed.Fault{Hold: hold}
		}
		return testbed.Fault{}
	})
	w := b.Worker()
	b.Run("backfill", "s3://landing/old/")
	testbed.Eventually(t, "the backfill runs", func() bool { return w.Metric(`arrowfeed_loads_in_flight{feed="default"}`) >= 8 })
	time.Sleep(time.Second)
	testbed.Equal(t, "slots of 16 that the backfill holds", b.Consumer("FILES_BACKFILL").NumAckPending, 12)
	b.Upload("live.csv", content)
	awaitMessages(t, b, 1)
	testbed.Equal(t, "the live load", story(b, "live.csv"), "1 ok 20000")
	close(hold)
	b.ExpectOnce(want)
}

func TestCursorReturnsEachChangeOnce(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	b.Worker()
	manifest := filepath.Join(t.TempDir(), "loads.ndjson")
	expect := func(rows, loads string) {
		t.Helper()
		testbed.Equal(t, "rows", column(t, b, "v", "--cursor", "warehouse", "--exec", "cat", "--loads", manifest), rows)
		listed := decode[struct {
			Generation int
			Replaces   []struct{ Generation int }
		}](t, string(must(os.ReadFile(manifest))))
		testbed.Equal(t, "loads", fmt.Sprint(listed), loads)
	}
	b.Load("a.csv", "k,v\na,1\n")
	expect("1", "[{1 []}]")
	expect("", "[]")

	b.Load("a.csv", "k,v\na,1\nb,2\n")
	_, _, err := b.Try("read", "--cursor", "warehouse", "--exec", "cat >/dev/full")
	testbed.Equal(t, "a read to a full disk failed", err != nil, true)
	expect("2", "[{2 []}]")

	b.Load("a.csv", "k,v\na,7\n")
	b.Load("a.csv", "k,v\na,8\n")
	b.Load("a.csv", "k,v\na,8\nb,9\n")
	b.Load("a.csv", string(noise()))
	expect("8 9", "[{4 [{1} {2}]} {5 []}]")
	b.Load("a.csv", "k,v\n")
	expect("", "[{7 [{4} {5}]}]")
}

func TestFollowShowsLoadsAsTheyFinish(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	b.Load("1.csv", "k,v\nfirst,1\n")
	follower := testbed.Start(t, nil, b.Binary, "read", "--config", b.File, "--follow", "--format", "ndjson")
	follower.AwaitOutput(t, "first")
	b.Load("1.csv", "k,v\nsecond,1\n")
	follower.AwaitOutput(t, "generation 2 replaces generation 1")
	follower.Signal(os.Interrupt)
	testbed.Equal(t, "exit code", follower.ExitCode(t), 0)
	testbed.Equal(t, "rows", fmt.Sprint(strings.Count(follower.Output(), "first"), strings.Count(follower.Output(), "second")), "1 1")
}

func TestReplacedAndFailedLoadsArePurged(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "output: {keep_replaced: 3s}"})
	w := b.Worker()
	b.Load("grown.csv", "k,v\na,1\n")
	b.Load("grown.csv", "k,v\na,1\nb,2\n")
	began := time.Now()
	b.Load("bad.csv", string(noise()))
	b.Load("replaced.csv", "k,v\na,3\n")
	b.Load("replaced.csv", "k,v\na,4\n")
	w.AwaitOutput(t, "purged a load")
	if took := time.Since(began); took < 3*time.Second {
		t.Errorf("a load was purged after %s", took)
	}
	testbed.Eventually(t, "both are purged", func() bool { return strings.Count(w.Output(), "purged a load") == 2 })
	testbed.Equal(t, "messages", b.Stream("BATCHES").State.Msgs, 3)
	testbed.Equal(t, "rows", column(t, b, "v"), "1 2 4")
	testbed.Contains(t, b.Run("status", "s3://landing/replaced.csv"), "replaced by", "purged")
}

func TestCheckNamesEachFaultAndChangesNothing(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "parsers: {p: {}, spare: {}}\nfeeds: [{name: a, parser: p}, {name: b, parser: p}]"})
	b.S3.Put("a.csv", []byte("k\n"))
	testbed.Contains(t, b.Run("check"), "used by a, b", "used by no feed")
	testbed.Equal(t, "requests of an offline check", b.S3.Requests("", ""), nil)
	testbed.Contains(t, b.Run("check", "--connect"), "a worker will create the stream BATCHES", `read "a.csv"`)
	testbed.Equal(t, "streams", must(b.JS.AccountInfo(t.Context())).Streams, 0)

	b.Output(func(c *jetstream.StreamConfig) { c.Discard = jetstream.DiscardOld })
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Key == "" {
			return testbed.Fault{}
		}
		return testbed.Fault{Status: http.StatusForbidden}
	})
	findings, _, err := b.Try("check", "--connect")
	testbed.Equal(t, "failed", err != nil, true)
	testbed.Contains(t, findings, "use DiscardNew", "s3:GetObject")
	testbed.Equal(t, "messages", b.Stream("BATCHES").State.Msgs, 0)
}

func TestReadRefusesOneFileForRowsAndLoads(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	b.Load("a.csv", "k,w\n1,elm\n")
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	old := file(t, []byte("kept"))
	testbed.Must(t, os.Link(old, in("hard")))
	testbed.Must(t, os.Symlink(in("unborn"), in("soft")))
	for _, paths := range [][2]string{
		{in("new"), in("new")},
		{in("other"), dir + "/./other"},
		{old, in("hard")},
		{in("soft"), in("unborn")},
		{"-", "/dev/stdout"},
	} {
		_, said, _ := b.Try("read", "--cursor", "c", "--at-most-once", "--output", paths[0], "--loads", paths[1])
		testbed.Contains(t, said, "would mix its lines with the rows")
	}
	content, err := os.ReadFile(old)
	testbed.Must(t, err)
	testbed.Equal(t, "the file that was there", string(content), "kept")
	b.Run("read", "--output", os.DevNull, "--loads", os.DevNull)
	testbed.Contains(t, b.Run("read", "--cursor", "c", "--at-most-once"), "elm")
}
