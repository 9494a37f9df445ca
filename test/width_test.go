package test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/apache/arrow/go/v17/arrow/ipc"

	"arrowfeed/internal/testbed"
)

const namedFeed = "feeds: [{name: f}]"

func numbered(format string, count int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",")
}

// wideFile has one row, with 0 in the column v, and so many other columns.
func wideFile(prefix string, others int) string {
	return "v," + numbered(prefix+"%d", others) + "\n0" + strings.Repeat(",1", others) + "\n"
}

// carried lists the columns of a key's messages, once for each change.
func carried(t *testing.T, b *testbed.Bed, key string) (schemas []string) {
	t.Helper()
	b.Each("BATCHES", func(message *jetstream.RawStreamMsg) {
		if message.Header.Get("Arrowfeed-Source") != testbed.Source(key) {
			return
		}
		batches, err := ipc.NewReader(bytes.NewReader(message.Data))
		testbed.Must(t, err)
		var columns []string
		for _, field := range batches.Schema().Fields() {
			columns = append(columns, fmt.Sprint(field.Name, ":", field.Type))
		}
		schemas = append(schemas, strings.Join(columns, " "))
	})
	return slices.Compact(schemas)
}

func TestMessagesHaveTheFeedsColumnsUnlessTheFileLacksVeryMany(t *testing.T) {
	b := newBed(t, testbed.Options{Config: namedFeed})
	b.Worker()
	b.Load("wide", wideFile("c", 500))
	b.Load("ordinary", "v\n1\n")
	testbed.Equal(t, "columns in an ordinary feed", carried(t, b, "ordinary"), carried(t, b, "wide"))

	b.Load("wider", "v,last\n2.5,x\n")
	b.Load("narrow", "v\n3\n")
	b.Load("narrow", "v\n3\n4\n")
	b.Load("narrow", "v\n3\n4\n\n")
	b.Load("header", "v\n")
	b.Load("empty", "")
	testbed.Equal(t, "columns", carried(t, b, "narrow"), []string{"v:float64 _rescued:utf8"})
	testbed.Equal(t, "columns of a header", carried(t, b, "header"), []string{"v:float64 _rescued:utf8"})
	testbed.Equal(t, "columns of nothing", carried(t, b, "empty"), []string{"_rescued:utf8"})
	testbed.Equal(t, "loads", story(b, "narrow"), "1 ok 1; 2 ok 1 continues 1; 3 ok 0 continues 2")
	testbed.Equal(t, "as read", column(t, b, "c499"), "null null null 1 null")
}

func TestAbsentMembersOfStructsAreLeftOutToo(t *testing.T) {
	b := newBed(t, testbed.Options{Config: namedFeed})
	b.Worker()
	var members []string
	for group := range 20 {
		members = append(members, fmt.Sprintf(`"g%d":{%s}`, group, numbered(`"m%d":1`, 40)))
	}
	b.Load("wide", `{"v":0,"s":{`+strings.Join(members, ",")+"}}\n")
	b.Load("narrow", `{"v":1,"s":{"g3":{"m7":5}}}`+"\n")
	b.Load("null", `{"v":2,"s":null}`+"\n")
	testbed.Equal(t, "columns", carried(t, b, "narrow"), []string{"v:int64 s:struct<g3: struct<m7: int64>> _rescued:utf8"})
	testbed.Equal(t, "columns with no members", carried(t, b, "null"), []string{"v:int64 s:struct<g0: struct<m0: int64>> _rescued:utf8"})
	testbed.Contains(t, column(t, b, "s"), `"m6":null,"m7":5,"m8":null`, "} null {")
}

