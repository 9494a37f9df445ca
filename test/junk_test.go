package test

import (
	"strconv"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

const errorPage = `{"error":"rate limit exceeded"}`

// ends lists how each load of a key ended.
func ends(b *testbed.Bed, key string) string {
	var all []string
	for _, load := range b.Loads()[testbed.Source(key)] {
		all = append(all, load.Header("End"))
	}
	return strings.Join(all, " ")
}

func TestJunkReplacesNothing(t *testing.T) {
	t.Parallel()
	const table = "k,v\na,1\n"
	uploads := []struct {
		name, ends string
		versions   []string
	}{
		{"zero bytes", "ok failed", []string{table, ""}},
		{"blank lines", "ok failed", []string{table, "\n\n"}},
		{"an error page, then the file", "ok failed ok", []string{table, errorPage, "k,v\na,2\n"}},
		{"an empty object", "ok failed", []string{table, "{}"}},
		{"a header alone", "ok ok", []string{table, "k,v\n"}},
		{"an empty list, then junk", "ok ok failed ok", []string{`[{"k":"a"}]`, "[]", errorPage, `[{"k":"b"}]`}},
		{"an error with null for its list", "ok failed", []string{`{"data":[{"k":"a"}]}`, `{"error":"quota","data":null}`}},
		{"wrappers", "ok failed failed ok", []string{
			`{"status":"ok","data":[{"k":"a"}]}`,
			`{"status":"busy","results":[{"code":503}]}`,
			`{"error":"busy","details":[]}`,
			`{"status":"ok","data":[]}`,
		}},
		{"a message, then the file", "ok ok", []string{"No data for this period\n", table}},
		{"zero bytes, then the file", "ok ok", []string{"", table}},
		{"no header", "ok ok failed", []string{"S1,1.5\nS2,1.6\n", "S1,1.7\nS2,1.8\n", "S1,1.5,3\nS2,1.6,4\n"}},
		{"the columns of the feed's other files", "ok failed", []string{"x,y\n1,2\n", table}},
	}
	for kind, feeds := range map[string]string{"named": "feeds: [{name: f}]", "default": ""} {
		t.Run(kind, func(t *testing.T) {
			b := newBed(t, testbed.Options{Config: feeds})
			b.Worker()
			for i, upload := range uploads {
				key := strconv.Itoa(i)
				for _, version := range upload.versions {
					b.Load(key, version)
				}
				testbed.Equal(t, upload.name, ends(b, key), upload.ends)
			}
		})
	}
}

func TestOnlyForcingItsKeyLoadsJunk(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	b.Worker()
	b.Load("a.csv", "k,v\na,1\n")
	before := b.Run("schema", "--feed", "f")
	b.Load("a.csv", errorPage)
	testbed.Contains(t, b.Letters()[0].Reason, `only "error"`, "replay --force")

	b.Announce("a.csv")
	b.Run("backfill", "s3://landing/")
	b.Settle()
	for _, args := range [][]string{{"--failed"}, {"a.csv"}, {"--failed", "--force"}, {"--feed", "f", "--force"}, {"*.csv", "--force"}} {
		b.Run("replay", args...)
		b.Settle()
	}
	testbed.Equal(t, "loads", ends(b, "a.csv"), "ok"+strings.Repeat(" failed", 6))
	testbed.Equal(t, "rows", column(t, b, "v"), "1")
	testbed.Equal(t, "schema", b.Run("schema", "--feed", "f"), before)

	b.Run("replay", "--force", "a.csv")
	b.Settle()
	testbed.Equal(t, "rows", column(t, b, "error"), `"rate limit exceeded"`)
}

func TestReplayMayFindOtherColumns(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "parsers: {p: {delimiter: pipe}}\nfeeds: [{name: f, parser: p}]"})
	w := b.Worker()
	b.Load("a.csv", "k,v\na,1\n")
	w.Kill()
	b.Configure("feeds: [{name: f}]")
	b.Worker()
	b.Run("replay", "--feed", "f")
	b.Settle()
	testbed.Equal(t, "rows", column(t, b, "v"), "1")
}

func TestBlankJSONIsNoEmptyList(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "parsers: {p: {format: json}}\nfeeds: [{name: f, parser: p}]"})
	b.Worker()
	for _, version := range []string{`{"k":1}`, "\n", string(gzipped(t, nil)), " [ ]\n"} {
		b.Load("a.json", version)
	}
	testbed.Equal(t, "loads", ends(b, "a.json"), "ok failed failed ok")
}

func TestKeptVersionsAreNeverJunk(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f, on_overwrite: keep}]"})
	b.Worker()
	for _, version := range []string{"k,v\na,1\n", "", "x,y\n1,2\n"} {
		b.Load("a.csv", version)
	}
	testbed.Equal(t, "loads", story(b, "a.csv"), "1 ok 1; 2 ok 0; 3 ok 1")
}

func TestReadingsAreComparedByTheColumnsOfTheirFiles(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "parsers: {p: {readings: {}}}\nfeeds: [{name: f, parser: p}]"})
	b.Worker()
	b.Load("a.csv", "t,level\n2026-01-01 10:00,1.5\n")
	b.Load("a.csv", `{"timestamp":"2026-01-01 11:00","error":"busy"}`)
	b.Load("a.csv", "Service Unavailable\n")
	b.Load("a.csv", "t,level\n")
	testbed.Equal(t, "loads", ends(b, "a.csv"), "ok failed failed ok")
}
