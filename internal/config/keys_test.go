package config

import (
	"strings"
	"testing"
)

func TestFeedsThatSetPartShareAKey(t *testing.T) {
	cfg := parseText(t, buckets+`parsers: {part: {part: a}, sheet: {sheet: a}}
feeds:
  - {name: whole, match: "whole/*"}
  - {name: sheet, match: "sheet/*", parser: sheet}
  - {name: first, match: "*/*.zip", parser: part}
  - {name: between, match: "*/*.zip", parser: sheet}
  - {name: elsewhere, match: "other/*", parser: part}
  - {name: second, parser: part}
  - {name: rest}
`)
	for key, want := range map[string]string{
		"whole/a.zip": "whole", "sheet/a.zip": "sheet", "in/a.zip": "first second", "other/a.zip": "first elsewhere second", "a.csv": "second",
	} {
		feeds, err := cfg.Routes("landing", key)
		var names []string
		for _, feed := range feeds {
			names = append(names, feed.Name)
		}
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", key, got, err, want)
		}
	}
}

func TestTemporaryFilesAreIgnored(t *testing.T) {
	temporary := strings.Fields(`
		out/_temporary/0/_temporary/attempt_1/part-00000.csv _SUCCESS out/.part-0.csv.crc out/_metadata out/_started_4471 out/_committed_4471
		out/_spark_metadata/0 out/.spark-staging-5f/day=1/part-0.csv t/.hive-staging_hive_2026/-ext-10000/000000_0 t/__magic_job-1/a.csv
		t/_delta_log/00000.json t/.hoodie/20260302.commit t/day=1/.hoodie_partition_metadata t/.part-0-0.inprogress.9c1 a.csv._COPYING_
		a.csv.filepart a.csv.part A.CSV.TMP a.csv.crdownload .in.a.csv. in/~$book.xlsx in/.~lock.book.xlsx# in/.DS_Store t_$folder$`)
	data := strings.Fields(`
		out/part-00000-5f.c000.snappy.parquet out/part-00000 x.part1.csv x.part.csv a.tmp.csv tmp/a.csv temporary/a.csv a.tmp/b.csv
		_temporary_staff.csv _SUCCESS_RATES.csv _committed_orders.csv _metadata/a.csv _export.csv .in.csv crc.csv ~a.csv a//b.csv t/000000_0`)
	var events Events
	for _, key := range temporary {
		if !events.Ignores(key) {
			t.Errorf("%s is loaded", key)
		}
	}
	for _, key := range data {
		if events.Ignores(key) {
			t.Errorf("%s is ignored", key)
		}
	}
}

func TestIgnoreAddsToTheListAndTemporaryReplacesIt(t *testing.T) {
	for events, want := range map[string]string{
		"{ignore: ['*.bak']}":    "a.bak a.tmp",
		"{ignore: []}":           "a.tmp",
		"{temporary: ['*.bak']}": "a.bak",
		"{temporary: []}":        "",
	} {
		cfg := parseText(t, buckets+"events: "+events)
		var ignored []string
		for _, key := range []string{"a.bak", "a.csv", "a.tmp"} {
			if cfg.Events.Ignores(key) {
				ignored = append(ignored, key)
			}
		}
		if got := strings.Join(ignored, " "); got != want {
			t.Errorf("%s ignores %q, want %q", events, got, want)
		}
	}
}

func TestFaultsInAddedColumns(t *testing.T) {
	for columns, want := range map[string]string{
		"{value: x}":                               "[0].name: is required",
		"{name: _Rescued, value: x}":               "adds itself",
		"{name: _part, value: x}":                  "adds itself",
		"{name: a, value: x}, {name: A, value: y}": "[1].name: \"A\" names an earlier column",
		"{name: a}":                                "either value or key",
		"{name: a, value: x, key: (x)}":            "either value or key",
		"{name: a, key: '(x'}":                     "not a regular expression",
		"{name: a, key: '(?:x)'}":                  "has no group",
	} {
		_, err := Parse(Default(), "test.yaml", []byte(buckets+"feeds: [{name: f, add_columns: ["+columns+"]}]"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", columns, err, want)
		}
	}
}
