package parse

import (
	"strings"
	"testing"
)

func TestRequiredColumns(t *testing.T) {
	const required = "columns=[{name: mg, required: true}]"
	const lacks = `the file lacks the required column "mg"; it has "k", "mg_l"; correct the file`
	set := list(required)
	readings := list(required, "readings={instrument: {name: A}}")
	check(t, []example{
		{name: "present and empty", set: set, file: "k,mg\n1,\n2,\n", rows: list("1|∅", "2|∅")},
		{name: "in another case", set: set, file: "k,MG\n1,2\n", rows: list("1|2")},
		{name: "another case that is declared itself", set: list("columns=[{name: mg, required: true}, {name: MG}]"), file: "k,MG\n1,2\n", fails: "lacks"},
		{name: "renamed", set: list("columns=[{name: mg, rename: dose, required: true}]"), file: "k,mg\n1,2\n", columns: "k int64, dose int64", rows: list("1|2")},
		{name: "made-up names", set: list("columns=[{name: a_2, required: true}]"), file: "a,a\n1,2\n", rows: list("1|2")},
		{name: "absent", set: set, file: "k,mg_l\n1,2\n", fails: lacks},
		{name: "absent from a header alone", set: set, file: "k,mg_l\n", fails: lacks},
		{name: "several absent", set: list("columns=[{name: a, required: true}, {name: b}, {name: c, required: true}]"), file: "k,v\n1,2\n", fails: `columns "a", "c";`},
		{name: "an empty file", set: set, file: ""},
		{name: "an empty array", set: set, file: "[]"},
		{name: "a key after the sample", set: set, sample: 1, file: lines(`{"k":1}`, `{"k":2}`, `{"mg":null}`), rows: list("1|∅", "2|∅", "∅|∅")},
		{name: "a key that never comes", set: set, sample: 1, file: lines(`{"k":1}`, `{"k":2}`, `{"mg_l":3}`), fails: lacks},
		{name: "readings that have it", set: readings, file: "at,mg\n2026-01-02 10:00,1\n", rows: list("2026-01-02T10:00:00|A|1…")},
		{name: "readings that lack it", set: readings, file: "at,mg_l\n2026-01-02 10:00,1\n", fails: `required column "mg"`},
	})
}

func TestATableThatLacksARequiredColumnDoesNotOpen(t *testing.T) {
	options := optionsFor(t, "columns=[{name: mg, required: true}]")
	options.tuning.Sample = 16
	_, err := Open(strings.NewReader("k,v\n"+strings.Repeat("1,2\n", 100)), options)
	if err == nil || !strings.Contains(err.Error(), "required") {
		t.Errorf("got %v", err)
	}
}
