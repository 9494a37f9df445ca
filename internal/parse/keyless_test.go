package parse

import (
	"math/rand/v2"
	"strings"
	"testing"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

func TestEmptyObjects(t *testing.T) {
	const first, empty, full = `{"k":0}`, `{"t":{}}`, `{"t":{"a":1}}`
	check(t, []example{
		{name: "alone they are text", file: lines(empty, `{"t":null}`, `{"t":{ }}`), columns: "t string", rows: list("{}", "∅", "{ }"), notice: "none"},
		{name: "at any depth", file: `{"s":{"t":{}},"l":[{},{}]}`, columns: "s struct<t: string>, l list<string>", rows: list(`{"t":"{}"}|["{}","{}"]`)},
		{name: "among other values", file: lines(empty, `{"t":"x"}`), columns: "t string", rows: list("{}", "x")},
		{name: "beside keys", file: lines(empty, full), columns: "t struct<a: int64>", rows: list(`{"a":null}`, `{"a":1}`)},
		{name: "after the sample", sample: 1, file: lines(first, empty), columns: "k int64, t string", rows: list("0|∅", "∅|{}")},
		{name: "keys after the sample", sample: 1, file: lines(empty, empty, full), columns: "t struct<a: int64>", rows: list(`{"a":null}`, `{"a":null}`, `{"a":1}`)},
		{name: "text after the sample", sample: 1, file: lines(empty, `{"t":"x"}`, full), columns: "t string", rows: list("{}", "x", `{"a":1}`)},
		{name: "a late key that starts as null", sample: 1, file: lines(first, `{"t":{"a":null}}`, full),
			columns: "k int64, t struct<a: int64>", rows: list("0|∅", `∅|{"a":null}`, `∅|{"a":1}`)},
	})
	checkFeeds(t, []feedExample{
		{example{name: "keys after the sample", sample: 1, columns: "t struct<a: int64>", rows: list(`{"a":null}`, "∅", `{"a":null}`, `{"a":1}`)},
			list(lines(empty, `{"t":null}`, empty, full))},
		{example{name: "keys in a later file", sample: 1, columns: "t struct<a: int64>", rows: list(`{"a":null}`, `{"a":null}`, `{"a":1}`)}, list(lines(empty, empty), full)},
		{example{name: "keys in a later file's list", columns: "k int64, l list<struct<a: int64>>", rows: list(`1|[{"a":null}]`, `2|[{"a":1}]`)}, list(`{"k":1,"l":[{}]}`, `{"k":2,"l":[{"a":1}]}`)},
		{example{name: "keys in an earlier file", sample: 1, columns: "t struct<a: int64>", rows: list(`{"a":1}`, `{"a":null}`, `{"a":1}`)}, list(full, lines(empty, full))},
		{example{name: "stored text stays text", sample: 1, columns: "t string", rows: list("{}", "x", `{"a":1}`)}, list(lines(empty, `{"t":"x"}`), full)},
	})
}

func TestAStoredEmptyStructStillReads(t *testing.T) {
	feed := schema.Memory{Columns: schema.Schema{{Name: "t", Type: schema.Type{Kind: schema.Struct}}}}
	got, _ := load(t, strings.NewReader(`{"t":{}}`), optionsFor(t), &feed)
	example{columns: "t struct<>", rows: list("{}")}.verify(t, got)
	got, _ = load(t, strings.NewReader(`{"t":{"a":1}}`), optionsFor(t), &feed)
	example{columns: "t struct<a: int64>", rows: list(`{"a":1}`)}.verify(t, got)
}

func TestNoBatchHasAStructWithoutFields(t *testing.T) {
	values := []string{"null", "{}", "{}", "1", "[]", "[{}]", `[{},{"p":null}]`, `[[{}]]`, `{"p":null}`, `{"p":{}}`, `{"p":{"q":null}}`, `{"p":[{}],"q":1}`}
	r := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		var file string
		for range 5 {
			file += `{"` + "ab"[r.IntN(2):][:1] + `":` + values[r.IntN(len(values))] + "}\n"
		}
		options := optionsFor(t)
		options.BatchBytes = 1
		options.tuning.Sizes = cells.Sizes{Sample: 1 + r.IntN(30), Block: 1 + r.IntN(30)}
		got, batches := load(t, strings.NewReader(file), options, &schema.Memory{})
		if got.err != nil {
			t.Fatalf("%sgives %v", file, got.err)
		}
		for _, batch := range batches {
			if strings.Contains(batch.Schema().String(), "struct<>") {
				t.Fatalf("%sgives %s", file, batch.Schema())
			}
		}
	}
}
