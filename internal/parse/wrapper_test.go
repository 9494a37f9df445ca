package parse

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// skus is a list of so many objects.
func skus(count int) string { return "[" + strings.Repeat(`{"sku":1},`, count-1) + `{"sku":1}]` }

func times(count int, row string) []string { return slices.Repeat(list(row), count) }

func TestALoneObject(t *testing.T) {
	const order = "order int64, lines list<struct<sku: int64>>"
	const everyKind = `"t":"a \"b\"","i":-12,"f":1.5,"b":true,"d":"2026-01-02","at":"2026-01-02T10:00:00Z","n":null,"e":{},"l":[1, 2],"o":{"x":1}`
	check(t, []example{
		{name: "a long list makes no wrapper", file: `{"order":7,"lines":` + skus(40) + "}", columns: order, rows: list("7|…"), notice: `if the records are those under "lines"`},
		{name: "its only key", file: `{"lines":` + skus(2) + "}", columns: "sku int64", rows: list("1", "1")},
		{name: "only keys all the way", file: `{"a":{"b":` + skus(1) + "}}", columns: "sku int64", rows: list("1")},
		{name: "an only key with no records", file: `{"lines":[]}`},
		{name: "too large for a row", set: list("max_record_bytes=100"), file: `{"order":7,"lines":` + skus(40) + "}", rows: times(40, `1|{"order":7}`)},
		{name: "told that it is a record", set: list("records_path=[]"), file: `{"data":` + skus(1) + "}", rows: list(`[{"sku":1}]`), notice: "none"},
		{name: "an array, told the same", set: list("records_path=[]"), file: skus(2), rows: list("1", "1")},
		{name: "keys before and after", file: `{"station":"Weir 4","results":` + skus(2) + `,"next":"p2"}`,
			columns: "sku int64, _wrapper struct<station: string>", rows: times(2, `1|{"station":"Weir 4"}`), notice: `left out: "next": "p2"`},
		{name: "keys of every kind", sample: 200, file: "{" + everyKind + `,"data":` + skus(70) + "}",
			rows: times(70, `1|{"t":"a \"b\"","i":-12,"f":1.5,"b":true,"d":"2026-01-02","at":"2026-01-02T10:00:00Z","n":null,"e":"{}","l":"[1,2]","o":{"x":1}}`)},
		{name: "keys on the way in", file: `{"a":1,"reply":{"b":2,"data":` + skus(1) + "}}", rows: list(`1|{"a":1,"reply.b":2}`)},
		{name: "a key too long to repeat", file: `{"note":"` + strings.Repeat("x", 600) + `","n":1,"data":` + skus(1) + "}", rows: list(`1|{"n":1}`), notice: `left out: "note": "xxx`},
		{name: "no rows to keep keys in", file: `{"station":"Weir 4","results":[]}`, notice: `"station": "Weir 4"`},
		{name: "a record has the column's name", file: `{"n":1,"data":[{"_wrapper":5}]}`, columns: "_wrapper struct<n: int64>, _wrapper_2 int64", rows: list(`{"n":1}|5`)},
		{name: "a path that is set adds no column", set: list("records_path=data"), file: `{"n":1,"data":` + skus(1) + "}", rows: list("1"), notice: `"n": 1`},
		{name: "nor do readings", set: list("readings={instrument: {name: A}}"), file: `{"n":1,"data":[{"at":"2026-01-02T10:00:00","v":2}]}`, rows: list("2026-01-02T10:00:00|A|2"), notice: `"n": 1`},
	})
}

func TestALargeWrapperKeepsItsKeysForItsOwnRowsAlone(t *testing.T) {
	long := fmt.Sprintf(`{"text":"%s"}`, strings.Repeat("x", cells.SampleBytes/2))
	file := lines(`{"page":1,"lines":[`+long+","+long+","+long+"]}", `{"page":2,"lines":[{"text":"y"}]}`)
	got := everyWay(t, file, optionsFor(t))
	example{rows: list("x…", "x…", "x…", "y|∅"), notice: `"page": 2`}.verify(t, got)
	if !strings.HasSuffix(got.rows[2], `|{"page":1}`) {
		t.Error("the first document's last row lacks its keys")
	}
}