func TestLateKeysOfANarrowFileAreReadByTheFeedsRules(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: 256 << 10, Config: namedFeed})
	b.Worker()
	b.Load("wide", wideFile("c", 600))
	b.Load("rules", "code,day\nA-1,13/02/2026\n")
	const rows = 1000
	plain := strings.Repeat(`{"v":1,"pad":"`+strings.Repeat("x", 2500)+`"}`+"\n", rows)
	b.Load("late", plain+`{"code":1.50}`+"\n"+plain+`{"day":"01/02/2026"}`+"\n")
	testbed.Equal(t, "loads", story(b, "late"), fmt.Sprint("1 ok ", 2*rows+2))
	testbed.Equal(t, "columns", carried(t, b, "late"), []string{"v:int64 pad:utf8 _rescued:utf8", "v:int64 code:utf8 day:date32 pad:utf8 _rescued:utf8"})
	testbed.Equal(t, "passes", len(b.S3.Requests("GET", "late")), 2)
	testbed.Contains(t, b.Run("read", "--format", "ndjson"), `"code":"1.50"`, `"day":"2026-02-01"`)
}

func TestRowThatFitsAloneLoadsInAWiderFeed(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: namedFeed})
	b.Worker()
	b.Load("first", "v,text\n1,x\n")
	b.Load("wide", wideFile("c", 300))
	b.Load("long", "v,text\n2,x\n3,"+strings.Repeat("x", smallPayload*3/4)+"\n4,x\n")
	b.Load("other", wideFile("d", 300))
	testbed.Equal(t, "rows", column(t, b, "v"), "1 2 3 4 0 0")
}

func TestFileTooWideForAMessageLeavesNoTrace(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: namedFeed})
	b.Worker()
	b.Load("wide", wideFile("wide", 800))
	b.Load("late", strings.Repeat(`{"v":1}`+"\n", 300_000)+"{"+numbered(`"wide%d":1`, 800)+"}\n")
	b.Load("good", "v\n1\n")
	testbed.Equal(t, "dead letters", len(b.Letters()), 2)
	columns, rows := arrowOutput(t, b)
	testbed.Equal(t, "columns", columns, "v:int64 _rescued:utf8")
	testbed.Equal(t, "rows", rows, 1)
}

func TestWideFilesLeaveRoomInTheSchemaForOrdinaryOnes(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: namedFeed})
	b.Worker()
	file := 0
	for _, width := range []int{400, 100, 25} {
		for refused := len(b.Letters()); len(b.Letters()) == refused; file++ {
			b.Load(fmt.Sprint(file), wideFile(fmt.Sprintf("file%d_", file), width))
		}
		testbed.Contains(t, b.Letters()[len(b.Letters())-1].Reason, "the feed's schema has no room")
	}
	b.Load("ordinary", "v,"+numbered("new%d", 3)+"\n1.5,1,2,3\n")
	b.Load("long", "v,"+strings.Repeat("n", 80)+"\n1,2\n")
	testbed.Equal(t, "dead letters", len(b.Letters()), 3)
	columns, rows := arrowOutput(t, b)
	testbed.Equal(t, "rows", int(rows), file-3+2)
	testbed.Equal(t, "the last refused file is in the schema", strings.Contains(columns, fmt.Sprintf("file%d_", file-1)), false)
}

func TestNarrowRowsOfAWideFeedAreReadInSmallBatches(t *testing.T) {
	const columns, rows = 2000, 1500
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	b.Worker()
	var header []string
	for n := range columns {
		header = append(header, fmt.Sprint("c", n))
	}
	b.Load("wide.csv", strings.Join(header, ",")+"\n"+strings.Repeat("1,", columns-1)+"1\n")
	b.Load("narrow.csv", "c0,c1\n"+strings.Repeat("1,2\n", rows))
	batches, err := ipc.NewReader(strings.NewReader(b.Run("read", "--format", "arrow")))
	testbed.Must(t, err)
	var sizes []int64
	for batches.Next() {
		sizes = append(sizes, batches.Record().NumRows())
	}
	testbed.Equal(t, "rows of each batch", sizes, []int64{524, 524, 452, 1})
}
