package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/testbed"
)

const (
	ledgerStream = "KV_BATCHES_LEDGER"
	logsAudits   = "log: {level: debug}\n"
	audited      = "looked for lost rows"
)

func deleteMessage(b *testbed.Bed, sequence uint64) {
	testbed.Must(b.T, must(b.JS.Stream(b.T.Context(), "BATCHES")).DeleteMsg(b.T.Context(), sequence))
}

// remake puts an empty stream in the place of one.
func remake(b *testbed.Bed, name string) {
	config := b.Stream(name).Config
	testbed.Must(b.T, b.JS.DeleteStream(b.T.Context(), name))
	must(b.JS.CreateStream(b.T.Context(), config))
}

// awaitNumbers waits until `worker read` gives these values of the column n, in any order.
func awaitNumbers(b *testbed.Bed, want string) {
	b.T.Helper()
	testbed.Eventually(b.T, "the rows are "+want, func() bool {
		rows, _, err := b.Try("read", "--format", "ndjson")
		var numbers []string
		for row := range strings.Lines(rows) {
			number, _, _ := strings.Cut(strings.TrimPrefix(row, `{"n":`), ",")
			numbers = append(numbers, strings.TrimSuffix(number, "}\n"))
		}
		slices.Sort(numbers)
		return err == nil && strings.Join(numbers, " ") == want
	})
}

func auditedWorker(b *testbed.Bed) *testbed.Worker {
	w := b.Worker()
	w.AwaitOutput(b.T, audited)
	return w
}

func TestVerifyNamesAndRepairsEachLoss(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: logsAudits + "feeds: [{name: kept, match: kept*, on_overwrite: keep}, {name: f}]"})
	auditedWorker(b)
	load := func(key string, rows int) (first, last uint64) {
		first = b.Stream("BATCHES").State.LastSeq + 1
		b.Load(key, string(testbed.Table(0, rows, 0)))
		return first, b.Stream("BATCHES").State.LastSeq
	}
	first, _ := load("first.csv", 10_000)
	beforeMiddle, _ := load("middle.csv", 10_000)
	_, last := load("last.csv", 10_000)
	only, _ := load("kept.csv", 1)
	gone, _ := load("gone.csv", 1)
	load("whole.csv", 10_000)
	replaced, _ := load("corrected.csv", 2)
	load("corrected.csv", 1)
	testbed.Contains(t, b.Run("verify"), "7 current loads: 7 whole")
	for _, sequence := range []uint64{first, beforeMiddle + 1, last, only, gone, replaced} {
		deleteMessage(b, sequence)
	}
	b.S3.Delete("gone.csv")

	lost := func(args ...string) string {
		stdout, _, err := b.Try("verify", append(args, "--json")...)
		testbed.Equal(t, "failed", err != nil, true)
		var keys []string
		for _, loss := range decode[struct{ Source string }](t, stdout) {
			keys = append(keys, strings.TrimPrefix(loss.Source, testbed.Source("")))
		}
		return strings.Join(slices.Sorted(slices.Values(keys)), " ")
	}
	testbed.Equal(t, "lost", lost(), "first.csv gone.csv kept.csv last.csv middle.csv")
	testbed.Equal(t, "lost in one feed", lost("--feed", "kept"), "kept.csv")
	testbed.Contains(t, b.Run("verify", "--repair"), "queued: s3://landing/middle.csv")
	b.Settle()
	testbed.Equal(t, "lost after the repair", lost(), "gone.csv")
	testbed.Contains(t, b.Run("status", "--failed"), "gone.csv")
}

func TestExpiredRowsAreNoLoss(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Output(func(c *jetstream.StreamConfig) { c.MaxAge = time.Second })
	b.Worker()
	b.Load("a.csv", "n\n1\n")
	testbed.Eventually(t, "the rows expire", func() bool { return b.Stream("BATCHES").State.Msgs == 0 })
	testbed.Contains(t, b.Run("verify"), "1 expired")
}

// powerCut has a.csv loaded and on disk, and later loads that some streams are about to lose.
type powerCut struct {
	*testbed.Bed
	server  *testbed.Server
	worker  *testbed.Worker
	putBack []func()
}

