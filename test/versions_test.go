package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

// story describes each load of a key: its generation, end and rows, and the generation that it follows.
func story(b *testbed.Bed, key string) string {
	generations := map[string]string{}
	var told []string
	for _, load := range b.Loads()[testbed.Source(key)] {
		generations[load.ID()] = load.Header("Generation")
		line := fmt.Sprintf("%s %s %d", load.Header("Generation"), load.Header("End"), load.Rows)
		for _, relation := range []string{"Replaces", "Continues"} {
			if id := load.Header(relation); id != "" {
				line += " " + strings.ToLower(relation) + " " + generations[id]
			}
		}
		told = append(told, line+strings.Join(load.Faults, ""))
	}
	return strings.Join(told, "; ")
}

func TestOverwrites(t *testing.T) {
	t.Parallel()
	cut := string(gzipped(t, big())[:4000])
	for _, tt := range []struct {
		name        string
		versions    []string
		story, rows string
	}{
		{"more rows continue", []string{"k,v\na,1\n", "k,v\na,1\nb,2\n", "k,v\na,1\nb,2\nc,3\n"}, "1 ok 1; 2 ok 1 continues 1; 3 ok 1 continues 2", "1 2 3"},
		{"the same bytes load nothing", []string{"k,v\na,1\n", "k,v\na,1\n"}, "1 ok 1", "1"},
		{"a changed row replaces the chain", []string{"k,v\na,1\n", "k,v\na,1\nb,2\n", "k,v\na,9\nb,2\nc,3\n"}, "1 ok 1; 2 ok 1 continues 1; 3 ok 3 replaces 2", "9 2 3"},
		{"a completed last line replaces", []string{"k,v\na,1\nb,2", "k,v\na,1\nb,25\nc,3\n"}, "1 ok 2; 2 ok 3 replaces 1", "1 25 3"},
		{"a last line that was whole continues", []string{"k,v\na,1\nb,2", "k,v\na,1\nb,2\nc,3\n"}, "1 ok 2; 2 ok 1 continues 1", "1 2 3"},
		{"fewer rows replace", []string{"k,v\na,1\nb,2\n", "k,v\na,1\n"}, "1 ok 2; 2 ok 1 replaces 1", "1"},
		{"a dropped column replaces", []string{"k,v,w\na,1,x\n", "k,v\na,1\nb,2\n"}, "1 ok 1; 2 ok 2 replaces 1", "1 2"},
		{"old content that returns replaces", []string{"k,v\na,1\n", "k,v\na,2\n", "k,v\na,1\n"}, "1 ok 1; 2 ok 1 replaces 1; 3 ok 1 replaces 2", "1"},
		{"growth may widen a column", []string{"k,v\na,1\n", "k,v\na,1\nb,2.5\n"}, "1 ok 1; 2 ok 1 continues 1", "1 2.5"},
		{"growth may type an empty column", []string{"k,v,w\na,,1\n", "k,v,w\na,,1\nb,2,1\n"}, "1 ok 1; 2 ok 1 continues 1", "null 2"},
		{"a bad version replaces nothing", []string{"k,v\na,1\n", cut}, "1 ok 1; 2 failed 0 replaces 1", "1"},
		{"growth passes over a bad version", []string{"k,v\na,1\n", cut, "k,v\na,1\nb,2\n"}, "1 ok 1; 2 failed 0 replaces 1; 3 ok 1 continues 1", "1 2"},
	} {
		for kind, feeds := range map[string]string{"named": "feeds: [{name: f}]", "default": ""} {
			t.Run(tt.name+"/"+kind, func(t *testing.T) {
				b := newBed(t, testbed.Options{Config: feeds})
				b.Worker()
				for _, version := range tt.versions {
					b.Load("a.csv", version)
				}
				testbed.Equal(t, "loads", story(b, "a.csv"), tt.story)
				testbed.Equal(t, "rows", strings.ReplaceAll(column(t, b, "v"), ".0", ""), tt.rows)
			})
		}
	}
}

func TestLargeFileGrowsThroughACrashAndIsCorrected(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: "feeds: [{name: f}]"})
	killed := b.Worker()
	b.Load("a.csv", string(testbed.Table(0, 20_000, 0)))
	stored := b.Stream("BATCHES").State.Msgs
	b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{After: midway, Hold: make(chan struct{})} })
	b.Upload("a.csv", big())
	awaitMessages(t, b, stored+2)
	killed.Kill()
	b.S3.Misbehave(nil)
	b.Worker()
	b.Settle()
	testbed.Equal(t, "loads", story(b, "a.csv"), "1 ok 20000; 2 ok 80000 continues 1")
	testbed.Equal(t, "the first new row", b.Loads()[testbed.Source("a.csv")][1].First, 20_000)
	if numbers := column(t, b, "_row", "--with-source"); !strings.HasPrefix(numbers, "1 2 ") || !strings.HasSuffix(numbers, " 100000") {
		t.Errorf("rows are numbered %.20s … %s", numbers, numbers[len(numbers)-20:])
	}

	b.Load("a.csv", string(testbed.Table(0, bigRows-1, 0)))
	testbed.Equal(t, "loads", story(b, "a.csv"), "1 ok 20000; 2 ok 80000 continues 1; 3 ok 99999 replaces 2")
}

func TestKeptVersionsAreNewData(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f, on_overwrite: keep}]"})
	b.Worker()
	for _, day := range []string{"k,v\na,1\n", "k,v\na,2\n", "k,v\na,2\n", "k,v\na,1\n"} {
		b.Load("export.csv", day)
	}
	testbed.Equal(t, "loads", story(b, "export.csv"), "1 ok 1; 2 ok 1; 3 ok 1")

	lost := b.S3.Put("export.csv", []byte("k,v\na,3\n"))
	b.S3.Put("export.csv", []byte("k,v\na,4\n"))
	b.Publish(fmt.Sprintf(`{"bucket":"landing","key":"export.csv","etag":%q}`, lost))
	b.Settle()
	testbed.Equal(t, "rows", column(t, b, "v"), "1 2 1 4")
	testbed.Contains(t, b.Run("status", "--failed"), "overwritten before it could be read")
}

func TestExpiredLoadIsReportedAndNotReturnedInPart(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload})
	b.Worker()
	b.Load("grown.csv", string(testbed.Table(0, 10_000, 0)))
	b.Load("grown.csv", string(testbed.Table(0, 10_001, 0)))
	b.Load("whole.csv", "k,v\na,1\n")
	stream, err := b.JS.Stream(t.Context(), "BATCHES")
	testbed.Must(t, err)
	testbed.Must(t, stream.Purge(t.Context(), jetstream.WithPurgeSequence(2)))

	rows, notices, err := b.Try("read", "--format", "ndjson")
	testbed.Equal(t, "failed", err != nil, true)
	testbed.Equal(t, "rows", strings.Count(rows, "\n"), 1)
	testbed.Contains(t, notices, "grown.csv, generation 1: its rows have expired", "generation 2 continues", "--allow-expired")
	testbed.Equal(t, "rows", column(t, b, "v", "--allow-expired"), "1")

	b.Load("grown.csv", string(testbed.Table(0, 10_002, 0)))
	testbed.Equal(t, "rows once the file has come again", strings.Count(b.Run("read", "--format", "ndjson"), "\n"), 10_003)
}
