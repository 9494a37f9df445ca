package test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/testbed"
)

const (
	sales     = "shop,units\nLeeds,4\nYork,6\n"
	moreSales = sales + "Hull,9\n"
	staff     = "name,since\nAda,2019\nBo,2021\n"

	oneFeed  = "feeds: [{name: sales}]"
	twoFeeds = "parsers: {sales: {part: sales.csv}, staff: {part: staff.csv}}\nfeeds: [{name: sales, parser: sales}, {name: staff, parser: staff}]"
)

// shop is an archive of sales.csv and then staff.csv, without the second if it is not given.
func shop(t *testing.T, tables ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	names := []string{"sales.csv", "staff.csv"}
	for i, table := range tables {
		member, err := archive.Create(names[i])
		testbed.Must(t, err)
		_, err = member.Write([]byte(table))
		testbed.Must(t, err)
	}
	testbed.Must(t, archive.Close())
	return packed.String()
}

// openLetters lists the feeds of the dead letters that have not been put right.
func openLetters(t *testing.T, b *testbed.Bed) string {
	var feeds []string
	for _, letter := range decode[[]deadletter.Letter](t, b.Run("status", "--failed", "--json"))[0] {
		feeds = append(feeds, letter.Feed)
	}
	return strings.Join(feeds, " ")
}

func limitStream(t *testing.T, b *testbed.Bed, name string, bytes int64) {
	config := b.Stream(name).Config
	config.Discard = jetstream.DiscardNew
	config.MaxBytes = bytes
	_, err := b.JS.UpdateStream(t.Context(), config)
	testbed.Must(t, err)
}

func TestAnUnclaimedTableIsOneOpenLetterUntilAFeedTakesIt(t *testing.T) {
	b := newBed(t, testbed.Options{Config: oneFeed})
	w := b.Worker()
	b.Load("a.zip", shop(t, sales, staff))
	b.Announce("a.zip")
	b.Settle()
	testbed.Contains(t, b.Letters()[0].Reason, `"staff.csv"`, "`part`")
	b.Load("a.zip", errorPage)
	b.Load("a.zip", shop(t, moreSales, staff))
	testbed.Equal(t, "loads", ends(b, "a.zip"), "ok failed ok")
	testbed.Equal(t, "letters, with that of the error page", len(b.Letters()), 2)
	testbed.Contains(t, b.Run("status", "--failed"), "staff.csv")

	w.Kill()
	b.Configure(twoFeeds)
	b.Worker()
	b.Run("replay", "--failed")
	b.Settle()
	testbed.Equal(t, "open", openLetters(t, b), "")
	testbed.Equal(t, "sales", column(t, b, "units", "--feed", "sales"), "4 6 9")
	testbed.Equal(t, "staff", column(t, b, "since", "--feed", "staff"), "2019 2021")
}

func TestAnUnclaimedTableCanGoOrBeDismissed(t *testing.T) {
	b := newBed(t, testbed.Options{Config: oneFeed})
	b.Worker()
	b.Load("a.zip", shop(t, sales, staff))
	b.Load("a.zip", shop(t, sales))
	testbed.Equal(t, "once it is gone", openLetters(t, b), "")
	b.Load("a.zip", shop(t, sales, staff))
	testbed.Equal(t, "once it is back", openLetters(t, b), "sales")
	b.Run("replay", "--failed", "--dismiss")
	b.Load("a.zip", shop(t, moreSales, staff))
	testbed.Equal(t, "once dismissed, though the file has grown", openLetters(t, b), "")
}

func TestAnUnclaimedTableIsReportedAfterACrash(t *testing.T) {
	b := newBed(t, testbed.Options{Config: oneFeed})
	w := b.Worker()
	limitStream(t, b, "DEAD", 1)
	b.Upload("a.zip", []byte(shop(t, sales, staff)))
	awaitMessages(t, b, 1)
	w.Kill()
	limitStream(t, b, "DEAD", -1)
	testbed.Equal(t, "letters at the crash", len(b.Letters()), 0)
	b.Worker()
	b.Settle()
	testbed.Equal(t, "loads", story(b, "a.zip"), "1 ok 2")
	testbed.Equal(t, "letters", len(b.Letters()), 1)
	testbed.Contains(t, b.Run("status", "--failed"), "staff.csv")
}