func beforePowerCut(t *testing.T, streams ...string) *powerCut {
	t.Parallel()
	servers, url := testbed.Servers(t, 1)
	c := &powerCut{Bed: testbed.New(t, testbed.Options{NATS: url, Config: logsAudits, S3Keys: "stall_timeout: 1h"}), server: servers[0]}
	first := c.Worker()
	c.Load("a.csv", "n\n1\n")
	first.Kill()
	c.server.Stop(t)
	for _, stream := range streams {
		c.putBack = append(c.putBack, c.server.Snapshot(t, stream))
	}
	c.server.Start(t)
	c.worker = auditedWorker(c.Bed)
	c.Load("a.csv", "n\n1\n2\n")
	c.Load("b.csv", "n\n3\n")
	return c
}

func (c *powerCut) strike() {
	c.server.Stop(c.T)
	for _, putBack := range c.putBack {
		putBack()
	}
	c.server.Start(c.T)
}

func TestPowerCutCostsNoRows(t *testing.T) {
	t.Parallel()
	for _, stream := range []string{"BATCHES", ledgerStream} {
		t.Run(stream+" goes back under a worker", func(t *testing.T) {
			c := beforePowerCut(t, stream)
			c.strike()
			awaitNumbers(c.Bed, "1 2 3")
		})
		t.Run(stream+" goes back before a worker starts", func(t *testing.T) {
			c := beforePowerCut(t, stream)
			c.worker.Kill()
			c.strike()
			c.Worker()
			awaitNumbers(c.Bed, "1 2 3")
		})
	}
	t.Run("other messages take the lost sequence numbers", func(t *testing.T) {
		c := beforePowerCut(t, "BATCHES")
		c.worker.Kill()
		c.strike()
		c.Stream("BATCHES")
		for range 5 {
			must(c.JS.Publish(t.Context(), "batches.default.other", nil))
		}
		c.Worker()
		awaitNumbers(c.Bed, "1 2 3")
	})
	t.Run("a load is running", func(t *testing.T) {
		c := beforePowerCut(t, "BATCHES")
		release := holdMidway(c.Bed)
		c.Upload("big.csv", big())
		awaitMessages(t, c.Bed, 6)
		c.strike()
		release()
		testbed.Eventually(t, "every row is back", func() bool {
			rows, _, err := c.Try("read", "--format", "ndjson")
			return err == nil && strings.Count(rows, "\n") == bigRows+3
		})
	})
	t.Run("an object is gone", func(t *testing.T) {
		c := beforePowerCut(t, "BATCHES")
		c.S3.Delete("b.csv")
		c.strike()
		c.worker.AwaitOutput(t, "dead letter")
		c.Settle()
		testbed.Equal(t, "repairs by the next worker", auditedWorker(c.Bed).Metric("arrowfeed_repairs_total"), 0)
		testbed.Equal(t, "dead letters", len(c.Letters()), 1)
	})
}

func TestAuditStartsAtTheLastMessageThatOutlivedItsCheckpoint(t *testing.T) {
	b := newBed(t, testbed.Options{Config: logsAudits})
	w := b.Worker()
	for n := range 4 {
		b.Load(fmt.Sprint(n, ".csv"), fmt.Sprintf("n\n%d\n", n))
	}
	records := must(b.JS.KeyValue(t.Context(), ledger.Bucket("BATCHES")))
	first := must(records.Get(t.Context(), "checkpoint")).Revision()
	for range 1000 {
		must(records.Put(t.Context(), "cursors.busy", nil))
	}
	testbed.Eventually(t, "the checkpoint moves", func() bool { return must(records.Get(t.Context(), "checkpoint")).Revision() > first })
	w.Kill()

	deleteMessage(b, 2)
	w = auditedWorker(b)
	testbed.Equal(t, "repairs behind the checkpoint", w.Metric("arrowfeed_repairs_total"), 0)
	w.Kill()
	deleteMessage(b, 4)
	testbed.Equal(t, "repairs once its own message is lost", auditedWorker(b).Metric("arrowfeed_repairs_total"), 1)
}

func TestLoadWhoseEndTheLedgerLostIsCompleted(t *testing.T) {
	b := newBed(t, testbed.Options{})
	w := b.Worker()
	b.Load("a.csv", "n\n1\n")
	w.Kill()
	records := must(b.JS.KeyValue(t.Context(), ledger.Bucket("BATCHES")))
	key := "loads.default." + ledger.Digest(testbed.Bucket, "a.csv") + ".last"
	claim, _, _ := strings.Cut(string(must(records.Get(t.Context(), key)).Value()), `"state":"ok"`)
	must(records.PutString(t.Context(), key, claim+`"state":"running"}}`))
	b.Worker()
	awaitNumbers(b, "1")
	testbed.Equal(t, "messages", b.Stream("BATCHES").State.Msgs, 1)
}