func TestTheWrapperDoesNotMultiplyABatch(t *testing.T) {
	file := `{"note":"` + strings.Repeat("x", 500) + `","data":` + skus(20_000) + "}"
	r, err := Open(strings.NewReader(file), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if batch, err := r.Next(); err != nil || batch.NumRows()*500 > 4*cells.SampleBytes {
		t.Errorf("the first batch is too large, or %v", err)
	}
	if err := r.Close(); err != nil {
		t.Error(err)
	}
}

func TestALoneObjectIsWhatItsFeedHasHad(t *testing.T) {
	records := lines(`{"id":1,"data":[]}`, `{"id":2,"data":`+skus(1)+"}")
	wrapper := `{"lines":` + skus(1) + "}"
	checkFeeds(t, []feedExample{
		{example{name: "records", rows: list("1|…", "2|…", "3|…", "4|[]")}, list(records, `{"id":3,"data":`+skus(9)+"}", `{"id":4,"data":[]}`)},
		{example{name: "records that gain a list", rows: list("1|∅", "2|∅", "3|[]")}, list(lines(`{"id":1}`, `{"id":2}`), `{"id":3,"data":[]}`)},
		{example{name: "one record", rows: list("1|∅", "2|[{…")}, list(`{"id":1}`, `{"id":2,"data":`+skus(3)+"}")},
		{example{name: "wrappers", rows: list("1|∅", `1|{"n":2}`)}, list(wrapper, `{"n":2,"lines":`+skus(1)+"}")},
		{example{name: "empty wrappers", columns: "sku int64", rows: list("1")}, list(wrapper, `{"n":0,"lines":[]}`, `{"n":0,"lines":null}`)},
		{example{name: "a wrapper around one object", rows: list("1", "2")}, list(wrapper, `{"lines":{"sku":2}}`)},
		{example{name: "a record among wrappers", rows: list("1", "2")}, list(wrapper, `{"sku":2}`)},
		{example{name: "a wrapper among records", rows: list("2", "3", "1")}, list(lines(`{"sku":2}`, `{"sku":3}`), `{"data":`+skus(1)+"}")},
	})
}

func TestAFeedWithNoLayoutKeepsItsShape(t *testing.T) {
	for _, e := range []feedExample{
		{example{name: "wrappers", file: `{"sku":0}`, columns: "sku int64", rows: list("1"), notice: `"n": 2`},
			list(`{"n":0,"lines":[]}`, `{"n":1,"lines":`+skus(1)+"}", `{"n":2,"lines":`+skus(1)+"}")},
		{example{name: "wrappers with a key of their records", file: `{"sku":0,"n":0}`, columns: "sku int64, n int64", rows: list("1|2")},
			list(`{"n":0,"data":[]}`, `{"n":1,"lines":[{"sku":1,"n":2}]}`)},
		{example{name: "wrapped arrays", file: `{"a":0,"b":0}`, columns: "a int64, b int64", rows: list("1|2")}, list(`{"n":1,"table":[["a","b"],[1,2]]}`)},
		{example{name: "records", file: `{"id":0,"data":[{"sku":0}]}`, rows: list("1|[{…")}, list(`{"id":1,"data":` + skus(9) + "}")},
	} {
		t.Run(e.name, func(t *testing.T) {
			stored, _ := load(t, strings.NewReader(e.file), optionsFor(t, "records_path=[]"), nil)
			feed := schema.Memory{Columns: schema.FromFirstRelease(stored.schema)}
			var got outcome
			for _, file := range e.files {
				got, _ = load(t, strings.NewReader(file), optionsFor(t), &feed)
			}
			e.verify(t, got)
		})
	}
}
