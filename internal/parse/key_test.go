package parse

import (
	"strings"
	"testing"

	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

func TestColumnsFromTheKey(t *testing.T) {
	for _, tt := range []struct {
		key string
		example
	}{
		{"x/day=2026-03-02/shop=New%20York%2F1/n=7/a=b.csv", example{file: "k\n1\n", columns: "k int64, day date32, shop string, n int64", rows: list("1|2026-03-02|New York/1|7")}},
		{"a=50%+x/b=__HIVE_DEFAULT_PARTITION__/c=007/f", example{file: "k\n1\n2\n", rows: list("1|50%+x|∅|007", "2|50%+x|∅|007")}},
		{"K=5/f", example{file: "k\n1\n", columns: "k int64", rows: list("1")}},
		{"n=5/f", example{file: "k\n1\n", set: list("partitions=false"), rows: list("1")}},
		{"n=5/f", example{file: "k\n1\n", set: list("columns=[{name: n, type: string, rename: shop}]"), columns: "k int64, shop string", rows: list("1|5"), notice: "none"}},
		{"n=5/f", example{file: `{"k":1}` + "\n" + `{"n":2}`, sample: 1, columns: "k int64, n int64, n_2 int64", rows: list("1|5|∅", "∅|5|2")}},
		{"n=5/f", example{file: "at,v\n2026-01-01 10:00,1\n", set: list("readings.instrument.name=A"), rows: list("2026-01-01T10:00:00|A|1|5")}},
		{"n=5/f", example{file: ""}},
	} {
		t.Run(tt.key, func(t *testing.T) {
			options := optionsFor(t, tt.set...)
			options.Key, options.tuning.Sample = tt.key, tt.sample
			tt.verify(t, everyWay(t, tt.file, options))
		})
	}
}

func TestKeyColumnsInAFeed(t *testing.T) {
	var feed schema.Memory
	read := func(key, file string) outcome {
		options := optionsFor(t)
		options.Key = key
		options.Settings.AddColumns = []settings.AddedColumn{{Name: "partner", Value: new(settings.Literal("acme"))}, {Name: "site", Key: `/(\w+)_\d+$`}}
		got, _ := load(t, strings.NewReader(file), options, &feed)
		return got
	}
	example{rows: list("1|2026-03-02|acme|north")}.verify(t, read("day=2026-03-02/north_01", "k\n1\n"))
	example{
		columns: "k int64, day date32, partner string, site string, w string",
		rows:    list(`2|∅|acme|∅|elm|{"values":{"day":"soon"}…`),
		notice:  `the key gives "soon"`,
	}.verify(t, read("day=soon/other", "w,k\nelm,2\n"))
}
