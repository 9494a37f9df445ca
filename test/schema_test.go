package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"

	"arrowfeed/internal/testbed"
)

// arrowOutput describes `worker read --format arrow`: its columns and how many rows it has.
func arrowOutput(t *testing.T, b *testbed.Bed, args ...string) (columns string, rows int64) {
	t.Helper()
	batches, err := ipc.NewReader(strings.NewReader(b.Run("read", append(args, "--format", "arrow")...)))
	testbed.Must(t, err)
	for batches.Next() {
		rows += batches.Record().NumRows()
	}
	testbed.Must(t, batches.Err())
	for _, field := range batches.Schema().Fields() {
		columns += fmt.Sprintf("%s:%s ", field.Name, field.Type)
	}
	return strings.TrimSpace(columns), rows
}

func TestFeedSchemaMatchesByNameAndOnlyWidens(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	b.Worker()
	b.Load("1.csv", "low,high\n1,2\n")
	b.Load("2.csv", "HIGH,low\n4,3\n")
	loads := b.Loads()
	testbed.Equal(t, "schema id", loads[testbed.Source("2.csv")][0].Header("Schema"), loads[testbed.Source("1.csv")][0].Header("Schema"))

	b.Load("3.csv", "low,site\n5.5,north\n")
	columns, rows := arrowOutput(t, b)
	testbed.Equal(t, "columns", columns, "low:float64 high:int64 site:utf8 _rescued:utf8")
	testbed.Equal(t, "rows", rows, 3)
	testbed.Equal(t, "high", column(t, b, "high"), "2 4 null")
	testbed.Contains(t, b.Run("schema", "--feed", "f"), "s3://landing/3.csv", "low changed from int64 to float64; added site")
}

func TestLateWideningReachesTheFeed(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	b.Worker()
	b.Load("a.csv", "k,v\n"+strings.Repeat("key,1\n", 400_000)+"key,1.5\n")
	columns, rows := arrowOutput(t, b)
	testbed.Equal(t, "columns", columns, "k:utf8 v:float64 _rescued:utf8")
	testbed.Equal(t, "rows", rows, 400_001)
}

func TestRacingWorkersLoseNoColumn(t *testing.T) {
	const files = 30
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	for range 3 {
		b.Worker()
	}
	for i := range files {
		b.Upload(fmt.Sprintf("%02d.csv", i), fmt.Appendf(nil, "id,own_%d\n%d,%d\n", i, i, i))
	}
	b.Settle()
	rows := decode[map[string]*int](t, b.Run("read", "--format", "ndjson"))
	testbed.Equal(t, "rows", len(rows), files)
	for i, row := range rows {
		testbed.Equal(t, "columns", len(row), files+2)
		testbed.Equal(t, "the file's own column", row[fmt.Sprint("own_", i)], &i)
	}
}

func TestMonthOfDayFirstFilesReadsBackAsDates(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	b.Worker()
	var want []string
	for _, month := range []struct{ number, days int }{{5, 31}, {6, 3}} {
		for day := 1; day <= month.days; day++ {
			b.Load(fmt.Sprintf("%02d-%02d.csv", month.number, day), fmt.Sprintf("day,litres\n%02d/%02d/2026,%d\n", day, month.number, day))
			want = append(want, fmt.Sprintf(`"2026-%02d-%02d"`, month.number, day))
		}
	}
	columns, _ := arrowOutput(t, b)
	testbed.Equal(t, "columns", columns, "day:date32 litres:int64 _rescued:utf8")
	testbed.Equal(t, "days", column(t, b, "day"), strings.Join(want, " "))
}

func TestUnitThatDiffersFailsTheFile(t *testing.T) {
	const config = "parsers: {p: {columns: [{name: depth, unit: %s}]}}\nfeeds: [{name: f, parser: p}]"
	b := newBed(t, testbed.Options{Config: fmt.Sprintf(config, "m")})
	w := b.Worker()
	b.Load("1.csv", "site,depth\na,1\n")
	w.Kill()
	b.Configure(fmt.Sprintf(config, "ft"))
	b.Worker()
	b.Load("2.csv", "site,depth\na,3\n")
	testbed.Contains(t, b.Letters()[0].Reason, `"m"`, `"ft"`)
	testbed.Equal(t, "rows", column(t, b, "depth"), "1")
}

func TestFileThatFailsInItsSampleLeavesTheSchemaAlone(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "parsers: {p: {on_error: fail}}\nfeeds: [{name: f, parser: p}]"})
	b.Worker()
	b.Load("bad.csv", "wrong,names\n1,2\n3,4,5\n6,7\n8,9\n")
	testbed.Equal(t, "dead letters", len(b.Letters()), 1)
	testbed.Contains(t, b.Run("schema", "--feed", "f"), "has no columns")
}

func TestWithoutFeedsEachFileHasItsOwnSchema(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	columns, rows := arrowOutput(t, b)
	testbed.Equal(t, "with no loads", fmt.Sprint(columns, rows), "_rescued:utf80")
	b.Load("1.csv", "a,b\n1,x\n")
	b.Load("2.csv", "c,_row\ntrue,7\n")
	testbed.Equal(t, "rows", b.Run("read", "--format", "ndjson"), `{"a":1,"b":"x","_rescued":null}`+"\n"+`{"c":true,"_row":7,"_rescued":null}`+"\n")
	columns, rows = arrowOutput(t, b, "--with-source")
	testbed.Equal(t, "columns", columns, "_source:utf8 _generation:int64 _row:int64 c:bool _row_:int64 a:int64 b:utf8 _rescued:utf8")
	testbed.Equal(t, "rows", rows, 2)
}

func TestResumedLoadKeepsTheLayoutOfItsClaim(t *testing.T) {
	const rows = 300_000
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: "feeds: [{name: f}]"})
	killed := b.Worker()
	b.Load("1.csv", "S1,1.5,2.5\nS2,1.6,2.6\n")
	holdMidway(b)
	// Only the feed's layout makes a row of the first line.
	b.Upload("2.csv", []byte("S1,ERR,OFF\n"+strings.Repeat("S2,1.7,2.7\n", rows)))
	awaitMessages(t, b, 3)
	killed.Kill()
	b.Run("schema", "--feed", "f", "--reset")
	b.Worker()
	b.Settle()
	testbed.Equal(t, "loads", story(b, "2.csv"), fmt.Sprint("1 ok ", rows+1))
}