func TestLostLedgerIsRefused(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*testbed.Bed){
		"missing": func(b *testbed.Bed) { testbed.Must(b.T, b.JS.DeleteStream(b.T.Context(), ledgerStream)) },
		"new":     func(b *testbed.Bed) { remake(b, ledgerStream) },
		"purged": func(b *testbed.Bed) {
			testbed.Must(b.T, must(b.JS.Stream(b.T.Context(), ledgerStream)).Purge(b.T.Context()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, testbed.Options{})
			w := b.Worker()
			b.Load("a.csv", "n\n1\n")
			w.Kill()
			lose(b)
			for _, command := range [][]string{{"run"}, {"backfill", "s3://landing/"}, {"verify"}, {"run"}} {
				_, said, err := b.Try(command[0], command[1:]...)
				testbed.Equal(t, "the exit", fmt.Sprint(err), "exit status 1")
				testbed.Contains(t, said, "restore the stream "+ledgerStream, "delete both")
			}
		})
	}
}

func TestLedgerReplacedUnderAWorkerDoublesNoRow(t *testing.T) {
	b := newBed(t, testbed.Options{Config: logsAudits})
	w := auditedWorker(b)
	b.Load("a.csv", "n\n1\n")
	remake(b, ledgerStream)
	b.Announce("a.csv")
	testbed.Equal(t, "exit code", w.ExitCode(t), 1)
	testbed.Contains(t, w.Output(), "delete both")
	testbed.Equal(t, "messages", b.Stream("BATCHES").State.Msgs, 1)
	testbed.Equal(t, "exit code beside the claim that it left", b.Launch().ExitCode(t), 1)
}

func TestLedgerKeepsItsIdentity(t *testing.T) {
	b := newBed(t, testbed.Options{})
	identity := func() string {
		b.Worker()
		return string(must(must(b.JS.KeyValue(t.Context(), ledger.Bucket("BATCHES"))).Get(t.Context(), "identity")).Value())
	}
	first := identity()
	testbed.Equal(t, "the identity", identity(), first)
	remake(b, ledgerStream)
	testbed.Equal(t, "another ledger has the same", identity() == first, false)
}

func TestQueuesAndConsumersComeBack(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	b.Load("a.csv", "n\n1\n")
	testbed.Must(t, b.JS.DeleteConsumer(t.Context(), "FILES", "arrowfeed"))
	b.Load("b.csv", "n\n2\n")
	for _, stream := range []string{"FILES", "FILES_BACKFILL", "DEAD"} {
		testbed.Must(t, b.JS.DeleteStream(t.Context(), stream))
	}
	b.Load("c.csv", "n\n3\n")
	b.Load("bad.csv", string(noise()))
	testbed.Equal(t, "dead letters", len(b.Letters()), 1)
	b.Run("replay", "a.csv")
	b.Settle()
	awaitNumbers(b, "1 2 3")
}

func TestLostOutputIsReportedAndNotRefilledUnasked(t *testing.T) {
	b := newBed(t, testbed.Options{Config: logsAudits})
	running := b.Worker()
	b.Load("a.csv", "n\n1\n")
	testbed.Must(t, b.JS.DeleteStream(t.Context(), "BATCHES"))
	workers := []*testbed.Worker{running, b.Launch()}
	for _, w := range workers {
		awaitProbes(t, w, "verify --repair")
		w.AwaitOutput(t, "the output stream is missing")
	}
	b.Run("verify", "--repair")
	awaitNumbers(b, "1")
	for _, w := range workers {
		awaitProbes(t, w, "ok")
		w.Kill()
	}

	remake(b, "BATCHES")
	w := auditedWorker(b)
	testbed.Contains(t, w.Output(), "verify --repair")
	testbed.Equal(t, "repairs", w.Metric("arrowfeed_repairs_total"), 0)
}

func TestMemoryStorageIsNotCalledSafe(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Output(func(c *jetstream.StreamConfig) { c.Storage = jetstream.MemoryStorage })
	const warning = "BATCHES is kept in memory"
	testbed.Contains(t, b.Worker().Output(), warning)
	findings := b.Run("check", "--connect")
	testbed.Contains(t, findings, warning)
	testbed.Equal(t, "called safe", strings.Contains(findings, "safe"), false)
}
