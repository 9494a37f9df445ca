package parse

import (
	"math/rand/v2"
	"strings"
	"testing"

	"arrowfeed/internal/parse/cells"
)

func TestLateKeys(t *testing.T) {
	const first = `{"k":0}` + "\n"
	check(t, []example{
		{name: "the first value gives the type", sample: 1, file: first + `{"v":1}` + "\n" + `{"v":"x"}`,
			columns: "k int64, v int64", rows: list("0|∅", "∅|1", `∅|∅|{"line":3,"values":{"v":"x"}…`)},
		{name: "an empty list waits for an element", sample: 1, file: first + `{"v":[]}` + "\n" + `{"v":[7]}`,
			columns: "k int64, v list<int64>", rows: list("0|∅", "∅|[]", "∅|[7]")},
		{name: "the whole of the first list types its elements", sample: 1, file: first + `{"v":[1,"a"]}`,
			columns: "k int64, v list<string>", rows: list("0|∅", `∅|["1","a"]`)},
		{name: "columns come in the order of their first values", sample: 1, file: first + `{"a":null,"b":1}` + "\n" + `{"a":true}`,
			columns: "k int64, b int64, a bool", rows: list("0|∅|∅", "∅|1|∅", "∅|∅|true")},
	})
}

func TestLateKeysDoNotDependOnTheBlockSize(t *testing.T) {
	values := []string{
		"null", "1", "2.5", `"x"`, `""`, `"NA"`, "true", `"2026-01-02"`, `"03/02/2026"`, `"13/02/2026"`,
		"[]", "[1]", `[null,"x"]`, "[[2.5]]", `[{"p":1}]`, "{}", `{"p":null}`, `{"p":1,"q":"x"}`, `{"q":[1]}`,
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		file := `{"k":0}` + "\n"
		for range 6 {
			var members []string
			for _, key := range r.Perm(3)[:r.IntN(4)] {
				members = append(members, `"`+"abc"[key:key+1]+`":`+values[r.IntN(len(values))])
			}
			file += "{" + strings.Join(members, ",") + "}\n"
		}
		read := func(block int) string {
			options := optionsFor(t)
			options.tuning.Sizes = cells.Sizes{Sample: 1, Block: block}
			got, _ := load(t, strings.NewReader(file), options, nil)
			return got.String()
		}
		for _, block := range []int{40, 1 << 10} {
			if got, want := read(block), read(1); got != want {
				t.Fatalf("in blocks of %d bytes,\n%sgives\n%s", block, file, difference(got, want))
			}
		}
	}
}
