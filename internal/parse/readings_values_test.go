package parse

import (
	"fmt"
	"strings"
	"testing"

	"arrowfeed/internal/schema"
)

const longKeys = "layout: long, name_column: n, value_column: v, instrument: {name: A}"

// valuesOf is a file with the one variable v, all at one time.
func valuesOf(cells ...string) string {
	file := "at,n,v\n"
	for _, cell := range cells {
		file += fmt.Sprintf("2026-01-01,v,%q\n", cell)
	}
	return file
}

// valueRows are rows of that variable, each given from `value` on.
func valueRows(rests ...string) (rows []string) {
	for _, rest := range rests {
		rows = append(rows, "2026-01-01T00:00:00|A|v|"+rest)
	}
	return rows
}

func TestValuesKeepTheirMeaning(t *testing.T) {
	wide := func(more string) []string {
		return list("readings={emit: values, instrument: {name: A}, timestamp: {columns: at}, variables: [{column: v" + more + "}]}")
	}
	long := list("readings={emit: values, " + longKeys + "}")
	check(t, []example{
		{name: "amounts", set: wide(""), file: valuesOf("$1,234.50", "($20.00)", "(3)", "5", "-"), rows: valueRows("1234.5|∅|$", "-20.0|∅|$", "-3.0|∅|∅", "5.0|∅|∅", "∅|∅|∅")},
		{name: "amounts with a decimal comma", set: wide(""), file: valuesOf("9,90 €", "20,-", "250,00-"), rows: valueRows("9.9|∅|€", "20.0|∅|∅", "-250.0|∅|∅")},
		{name: "each row has its own sign", set: long, file: valuesOf("12.5%", "$3", "€4", "7"), rows: valueRows("12.5|∅|%", "3.0|∅|$", "4.0|∅|€", "7.0|∅|∅")},
		{name: "a declared number's sign is not the column's", set: wide(", type: number"), file: valuesOf("$5", "€6", "(7)"), rows: valueRows("5.0|∅|$", "6.0|∅|€", "-7.0|∅|∅")},
		{name: "a sign that the unit hides", set: wide(", unit: USD"), file: valuesOf("€6", "7"), rows: valueRows("6.0|€6|USD", "7.0|∅|USD")},
		{name: "notes and grades", set: wide(""), file: valuesOf("(0.03)", "65-", "1.5"), rows: valueRows("∅|(0.03)|∅", "∅|65-|∅", "1.5|∅|∅")},
		{name: "an amount with two readings", set: wide(""), file: valuesOf("$1.200"), rows: valueRows("∅|$1.200|∅"), notice: "set `decimal`"},
		{name: "the same among text", set: long, file: valuesOf("$1.200", "45%", "ok"), rows: valueRows("∅|$1.200|∅", "45.0|∅|%", "∅|ok|∅"), notice: "set `decimal`"},
		{name: "bounds and words", set: wide(""), file: valuesOf("1.50", "2.5", "3.5", "<0.05", "ERR"), rows: valueRows("1.5|∅|∅", "2.5|∅|∅", "3.5|∅|∅", "∅|<0.05|∅", "∅|ERR|∅")},
		{name: "versions", set: wide(""), file: valuesOf("1.10", "2.0.1", "1.9"), rows: valueRows("1.1|1.10|∅", "∅|2.0.1|∅", "1.9|∅|∅")},
		{name: "an exponent alone", set: wide(""), file: valuesOf("12E3"), rows: valueRows("∅|12E3|∅"), notice: "`type` to number or string"},
		{name: "an exponent among floats", set: wide(""), file: valuesOf("12E3", "1.5"), rows: valueRows("12000.0|∅|∅", "1.5|∅|∅")},
		{name: "floats of the long layout may be another variable's", set: long, file: valuesOf("12E3", "1.5"), rows: valueRows("∅|12E3|∅", "1.5|∅|∅"), notice: "`type` to number or string"},
		{name: "beside dotted dates", set: wide(""), file: "at,v\n13.02.2026,1.200\n", rows: list("2026-02-13T00:00:00|A|v|∅|1.200|∅"), notice: "set `decimal`"},
		{name: "a later column's evidence", set: wide(""), file: "at;v;w\n2026-01-01;1.200;1,5\n", rows: valueRows("1200.0|∅|∅")},
	})
}

func TestReadingsWithTwoDigitYears(t *testing.T) {
	const file = "at,n,v\n13/02/55,p,1\n"
	for _, layout := range list("readings={instrument: {name: A}, variables: [{column: v}]}", "readings={"+longKeys+"}") {
		check(t, []example{
			{name: "no century", file: file, set: list(layout), fails: "set `century_start`"},
			{name: "a century", file: file, set: list(layout, "century_start=1950"), rows: list("1955-02-13T00:00:00|A|1")},
			{name: "some in doubt", file: "at,n,v\n13/02/39,p,1\n13/02/40,p,2\n", set: list(layout, "date_order=dmy"), rows: list("2039-02-13T00:00:00|A|1", `∅|A|2|{"line":3…`)},
		})
		var feed schema.Memory
		load(t, strings.NewReader(file), optionsFor(t, layout, "century_start=1950"), &feed)
		later, _ := load(t, strings.NewReader(file), optionsFor(t, layout), &feed)
		example{rows: list("1955-02-13T00:00:00|A|1")}.verify(t, later)
	}
}

func TestDeclaredTypesOfReadingsReplaceAFeeds(t *testing.T) {
	const wide = "readings={instrument: {name: A}, variables: [{column: v%s}]}"
	const keyed = "readings={" + longKeys + ", key_columns: [at, k]}"
	for _, tt := range []struct {
		name          string
		before, after []string
		columns       string
	}{
		{"a variable", list(fmt.Sprintf(wide, "")), list(fmt.Sprintf(wide, ", type: string")), "v string"},
		{"a column", list(fmt.Sprintf(wide, "")), list(fmt.Sprintf(wide, ""), "columns=[{name: v, type: string}]"), "v string"},
		{"a long variable", list(keyed), list(keyed, "columns=[{name: p, type: string}]"), "k int64, p string"},
		{"a key", list(keyed), list(keyed, "columns=[{name: k, type: string}]"), "k string, p int64"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			const file = "at,k,n,v\n2026-01-01,5,p,1067\n"
			var feed schema.Memory
			load(t, strings.NewReader(file), optionsFor(t, tt.before...), &feed)
			got, _ := load(t, strings.NewReader(file), optionsFor(t, tt.after...), &feed)
			if !strings.HasSuffix(got.columns(), tt.columns) {
				t.Errorf("got\n%s", got)
			}
		})
	}
}

func TestASecondTextIsNotTheSameNumber(t *testing.T) {
	check(t, []example{{
		name: "declared", file: valuesOf("1.1", "1.10"), set: list("readings={" + longKeys + ", variables: [{column: v, type: string}]}"),
		rows: list(`2026-01-01T00:00:00|A|1.1|{"line":3,"values":{"v":"1.10"}…`),
	}})
}