func TestFeedsThatShareAKeyKeepTheirOwnLoads(t *testing.T) {
	b := newBed(t, testbed.Options{Config: twoFeeds})
	b.Worker()
	generations := func(feed string) string { return column(t, b, "_generation", "--with-source", "--feed", feed) }
	b.Load("a.zip", shop(t, sales, "\x00\x01\x02\x03"))
	testbed.Equal(t, "open", openLetters(t, b), "staff")
	b.Run("replay", "--failed")
	b.Settle()
	testbed.Equal(t, "sales, which did not fail", generations("sales"), "1 1")
	b.Run("replay", "--feed", "sales")
	b.Settle()
	testbed.Equal(t, "open after a load of the other feed", openLetters(t, b), "staff")

	b.Load("a.zip", shop(t, moreSales, staff))
	testbed.Equal(t, "open after the correction", openLetters(t, b), "")
	testbed.Equal(t, "sales, which grew", generations("sales"), "2 2 3")
	testbed.Equal(t, "staff", generations("staff"), "3 3")
	b.Run("replay", "--force", "a.zip")
	b.Settle()
	testbed.Equal(t, "both, replayed", generations("sales")+", "+generations("staff"), "4 4 4, 4 4")
}

func TestEachFeedOfAMissingKeyHasItsLetter(t *testing.T) {
	b := newBed(t, testbed.Options{Config: twoFeeds, EventsKeys: "retry_for: 0s"})
	b.Worker()
	b.Announce("absent.zip")
	b.Settle()
	testbed.Equal(t, "open", openLetters(t, b), "sales staff")
}

func TestBackfillBringsAKeyToAFeedThatJoins(t *testing.T) {
	b := newBed(t, testbed.Options{Config: oneFeed})
	w := b.Worker()
	b.Load("a.zip", shop(t, sales, staff))
	w.Kill()
	b.Configure(twoFeeds)
	b.Worker()
	testbed.Contains(t, b.Run("backfill", "s3://landing/", "--json"), `"queued":1`)
	b.Settle()
	testbed.Contains(t, b.Run("backfill", "s3://landing/", "--json"), `"known":1`)
	testbed.Equal(t, "loads of sales and staff", story(b, "a.zip"), "1 ok 2; 1 ok 2")
}

func TestASharedKeyGivesEachRowOnceThroughAKill(t *testing.T) {
	t.Parallel()
	content := []byte(shop(t, string(big()), string(testbed.Table(0, bigRows, 1))))
	// Each table takes about 4 MiB of the stream.
	for struck, room := range []int64{1 << 20, 5 << 20} {
		t.Run(fmt.Sprint("in feed ", struck+1), func(t *testing.T) {
			b := newBed(t, testbed.Options{Config: twoFeeds, MaxPayload: smallPayload})
			w := b.Worker()
			limitStream(t, b, "BATCHES", room)
			b.Upload("a.zip", content)
			testbed.Eventually(t, "the output stream is full", func() bool { return int64(b.Stream("BATCHES").State.Bytes) > room-2*smallPayload })
			w.Kill()
			limitStream(t, b, "BATCHES", -1)
			b.Worker()
			b.Worker()
			b.Settle()
			testbed.Equal(t, "loads", story(b, "a.zip"), "1 ok 100000; 1 ok 100000")
			for salt, load := range b.Loads()[testbed.Source("a.zip")] {
				testbed.Equal(t, "the table of "+load.Subject, load.Salt, salt)
				testbed.Equal(t, "resumed", len(load.Attempts) > 1, salt == struck)
			}
		})
	}
}

func TestDevShowsUnclaimedTablesAndIgnoredFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, content := range map[string]string{"a.zip": shop(t, sales, staff), "b.csv.filepart": sales} {
		testbed.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	once := dev(t, dir, "--once")
	testbed.Equal(t, "exit code", once.ExitCode(t), 1)
	testbed.Contains(t, once.Output(), "1 file with 2 rows came back", "a.zip: dead letter", "1 file had tables that no feed takes", "1 file ignored")
}
