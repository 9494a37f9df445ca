package test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/nats-io/nats-server/v2/server"

	"arrowfeed/internal/jet/embedded"
	"arrowfeed/internal/testbed"
)

// This file says what the first release was given. After a change to it, run scripts/record-store.
// Nothing here may set an age limit: the store must hold the same whenever it is opened.

const (
	// releaseStore is the NATS server's folder, and releaseRows what the release read from it.
	releaseStore = "testdata/first-release/store.zip"
	releaseRows  = "testdata/first-release/rows.txt"

	releaseParserVersion = 1

	unfinishedKey  = "unfinished/table.csv"
	unfinishedRows = 5000
	deadKey        = "places/latin.csv"
	growingKey     = "orders/grows.csv"
	grownContent   = "id,qty\n1,5\n2,6\n"
)

// releaseConfig is completed with the parser settings of the feeds places and unfinished.
const releaseConfig = `
parsers:
  places: {%s}
  unfinished: {%s}
  points: {readings: {instrument: {name: PZ1}}}
  declared: {columns: [{name: price, type: "decimal(9,2)"}]}
feeds:
  - {name: orders, match: orders/*}
  - {name: decided, match: decided/*}
  - {name: undecided, match: undecided/*}
  - {name: text, match: text/*}
  - {name: open, match: open/*}
  - {name: retyped, match: retyped/*}
  - {name: years, match: years/*}
  - {name: commas, match: commas/*}
  - {name: zoned, match: zoned/*, timezone: Europe/Berlin}
  - {name: nested, match: nested/*}
  - {name: wrapped, match: wrapped/*}
  - {name: rescued, match: rescued/*}
  - {name: kept, match: kept/*, on_overwrite: keep}
  - {name: declared, match: declared/*, parser: declared}
  - {name: points, match: points/*, parser: points, timezone: Europe/Berlin}
  - {name: places, match: places/*, parser: places}
  - {name: unfinished, match: unfinished/*, parser: unfinished}
`

var releaseFeeds = strings.Fields("orders decided undecided text open retyped years commas zoned nested wrapped rescued kept declared points places unfinished")

type upload struct{ key, content string }

// The release loaded beforeCursor, gave the orders to the cursor "warehouse", and loaded afterCursor.
var (
	beforeCursor = []upload{
		{growingKey, "id,qty\n1,5\n"},
		{"orders/corrected.csv", "id,qty\n3,7\n"},

		// The first file is stored as text, which readers bring to the types that the second proves.
		{"decided/1.csv", "k,empty,day,amount,when\n1,,01/02/2026,\"1,200\",2026-01-01\n2,,03/04/2026,\"3,450\",2026-01-02\n"},
		{"decided/2.csv", "k,empty,day,amount,when\n3,7,25/02/2026,\"1,200,300\",2026-01-03 04:05:06\n"},
		{"decided/3.csv", "k,empty,day,amount,when\n4,8,05/06/2026,\"7,800\",2026-01-04\n"},
		{"undecided/1.csv", "k,empty,day,amount\n1,,01/02/2026,\"1,200\"\n2,,03/04/2026,\"3,450\"\n"},

		{"text/1.csv", "version,code,paid,share,answer,mixed\n1.10,0075,$5.00,5%,yes,1\n2.0.1,0100,$6.50,12.5%,no,many\n"},
		// The release left all these columns open to a type, whatever they held.
		{"open/1.csv", "k,version,dashed,day,corrected,later\n1,1.10,1,01/02/2026,1.10,\n2,2.0.1,-,03/04/2026,2.0.1,\n3,1.2,3,05/06/2026,1.2,\n"},
		{"open/2.csv", "k,version,dashed,day,corrected,later\n4,,,,,7\n5,,,,,7a\n6,,,,,8\n"},
		{"open/3.json", `{"k":7,"at":{"empty":null,"day":"01/02/2026","days":["01/02/2026","03/04/2026","03/04/2026 or so"]}}` + "\n"},
		{"open/1.csv", "k,version,dashed,day,corrected,later\n1,1.10,1,01/02/2026,,\n2,2.0.1,-,03/04/2026,,\n3,1.2,3,05/06/2026,,\n"},
		// Here a later file makes numbers of a column that was text.
		{"retyped/1.csv", "version,code,mixed\n1.10,0075,1\n2.0.1,0100,many\n"},
		{"retyped/2.csv", "version,code,mixed\n1.20,12,2\n"},

		{"years/1.csv", "k,day,either\n1,25/12/68,13/05/24\n2,31/01/69,14/05/24\n3,15/06/99,15/05/24\n"},
		{"years/2.csv", "k,day,either\n4,01/02/03,01/02/03\n"},
		{"commas/1.csv", "k;amount;grouped;day\n1;1,5;1.234,50;31.01.2026\n2;-0,25;12.000,00;01.02.2026\n"},
		{"commas/2.csv", "k;amount;grouped;day\n3;1,200;1.200;02.03.2026\n"},
		{"zoned/1.csv", "local,offset,clock\n" +
			"2026-01-15 10:00:00,2026-01-15T10:00:00+05:30,7:05\n" +
			"2026-07-15 10:00:00,2026-07-15T10:00:00Z,23:59:59.25\n" +
			"2026-03-29 02:30:00,2026-03-29T02:30:00-08:00,7:05 PM\n"},
		{"zoned/2.csv", "local,offset,clock\n2026-08-01 00:00:00,2026-08-01T00:00:00.123456789Z,0:00\n"},

		{"nested/1.json", `{"k":1,"at":{"x":[1,2],"on":"2026-01-02"},"items":[{"sku":"a","n":1}],"ok":true,"quoted":"12","later":null}` + "\n"},
		{"nested/2.json", `{"k":2,"at":{"x":[2.5],"y":"new"},"items":[{"sku":"b","n":2,"gift":false}],"ok":null,"later":{"a":1}}` + "\n"},
		{"wrapped/1.json", `{"page":1,"data":[{"k":1,"tags":["a","b"]},{"k":2,"tags":[]}],"next":null}`},

		{"rescued/1.csv", "k,qty,note\n1,5,a\n2,NA,b\n3,9007199254740993,c\n"},
		{"rescued/2.csv", "k,qty,note\n4,lots,d\n5,6,e,surplus\n6,7,f\n7,8\n8,9,g\n9,10,h\n"},
		{"kept/export.csv", "k,v\na,1\n"},
		{"declared/1.csv", "k,price\n1,19.90\n2,0.125\n"},
		{"points/1.csv", "time,pressure,level\n,kPa,m\n2026-01-01 10:00,1.5,3\n2026-01-01 11:00,1.75,4\n"},
		{"places/plain.csv", "id,town\n1,Oslo\n"},
	}
	afterCursor = []upload{
		{growingKey, grownContent},
		{"orders/corrected.csv", "id,qty\n3,8\n"},
		{"orders/wider.csv", "id,qty\n4,0.5\n"},
		{"orders/with-note.csv", "id,qty,note\n5,1,rush\n"},
		{"kept/export.csv", "k,v\na,2\n"},
		{deadKey, "id,town\n2,K\xf6ln\n"},
	}
)

