package parse

import (
	"fmt"
	"strings"
	"testing"

	"arrowfeed/internal/schema"
)

const (
	keyedFrame = `{"k":{"0":1,"1":2},"w":{"0":"elm","1":"ash"}}`
	splitFrame = `{"columns":["k","w"],"index":[0,1],"data":[[1,"elm"],[2,"ash"]]}`
	listsFrame = `{"k":[1,2],"w":["elm","ash"]}`
)

func TestFrames(t *testing.T) {
	const columns = "k int64, w string"
	rows := list("1|elm", "2|ash")
	byColumn := list("orient=columns")
	check(t, []example{
		{name: "by column", file: keyedFrame, columns: columns, rows: rows, notice: "none"},
		{name: "split", file: splitFrame, columns: columns, rows: rows, notice: "none"},
		{name: "split, indented, with the names last", file: "{\"data\": [\n [1,\n \"elm\"],\n [2, \"ash\"]\n],\n\"columns\": [\"k\", \"w\"]}\n", columns: columns, rows: rows},
		{name: "an index is data", file: `{"k":{"3":1,"7":2},"w":{"3":"elm","7":null}}`, columns: "index int64, " + columns, rows: list("3|1|elm", "7|2|∅")},
		{name: "a split index is data", file: `{"index":["a","b"],"columns":["index"],"data":[[1],[2]]}`, columns: "_index string, index int64", rows: list("a|1", "b|2")},
		{name: "rows of text are no header", file: `{"columns":["a","b"],"data":[["x","y"]]}`, columns: "a string, b string", rows: list("x|y")},
		{name: "keys beside a split frame are kept", file: `{"columns":["k"],"data":[[1]],"total":7}`, rows: list(`1|{"total":7}`)},
		{name: "a record of like objects", file: `{"from":{"city":"A"},"to":{"city":"B"}}`, rows: list(`{"city":"A"}|{"city":"B"}`)},
		{name: "a record of counts", file: `{"status":{"200":5,"404":1}}`, rows: list(`{"200":5,"404":1}`)},
		{name: "lists may be a record", file: listsFrame, rows: list("[1,2]|…"), notice: "`orient`"},
		{name: "lists as set", file: listsFrame, set: byColumn, columns: columns, rows: rows},
		{name: "named rows as set", file: `{"k":{"a":1,"b":2}}`, set: byColumn, rows: list("a|1", "b|2")},
		{name: "a record as set", file: keyedFrame, set: list("orient=records"), rows: list(`{"0":1,"1":2}|…`)},
		{name: "uneven lists", file: `{"k":[1,2],"w":[1]}`, set: byColumn, fails: "equally long"},
		{name: "cut short", file: splitFrame[:len(splitFrame)-5], fails: "truncated"},
	})
}

func TestFramesInFeeds(t *testing.T) {
	checkFeeds(t, []feedExample{
		{example{name: "beside lines", rows: list("0|oak", "1|elm", "2|ash", "1|elm", "2|ash")}, list(`[{"k":0,"w":"oak"}]`, keyedFrame, splitFrame)},
		{example{name: "the feed knows an empty frame", rows: list("1|elm", "2|ash")}, list(keyedFrame, `{"k":{},"w":{}}`)},
		{example{name: "records stay records", rows: list(`{"0":5,"1":null}|…`, `{"0":1,"1":2}|…`)}, list(`{"k":{"0":5},"w":{"0":"a"},"id":1}`, keyedFrame)},
		{example{name: "positions stay positions", rows: list("0|oak|∅", "1|elm|…", "2|ash|…")}, list(`{"data":[[0,"oak"]]}`, splitFrame)},
	})
}

func TestAFrameLongerThanTheSample(t *testing.T) {
	const rows = 100_000
	var column strings.Builder
	for i := range rows {
		fmt.Fprintf(&column, `,"%d":%d`, i, i)
	}
	file := fmt.Sprintf(`{"a":{%s},"b":{%[1]s}}`, column.String()[1:])
	got, batches := load(t, strings.NewReader(file), optionsFor(t), &schema.Memory{})
	count := 0
	for _, batch := range batches {
		count += int(batch.NumRows())
	}
	if got.err != nil || count != rows {
		t.Errorf("got %d rows and %v, want %d", count, got.err, rows)
	}
	got, _ = load(t, strings.NewReader(file), optionsFor(t, "max_pivot_bytes=2000000"), &schema.Memory{})
	example{fails: "max_pivot_bytes"}.verify(t, got)
}
