package test

import (
	"testing"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/testbed"
)

func TestColumnsFromTheKey(t *testing.T) {
	const key = "day=2026-03-02/north_01.csv"
	b := newBed(t, testbed.Options{Config: `feeds: [{name: f, add_columns: [{name: partner, value: acme}, {name: site, key: '/([a-z]+)_'}]}]`})
	b.Worker()
	b.Load(key, "k\n1\n")
	b.Load(key, errorPage)
	testbed.Equal(t, "loads", ends(b, key), "ok failed")
	const row = `{"k":1,"day":"2026-03-02","partner":"acme","site":"north","_rescued":null}` + "\n"
	testbed.Equal(t, "rows", b.Run("read", "--format", "ndjson"), row)

	b.S3.Put(key, []byte("k\n1\n"))
	testbed.Equal(t, "parsed", b.Run("parse", "s3://landing/"+key, "--feed", "f", "--set", "missing=x", "--format", "ndjson"), row)
}

func TestAGrownFileThatGainsColumnsIsLoadedWhole(t *testing.T) {
	const key = "day=2026-03-02/a.csv"
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f, partitions: false}]"})
	w := b.Worker()
	b.Load(key, "k\n1\n")
	w.Kill()
	b.Configure("feeds: [{name: f}]")
	b.Worker()
	b.Load(key, "k\n1\n2\n")
	b.Load(key, "k\n1\n2\n3\n")
	testbed.Equal(t, "loads", story(b, key), "1 ok 1; 2 ok 2 replaces 1; 3 ok 1 continues 2")
	testbed.Equal(t, "days", column(t, b, "day"), `"2026-03-02" "2026-03-02" "2026-03-02"`)
}

func TestJunkIsJudgedByOwnColumnsWhenOnlyRowsAreKnown(t *testing.T) {
	const named, headerless = "day=2026-03-02/named.csv", "day=2026-03-02/headerless.csv"
	b := newBed(t, testbed.Options{})
	b.Worker()
	b.Load(named, "k,v\na,1\n")
	b.Load(headerless, "S1,1.5\nS2,1.6\n")
	forgetOutlines(t, b)
	b.Load(named, `{"error":"closed","day":"Sunday"}`)
	b.Load(headerless, "S1,1.7\nS2,1.8\n")
	testbed.Equal(t, "an error that names the folder's column", ends(b, named), "ok failed")
	testbed.Equal(t, "a correction as wide as the file", ends(b, headerless), "ok ok")
}

// forgetOutlines leaves the records as they are when a worker dies just after a load's end message.
func forgetOutlines(t *testing.T, b *testbed.Bed) {
	records := ledger.New(jet.Client{JS: b.JS, Waiter: retry.Brief()}, "BATCHES")
	for loads, err := range records.Walk(t.Context(), "") {
		testbed.Must(t, err)
		last := loads.Last()
		last.Outline = nil
		_, err := records.Update(t.Context(), last)
		testbed.Must(t, err)
	}
}

func TestTemporaryFilesAreCountedAndExplained(t *testing.T) {
	const key = "out/_temporary/0/part-0.csv"
	b := newBed(t, testbed.Options{})
	w := b.Worker()
	b.Load(key, "k\n1\n")
	b.Load("out/part-0.csv", "k\n1\n")
	testbed.Equal(t, "rows", column(t, b, "k"), "1")
	testbed.Equal(t, "ignored", events(w, "ignored"), 1)
	testbed.Contains(t, b.Run("backfill", "s3://landing/", "--json"), `"queued":0`, `"ignored":1`)
	testbed.Contains(t, b.Run("status", testbed.Source(key)), "is ignored", "events.temporary")
	for _, name := range []string{key, testbed.Source(key)} {
		testbed.Contains(t, b.Run("replay", name), "is ignored", "events.temporary")
	}
}