func unfinishedContent() []byte { return testbed.Table(0, unfinishedRows, 0) }

// recordReleaseStore has a worker binary write the test data.
func recordReleaseStore(t *testing.T, binary string) {
	dir := t.TempDir()
	b, stop := bedOnStore(t, dir)
	b.Binary = binary
	worker := b.Worker()
	for _, file := range beforeCursor {
		b.Load(file.key, file.content)
	}
	b.Run("read", "--feed", "orders", "--cursor", "warehouse", "--output", filepath.Join(t.TempDir(), "rows"))
	for _, file := range afterCursor {
		b.Load(file.key, file.content)
	}
	leaveUnfinishedLoad(t, b, worker)
	rows := describeFeeds(t, b)
	stop()

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	testbed.Must(t, archive.AddFS(os.DirFS(dir)))
	testbed.Must(t, archive.Close())
	testbed.Must(t, os.MkdirAll(filepath.Dir(releaseStore), 0o750))
	testbed.Must(t, os.WriteFile(releaseStore, packed.Bytes(), 0o600))
	testbed.Must(t, os.WriteFile(releaseRows, []byte(rows), 0o600))
}

// leaveUnfinishedLoad kills the worker once it has stored one message of a load, and has no room for the next.
func leaveUnfinishedLoad(t *testing.T, b *testbed.Bed, worker *testbed.Worker) {
	output := b.Stream("BATCHES")
	limitMessages := func(limit int64) {
		output.Config.MaxMsgs = limit
		_, err := b.JS.UpdateStream(t.Context(), output.Config)
		testbed.Must(t, err)
	}
	room := output.State.Msgs + 1
	limitMessages(int64(room))
	b.Upload(unfinishedKey, unfinishedContent())
	awaitMessages(t, b, room)
	worker.Kill()
	limitMessages(-1)
}

// openReleaseStore serves a copy of the store, and the objects as they last were. It starts no worker.
func openReleaseStore(t *testing.T) *testbed.Bed {
	t.Parallel()
	archive, err := zip.OpenReader(releaseStore)
	testbed.Must(t, err)
	dir := t.TempDir()
	testbed.Must(t, os.CopyFS(dir, archive))
	testbed.Must(t, archive.Close())

	b, _ := bedOnStore(t, dir)
	for _, file := range slices.Concat(beforeCursor, afterCursor) {
		b.S3.Put(file.key, []byte(file.content))
	}
	b.S3.Put(unfinishedKey, unfinishedContent())
	return b
}

func bedOnStore(t *testing.T, dir string) (b *testbed.Bed, stop func()) {
	nats, stop, err := embedded.Start(dir, &server.Options{MaxPayload: smallPayload})
	testbed.Must(t, err)
	t.Cleanup(stop)
	return testbed.New(t, testbed.Options{NATS: nats.ClientURL(), Config: fmt.Sprintf(releaseConfig, "", "")}), stop
}

// describeFeeds gives each feed's columns and rows, as `worker read` returns them.
func describeFeeds(t *testing.T, b *testbed.Bed) string {
	var text strings.Builder
	for _, feed := range releaseFeeds {
		fmt.Fprintf(&text, "== %s\n", feed)
		batches, err := ipc.NewReader(strings.NewReader(b.Run("read", "--feed", feed, "--format", "arrow")))
		testbed.Must(t, err)
		for _, field := range batches.Schema().Fields() {
			fmt.Fprintf(&text, "%s: %s", field.Name, field.Type)
			if unit, ok := field.Metadata.GetValue("unit"); ok {
				fmt.Fprintf(&text, " in %s", unit)
			}
			text.WriteString("\n")
		}
		text.WriteString(b.Run("read", "--feed", feed, "--format", "ndjson", "--with-source"))
	}
	return text.String()
}
