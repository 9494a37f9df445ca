package test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/testbed"
)

var recordWith = flag.String("record-with", "", "a worker binary that first writes testdata/first-release again; see scripts/record-store")

func TestUpgradeFromTheFirstRelease(t *testing.T) {
	t.Parallel()
	if *recordWith != "" {
		recordReleaseStore(t, *recordWith)
	}
	for name, check := range map[string]func(*testing.T, *testbed.Bed){
		"rows read as the release read them":       storedRowsAreTheSame,
		"repeated events load nothing":             repeatedEventsLoadNothing,
		"a file grows and the cursor goes on":      cursorGoesOn,
		"the unfinished load completes":            unfinishedLoadCompletes,
		"the unfinished load starts again":         unfinishedLoadStartsAgain,
		"the dead letter is listed and replays":    deadLetterReplays,
		"a new file joins the schema history":      newFileJoinsTheHistory,
		"new files use the spellings once proved":  provedSpellingsStillApply,
		"a column of text stays text":              textStaysText,
		"undecided columns are still decided":      undecidedColumnsAreDecided,
		"stored text limits an open column":        storedTextLimitsOpenColumns,
		"expired text limits nothing":              expiredTextLimitsNothing,
		"a load that ended unrecorded is surveyed": unrecordedLoadIsSurveyed,
		"junk replaces none of its loads":          junkReplacesNoStoredLoad,
	} {
		t.Run(name, func(t *testing.T) { check(t, openReleaseStore(t)) })
	}
}

func storedRowsAreTheSame(t *testing.T, b *testbed.Bed) {
	recorded, err := os.ReadFile(releaseRows)
	testbed.Must(t, err)
	want := strings.Split(string(recorded), "\n")
	got := strings.Split(describeFeeds(t, b), "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Errorf("%s:%d:\n got %s\nwant %s", releaseRows, i+1, got[i], want[i])
		}
	}
	testbed.Equal(t, "lines", len(got), len(want))
}

func repeatedEventsLoadNothing(t *testing.T, b *testbed.Bed) {
	b.Worker()
	b.Settle()
	stored := b.Stream("BATCHES").State.LastSeq
	for _, file := range slices.Concat(beforeCursor, afterCursor) {
		b.Announce(file.key)
	}
	b.Settle()
	testbed.Equal(t, "the last message", b.Stream("BATCHES").State.LastSeq, stored)
	testbed.Equal(t, "dead letters", len(b.Letters()), 1)
}

func cursorGoesOn(t *testing.T, b *testbed.Bed) {
	unread := func() string { return column(t, b, "id", "--feed", "orders", "--cursor", "warehouse", "--exec", "cat") }
	testbed.Equal(t, "rows that the release stored after the cursor", unread(), "3 2 4 5")

	b.Worker()
	b.Load(growingKey, grownContent+"9,1\n")
	testbed.Equal(t, "loads", story(b, growingKey), "1 ok 1; 2 ok 1 continues 1; 3 ok 1 continues 2")
	testbed.Equal(t, "rows since", unread(), "9")
}

func unfinishedLoadCompletes(t *testing.T, b *testbed.Bed) {
	loads := finishLoad(t, b)
	if parse.Version == releaseParserVersion {
		testbed.Equal(t, "loads", len(loads), 1)
		testbed.Equal(t, "writers", len(loads[0].Attempts), 2)
	} else {
		expectRestart(t, loads)
	}
}

// Other settings break the load's pin as a raised parse.Version does.
func unfinishedLoadStartsAgain(t *testing.T, b *testbed.Bed) {
	b.Configure(fmt.Sprintf(releaseConfig, "", "missing: [none]"))
	expectRestart(t, finishLoad(t, b))
}

func expectRestart(t *testing.T, loads []*testbed.Load) {
	t.Helper()
	testbed.Equal(t, "loads", len(loads), 2)
	testbed.Contains(t, loads[0].Header("Report"), `"reason":"superseded"`)
}

// finishLoad lets a worker take the unacknowledged event, expects each row once, and returns the object's loads.
func finishLoad(t *testing.T, b *testbed.Bed) []*testbed.Load {
	t.Helper()
	begun := b.Loads()[testbed.Source(unfinishedKey)][0]
	if begun.Rows == 0 || begun.Header("End") != "" {
		t.Fatalf("the stored load is not half done: it has %d rows and the end %q", begun.Rows, begun.Header("End"))
	}
	b.Worker()
	b.Settle()

	numbers := strings.Fields(column(t, b, "n", "--feed", "unfinished"))
	testbed.Equal(t, "rows", len(numbers), unfinishedRows)
	for i, number := range numbers {
		testbed.Equal(t, "a row's number", number, fmt.Sprint(i))
	}
	loads := b.Loads()[testbed.Source(unfinishedKey)]
	testbed.Equal(t, "faults", loads[len(loads)-1].Faults, nil)
	return loads
}

func deadLetterReplays(t *testing.T, b *testbed.Bed) {
	testbed.Contains(t, b.Run("status", "--failed"), deadKey, "not utf-8 text")

	b.Configure(fmt.Sprintf(releaseConfig, "encoding: windows-1252", ""))
	b.Worker()
	b.Run("replay", "--failed")
	b.Settle()
	testbed.Equal(t, "rows", column(t, b, "town", "--feed", "places"), `"Köln" "Oslo"`)
	testbed.Equal(t, "still listed", strings.Contains(b.Run("status", "--failed"), deadKey), false)
}

