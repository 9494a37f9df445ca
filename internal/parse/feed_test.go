package parse

import (
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/schema"
)

// feedExample's files are loaded into one feed in turn, and then all are read back under its last schema.
type feedExample struct {
	example
	files []string
}

func checkFeeds(t *testing.T, examples []feedExample) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			var feed schema.Memory
			var all []arrow.Record
			var last outcome
			for _, file := range e.files {
				options := optionsFor(t, e.set...)
				options.tuning.Sample = e.sample
				var batches []arrow.Record
				last, batches = load(t, strings.NewReader(file), options, &feed)
				all = append(all, batches...)
			}
			got := outcome{schema: feed.Columns, notices: last.notices, err: last.err}
			got.addRows(t, all)
			e.verify(t, got)
		})
	}
}

func TestFeeds(t *testing.T) {
	day := func(date string) string { return "at,v\n" + date + ",1\n" }
	checkFeeds(t, []feedExample{
		{example{name: "columns match by name", columns: "low int64, high int64, note string", rows: list("1|2|∅", "3|4|x", "∅|5|∅")}, list("low,high\n1,2\n", "High,note,low\n4,x,3\n", "high\n5\n")},
		{example{name: "names that differ only in case", columns: "MM int64, mm int64", rows: list("1|2", "3|4")}, list("MM,mm\n1,2\n", "mm,MM\n4,3\n")},
		{example{name: "widening", columns: "at timestamp[us], v float64", rows: list("2025-01-01T00:00:00|1.0", "2025-01-01T10:00:00|2.5")}, list(day("2025-01-01"), "at,v\n2025-01-01 10:00,2.5\n")},
		{example{name: "no widening that would round", rows: ones("9007199254740993", `∅|{"line":2…`)}, list(columnOf("9007199254740993"), columnOf("2.5"))},
		{example{name: "text stays text", columns: "k int64, v string", rows: ones("0075", "2.50")}, list(columnOf("0075"), columnOf("2.50"))},
		{example{name: "numbers stay numbers", rows: ones("5", `∅|{"line":2…`)}, list(columnOf("5"), columnOf("five"))},
		{example{name: "an empty column takes the first type", columns: "k int64, v bool", rows: ones("∅", "∅", "true")}, list(columnOf(""), columnOf("NA"), columnOf("true"))},
		{example{name: "NaN alone is null, and proves nothing", columns: "k int64, v string", rows: ones("∅", "word")}, list(columnOf("NAN"), columnOf("word"))},
		{example{name: "integers among words stay text", rows: ones("1", "2", "ERR", "2.5")}, list(columnOf("1", "2", "ERR"), columnOf("2.5"))},
		{example{name: "daily files, day first", columns: "at date32, v int64", rows: list("2026-01-01|1", "2026-01-02|1", "2026-01-13|1", "2026-02-03|1"), notice: "as the feed's earlier files"},
			list(day("01/01/2026"), day("02/01/2026"), day("13/01/2026"), day("03/02/2026"))},
		{example{name: "two orders proved", fails: "set `date_order`"}, list(day("13/01/2026"), day("01/14/2026"), day("03/02/2026"))},
		{example{name: "a decimal comma proved", rows: list("x|1.234", "x|2.5", "x|5.678")}, list("a;b\nx;1,234\n", "a;b\nx;2,5\n", "a;b\nx;5,678\n")},
		{example{name: "units that differ", fails: `is in "ft" in this file but in "m" in the feed`}, list("k,d\n,m\n1,2\n", "k,d\n,ft\n1,2\n")},
		{example{name: "nested fields", rows: list(`{"l":[1.0],"b":null}|∅`, `{"l":[2.5],"b":true}|∅`, `∅|1|{"line":1,"values":{"s":"7"}…`)}, list(`{"s":{"l":[1]}}`, `{"s":{"b":true,"l":[2.5]}}`, `{"s":7,"k":1}`)},
		{example{name: "long readings with dates that the feed decides", set: list("readings={layout: long, name_column: n, value_column: v, instrument: {name: A}}"), rows: list("2026-01-13T00:00:00|A|1|∅", "2026-02-03T00:00:00|A|∅|2")},
			list("at,n,v\n13/01/2026,p,1\n", "at,n,v\n03/02/2026,q,2\n")},
	})
}
