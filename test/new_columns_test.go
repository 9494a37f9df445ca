package test

import (
	"fmt"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

func onNewColumn(value string) string { return "feeds: [{name: f, on_new_column: " + value + "}]" }

// lateLines is how many lines of lateKey come before the last, which is past the sample.
const lateLines = 30_000

func lateKey(last string) string {
	return strings.Repeat(`{"k":1,"at":{"x":1},"note":"`+strings.Repeat("n", 40)+`"}`+"\n", lateLines) + last + "\n"
}

func TestFileWithNoRowsLeavesTheSchemaAlone(t *testing.T) {
	b := newBed(t, testbed.Options{Config: onNewColumn("fail")})
	b.Worker()
	b.Load("0.csv", "No data for this period\n")
	testbed.Contains(t, b.Run("schema", "--feed", "f"), "has no columns")
	b.Load("1.csv", "k,v\na,1\n")
	written := b.Stream("KV_BATCHES_LEDGER").State.LastSeq
	b.Load("2.csv", "k;v;w\n")
	b.Load("3.json", `{"data":[]}`)
	testbed.Equal(t, "ledger writes for two claims and two endings", b.Stream("KV_BATCHES_LEDGER").State.LastSeq-written, 4)
	testbed.Equal(t, "dead letters", len(b.Letters()), 0)
	testbed.Equal(t, "rows", b.Run("read", "--format", "ndjson"), `{"k":"a","v":1,"_rescued":null}`+"\n")
}

func TestNewColumnsFail(t *testing.T) {
	b := newBed(t, testbed.Options{Config: onNewColumn("fail")})
	w := b.Worker()
	b.Load("1.json", lateKey(`{"k":1,"first":true}`))
	before := b.Run("schema", "--feed", "f")
	testbed.Contains(t, before, "first")
	for i, refused := range []struct{ content, names string }{
		{"k,ph,temp\n2.5,7.1,4\n", `"ph", "temp"`},
		{`{"k":3,"at":{"x":1,"y":2}}`, `"at.y"`},
		{lateKey(`{"k":4,"late":1}`), `"late"`},
	} {
		b.Load(fmt.Sprint("new-", i), refused.content)
		testbed.Contains(t, b.Letters()[i].Reason, refused.names, "on_new_column")
	}
	b.Load("fewer.csv", "K\n5\n")
	testbed.Equal(t, "dead letters", len(b.Letters()), 3)
	testbed.Equal(t, "schema", b.Run("schema", "--feed", "f"), before)

	w.Kill()
	b.Configure(onNewColumn("add"))
	b.Worker()
	b.Run("replay", "--failed")
	b.Settle()
	testbed.Contains(t, b.Run("schema", "--feed", "f"), "added ph", "added at.y", "added late")
}

func TestNewColumnsAreRescued(t *testing.T) {
	b := newBed(t, testbed.Options{Config: onNewColumn("rescue")})
	b.Worker()
	b.Load("1.json", `{"k":1,"at":{"x":1},"note":"n"}`)
	b.Load("2.csv", "k,ph\n2,7.10\n3,\n")
	b.Load("2.csv", "k,ph\n2,7.10\n3,\n4.5,$8.00\n")
	b.Load("3.json", `{"k":5,"at":{"x":1,"y":2.50},"more":{"a":[1]}}`)
	b.Load("4.json", lateKey(`{"k":6,"late":"yes","at":{"z":9}}`))

	columns, rows := arrowOutput(t, b)
	testbed.Equal(t, "columns", columns, "k:float64 at:struct<x: int64> note:utf8 _rescued:utf8")
	testbed.Equal(t, "rows", rows, 6+lateLines)
	testbed.Equal(t, "a file that grew", story(b, "2.csv"), "1 ok 2; 2 ok 1 continues 1")
	var rescued []string
	for _, row := range decode[map[string]any](t, b.Run("read", "--format", "ndjson")) {
		if row["_rescued"] != nil {
			rescued = append(rescued, fmt.Sprint(row["_rescued"]))
		}
	}
	testbed.Equal(t, "rescued rows", len(rescued), 4)
	testbed.Contains(t, strings.Join(rescued, "\n"), "7.10", "$8.00", "at.y", "2.50", "more", "[1]", "late", "at.z")
}

func TestOneOfRacingFirstFilesSetsTheColumns(t *testing.T) {
	const files = 12
	b := newBed(t, testbed.Options{Config: onNewColumn("rescue")})
	b.Worker()
	b.Worker()
	for i := range files {
		b.Upload(fmt.Sprintf("%02d.csv", i), fmt.Appendf(nil, "id,own_%d\n%d,%d\n", i, i, i))
	}
	b.Settle()
	columns, _ := arrowOutput(t, b)
	testbed.Equal(t, "columns of files", strings.Count(columns, "own_"), 1)
	testbed.Equal(t, "rescued values", strings.Count(column(t, b, "_rescued"), "is not a column"), files-1)
}

func TestOtherRuleForNewColumnsStartsALoadAgain(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: onNewColumn("rescue")})
	killed := b.Worker()
	holdMidway(b)
	b.Upload("a.csv", big())
	awaitMessages(t, b, 1)
	killed.Kill()
	b.Configure(onNewColumn("add"))
	b.Worker()
	b.Settle()
	expectRestart(t, b.Loads()[testbed.Source("a.csv")])
}