func newFileJoinsTheHistory(t *testing.T, b *testbed.Bed) {
	b.Worker()
	b.Load("orders/with-price.csv", "id,qty,price\n6,2,9.5\n")
	testbed.Contains(t, b.Run("schema", "--feed", "orders"), growingKey, "orders/wider.csv", "orders/with-note.csv", "orders/with-price.csv")
	testbed.Equal(t, "a widened column", column(t, b, "qty", "--feed", "orders"), "8.0 5.0 6.0 0.5 1.0 2.0")
	testbed.Equal(t, "the new column", column(t, b, "price", "--feed", "orders"), "null null null null null 9.5")
}

func provedSpellingsStillApply(t *testing.T, b *testbed.Bed) {
	b.Worker()
	b.Load("decided/4.csv", "k,day,amount\n5,07/08/2026,\"9,100\"\n")
	testbed.Equal(t, "days", column(t, b, "day", "--feed", "decided"), `"2026-02-01" "2026-04-03" "2026-02-25" "2026-06-05" "2026-08-07"`)
	testbed.Equal(t, "amounts", column(t, b, "amount", "--feed", "decided"), "1200 3450 1200300 7800 9100")
}

func textStaysText(t *testing.T, b *testbed.Bed) {
	b.Worker()
	b.Load("text/2.csv", "version,paid\n3.1.4,$8.00\n")
	testbed.Equal(t, "versions", column(t, b, "version", "--feed", "text"), `"1.10" "2.0.1" "3.1.4"`)
	testbed.Equal(t, "payments", column(t, b, "paid", "--feed", "text"), `"$5.00" "$6.50" "$8.00"`)
}

func undecidedColumnsAreDecided(t *testing.T, b *testbed.Bed) {
	b.Worker()
	b.Load("undecided/2.csv", "k,empty,day,amount\n3,7,25/02/2026,\"1,200,300\"\n")
	testbed.Equal(t, "blanks", column(t, b, "empty", "--feed", "undecided"), "null null 7")
	testbed.Equal(t, "days", column(t, b, "day", "--feed", "undecided"), `"2026-02-01" "2026-04-03" "2026-02-25"`)
	testbed.Equal(t, "amounts", column(t, b, "amount", "--feed", "undecided"), "1200 3450 1200300")
}

// provesEveryType would give a type to each of the open feed's columns.
const provesEveryType = `{"version":1.9,"dashed":4,"day":"25/02/2026","corrected":1.9,"later":9,"at":{"empty":1,"day":"25/02/2026","days":["25/02/2026"]}}`

func storedTextLimitsOpenColumns(t *testing.T, b *testbed.Bed) {
	b.Worker()
	b.Worker()
	for i := range 6 {
		b.Upload(fmt.Sprintf("open/new-%d.json", i), []byte(provesEveryType))
	}
	b.Settle()
	columns, _ := arrowOutput(t, b, "--feed", "open")
	testbed.Contains(t, columns, "version:utf8 dashed:utf8 day:date32 corrected:float64 later:utf8", "empty: int64, day: date32, days: list<item: utf8")
	testbed.Contains(t, column(t, b, "version", "--feed", "open"), `"1.10" "2.0.1" "1.2"`, `"1.9"`)
	testbed.Equal(t, "rescued", strings.ReplaceAll(column(t, b, "_rescued", "--feed", "open"), "null", ""), strings.Repeat(" ", 12))
}

func expiredTextLimitsNothing(t *testing.T, b *testbed.Bed) {
	stream, err := b.JS.Stream(t.Context(), "BATCHES")
	testbed.Must(t, err)
	testbed.Must(t, stream.Purge(t.Context(), jetstream.WithPurgeSubject("batches.open.>")))
	for _, file := range slices.Concat(beforeCursor, afterCursor) {
		b.S3.Delete(file.key) // or the worker would bring the rows back
	}
	b.Worker()
	b.Load("open/new.json", provesEveryType)
	testbed.Equal(t, "versions", column(t, b, "version", "--feed", "open", "--allow-expired"), "1.9")
}

func unrecordedLoadIsSurveyed(t *testing.T, b *testbed.Bed) {
	records, err := b.JS.KeyValue(t.Context(), ledger.Bucket("BATCHES"))
	testbed.Must(t, err)
	key := "loads.open." + ledger.Digest(testbed.Bucket, "open/2.csv") + ".last"
	entry, err := records.Get(t.Context(), key)
	testbed.Must(t, err)
	claim, _, _ := strings.Cut(string(entry.Value()), `"state":"ok"`)
	_, err = records.PutString(t.Context(), key, claim+`"state":"running"}}`)
	testbed.Must(t, err)

	b.Worker()
	b.Load("open/new.json", provesEveryType)
	b.Announce("open/2.csv")
	b.Settle()
	testbed.Contains(t, column(t, b, "later", "--feed", "open"), `"7" "7a" "8"`)
}

func junkReplacesNoStoredLoad(t *testing.T, b *testbed.Bed) {
	b.Worker()
	for _, overwrite := range []struct{ key, content, end string }{
		{growingKey, errorPage, "failed"},
		{"open/2.csv", "version,day\n1,2\n", "failed"}, // the feed has these columns, but that load has nothing in them
		{"points/1.csv", "timestamp,error\n2026-01-01 10:00,busy\n", "failed"},
		{"points/1.csv", "time,pressure\n2026-01-01 10:00,1.5\n", "ok"},
		{"orders/wider.csv", "id,qty\n", "ok"},
	} {
		b.Load(overwrite.key, overwrite.content)
		loads := b.Loads()[testbed.Source(overwrite.key)]
		testbed.Equal(t, overwrite.content, loads[len(loads)-1].Header("End"), overwrite.end)
	}
}
