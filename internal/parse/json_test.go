package parse

import (
	"fmt"
	"strings"
	"testing"
)

func lines(records ...string) string { return strings.Join(records, "\n") + "\n" }

func TestJSON(t *testing.T) {
	same := func(name, file, notice string, set ...string) example {
		return example{name: name, file: file, set: set, columns: "a int64, b string", rows: list("1|x", "2|∅"), notice: notice}
	}
	const one, two = `{"a":1,"b":"x"}`, `{"b":null,"a":2}`
	check(t, []example{
		same("lines", lines(one, "", two), "none"),
		same("lines with CRLF and a byte-order mark", "\ufeff"+one+"\r\n"+two, "none"),
		same("an array", "[\n  "+one+" ,\n  "+two+"\n]\n", "none"),
		same("objects end to end", one+two, "none"),
		same("objects that are spread out", "{\n \"a\" : 1,\n \"b\" : \"x\"\n}\n{\n \"a\" : 2\n}", "none"),
		same("compressed", gzipped(t, lines(one, two)), "none"),
		same("arrays of arrays", `[["a","b"],[1,"x"],[2,null]]`, "none"),
		same("lines of arrays", lines(`["a","b"]`, `[1,"x"]`, `[2,null]`), "none"),
		same("records in a document", `{"data":[`+one+","+two+`],"page":{"n": 1},"next":null}`, `were left out: "page": {"n":1}, "next": null`),
		same("the usual key among other arrays", `{"data":[`+one+","+two+`],"errors":[],"links":[{"rel":"a long link to the next page"}]}`, `"errors": [], "links"`),
		same("a path that is set", `{"x":[{"z":1}],"y":{"n":1,"in":[`+one+","+two+`]}}`, `"x": [{"z":1}], "y.n": 1`, "records_path=[y, in]"),
		{name: "a path that is not there", file: `{"rows":[]}`, set: list("records_path=data"), fails: `its keys are: "rows"`},
		{name: "one object", file: `{"id":7,"parts":[{"n":1}]}`, columns: "id int64, parts list<struct<n: int64>>", rows: list(`7|[{"n":1}]`), notice: "none"},
		{name: "an empty array", file: "[]", notice: "none"},
		{name: "an array of values", file: "[1, 2.5]", columns: "value float64", rows: list("1.0", "2.5")},
		{name: "a table that starts with a bracket", file: "[id],[name]\n1,a\n", columns: "[id] int64, [name] string", rows: list("1|a")},
		{name: "types", file: `{"i":9223372036854775807,"q":"12","d":"2025-01-31","t":true,"e":"","s":{"l":[[1],[],null,[2.5]]},"n":null}`,
			columns: "i int64, q string, d date32, t bool, e string, s struct<l: list<list<float64>>>, n string", rows: list(`9223372036854775807|12|2025-01-31|true||{"l":[[1.0],[],null,[2.5]]}|∅`)},
		{name: "integers keep every digit", file: `{"i":123456789012345678901234567890}`, rows: list("123456789012345678901234567890")},
		{name: "escapes", file: `{"k\u00e9\"":"a\"\\\/\n\ud83d\ude00"}`, columns: `ké" string`, rows: list(`a"\/\n😀`)},
		{name: "half a surrogate pair", file: `{"a":"\ud83d"}`, rows: list("\ufffd|" + `{"line":1,"raw":"{\"a\":\"\\ud83d\"}"…`)},
		{name: "what Python writes for no number", file: lines(`{"a":1.5,"b":"x"}`, `{"a":NaN,"b":NaN}`), rows: list("1.5|x", "∅|∅"), notice: "read as null"},
		{name: "keys after the sample", file: lines(`{"s":{"x":1}}`, `{"n":null}`, `{"s":{"y":"2025-01-01"},"n":5}`), sample: 1,
			columns: "s struct<x: int64, y: date32>, n int64", rows: list(`{"x":1,"y":null}|∅`, "∅|∅", `{"x":null,"y":"2025-01-01"}|5`)},
		{name: "values of another kind", file: lines(`{"n":1,"t":"x","s":{"l":[1]}}`, `{"n":"2","t":3,"s":{"l":[4,"y"]}}`, `{"s":[5]}`), sample: 1,
			rows: list(`1|x|{"l":[1]}`, `∅|∅|{"l":[4,null]}|{"line":2,"values":{"n":"2","t":"3","s.l[1]":"y"}…`, `∅|∅|∅|{"line":3,"values":{"s":"[5]"}…`)},
		{name: "a repeated key", file: lines(one, `{"a":2,"a":3}`), rows: list("1|x", `2|∅|{"line":2,"raw":"{\"a\":2,\"a\":3}","reason":"the key a is repeated…`)},
		{name: "a broken line", file: lines(one, `{"a":5,"new":[{"b`, two), columns: "a int64, b string", rows: list("1|x", `∅|∅|{"line":2,"raw":"{\"a\":5,\"new\":[{\"b"…`, "2|∅")},
		{name: "a broken first line", file: lines(`{"a":`, one, two), rows: list(`∅|∅|{"line":1…`, "1|x", "2|∅")},
		{name: "a cut document", file: "[\n" + one + ",\n" + `{"a":2`, fails: "line 3: the JSON is truncated: it ends at column 7"},
		{name: "an array that is never closed", file: "[" + one, fails: "truncated"},
		{name: "a broken document", file: "[\n" + one + ",\n]", fails: "line 3: the JSON is not valid at column 1"},
		{name: "a document under a comment", file: "// export\n[\n" + one + "\n]", fails: "line 1: the JSON is not valid at column 1"},
		{name: "too deep", file: `{"a":{"b":{"c":1}}}`, set: list("max_depth=2"), fails: "raise `max_depth`"},
	})
}

func TestKeysThatKeepChanging(t *testing.T) {
	for _, tt := range []struct {
		name, record        string
		sample, mostColumns int
	}{
		{"in the sample", `{"id":1,"m":{"k%d":1}}`, 0, 2},
		{"after it", `{"id":1,"m":{"k%d":1}}`, 1, 1010},
		{"at the top", `{"k%d":1}`, 0, 520},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var file strings.Builder
			for i := range 1500 {
				fmt.Fprintf(&file, tt.record+"\n", i)
			}
			options := optionsFor(t)
			options.tuning.Sample = tt.sample
			got, _ := load(t, strings.NewReader(file.String()), options, nil)
			if count := strings.Count(got.columns(), "k"); got.err != nil || count > tt.mostColumns {
				t.Fatalf("%d columns, error %v", count, got.err)
			}
			for i, row := range got.json {
				if !strings.Contains(strings.ReplaceAll(row, `\`, ""), fmt.Sprintf(`"k%d":1`, i)) {
					t.Fatalf("row %d lost its key", i)
				}
			}
		})
	}
}
