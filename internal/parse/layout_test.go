package parse

import (
	"encoding/json"
	"strings"
	"testing"

	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
	"arrowfeed/internal/schema"
)

const (
	facts    = "model,TL-2\nserial,4021\nzone,UTC\nsamples,12\noffset,-3\nlat,51.6\nlong,-12.1\n"
	probes   = "S1,1.5,2.5\nS2,3.5,4.5\nS3,5.5,6.5\n"
	hourly   = "2025-01-01 10:00,1.5\n2025-01-01 11:00,2.5\n2025-01-01 12:00,3.5\n"
	nextHour = "2025-01-01 13:00,4.5\n"
)

func TestAShortTableUnderFacts(t *testing.T) {
	const columns = "at timestamp[us], level float64"
	row := list("2025-01-01T13:00:00|4.5")
	check(t, []example{
		{name: "as wide as the facts", file: facts + "at,level\n" + nextHour, columns: columns, rows: row, notice: `line 7 "long,-12.1"`},
		{name: "with units", file: facts + "at,level\n,m\n" + nextHour, columns: columns + " (m)", rows: row},
		{name: "names like units, under a fact in words", file: facts + "battery,good\nt,mg\n" + nextHour, columns: "t timestamp[us], mg float64", rows: row},
		{name: "names over units", file: facts + "time,level\ns,m\n1,2\n", columns: "time int64 (s), level int64 (m)", rows: list("1|2")},
		{name: "wider than the facts", file: facts + "probe,low,high\nS1,1,2\n", columns: "probe string, low int64, high int64", rows: list("S1|1|2")},
		{name: "with keys of its own, after a gap", file: facts + "\nprobe,level\nS1,2\n", columns: "probe string, level int64", rows: list("S1|2")},
		{name: "with another delimiter", file: strings.ReplaceAll(facts, ",", ":\t") + "at,level\n" + nextHour, columns: columns, rows: row},
		{name: "under lone lines", file: "Serial:\n4021\nSite:\nWeir\nLEVEL\nUnit: m\nat,level\n" + nextHour, columns: columns, rows: row},
		{name: "above a total", file: facts + "probe;low;high\nS1;1,5;2\nTotal;1,5;2\n", rows: list("S1|1.5|2")},
		{name: "above more facts", file: facts + "probe,low,high\nS1,1,2\n\nchecked,yes\n", columns: "probe string, low int64, high int64", rows: list("S1|1|2")},
		{name: "aligned between rules", file: "==========\n  n  low high\n----------\n  1  2.5  3.5\n", columns: "n int64, low float64, high float64", rows: list("1|2.5|3.5")},
		{name: "in a workbook", file: xlsxtest.Workbook(t, sheetOf(facts+"n,level\n1,4.5\n")), columns: "n int64, level float64", rows: list("1|4.5")},
		{name: "mixed values are no preamble by themselves", file: "name,note\nOak,tall\nElm,5\nAsh,old\nFir,7\n", rows: list("Oak|tall", "Elm|5", "Ash|old", "Fir|7")},
		{name: "nor are words above a key that is a number", file: "sku,name\nA-1,Bolt\nA-2,Nut\nA-3,Cog\n12,Pin\n", rows: list("A-1|Bolt", "A-2|Nut", "A-3|Cog", "12|Pin")},
		{name: "nor words above rows that are too long", file: "name,note\nAl,hi\nBo,yo\nCy,ok\nDi,red,green\nEd,lot,5\n", rows: list("Al|hi", "Bo|yo", "Cy|ok", "Di|red|…", "Ed|lot|…")},
		{name: "values of one kind are a table", file: "name,qty\nOak,1\nElm,2\nYew,4\n\nFir,lots\nAsh,3\n", rows: list("Oak|1", "Elm|2", "Yew|4", "Fir|lots", "Ash|3")},
	})
}

func TestApostrophesAndPadding(t *testing.T) {
	check(t, []example{
		{name: "two rows apart", file: "k,v,n\n1,'tis dry,3\n2,the pumps',4\n", rows: list("1|'tis dry|3", "2|the pumps'|4")},
		{name: "around one value of several", file: "k,v\n1,'Oak'\n2,Elm\n", rows: list("1|'Oak'", "2|Elm")},
		{name: "around every value of a column", file: "k,v\n1,'Oak'\n2,NULL\n3,'Elm'\n", rows: list("1|Oak", "2|NULL", "3|Elm")},
		{name: "around every name", file: "'k','v'\n1,2\n", columns: "k int64, v int64", rows: list("1|2")},
		{name: "hiding a delimiter", file: "k,v\n1,'Oak, red'\n2,Elm\n3,Ash\n", rows: list("1|Oak, red", "2|Elm", "3|Ash")},
		{name: "spaces inside quotes are no padding", file: "k,v\n7,\"a, b\"\n", set: list("trim=false"), rows: list("7|a, b")},
		{name: "a row that lacks the padding", file: "k, v\n1,a\n2, b\n3, c\n4, d\n", set: list("trim=false"), columns: "k int64, v string", rows: list("1|a", "2|b", "3|c", "4|d")},
		{name: "amounts and bounds are no names", file: "R$5,≤0.5,\"20,-\"\nR$6,≤0.5,\"30,-\"\n", set: list("infer_types=false"), rows: list("R$5|≤0.5|20,-", "R$6|≤0.5|30,-")},
	})
}

func sheetOf(text string) string {
	return xlsxtest.Sheet(strings.Split(strings.ReplaceAll(strings.TrimSpace(text), ",", "|"), "\n")...)
}

// openAfter opens a file with the layout that an earlier one proved, as the ledger would hand it back.
func openAfter(t *testing.T, earlier, file string, set ...string) *Reader {
	t.Helper()
	options := optionsFor(t, set...)
	options.Feed.Layout = layoutOf(t, earlier)
	r, err := Open(strings.NewReader(file), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func layoutOf(t *testing.T, file string) (layout schema.Layout) {
	t.Helper()
	r, err := Open(strings.NewReader(file), optionsFor(t))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	written, err := json.Marshal(r.Layout())
	if err != nil || json.Unmarshal(written, &layout) != nil || !layout.Equal(r.Layout()) {
		t.Fatalf("the layout does not read back: %v\n%s", err, written)
	}
	return layout
}

func readAfter(t *testing.T, earlier, file string, set ...string) outcome {
	t.Helper()
	options := optionsFor(t, set...)
	options.Feed.Layout = layoutOf(t, earlier)
	if options.Feed.Layout.Table == nil {
		t.Fatal("the earlier file proved no layout")
	}
	return everyWay(t, file, options)
}

func TestAFileIsReadAsItsFeedRemembers(t *testing.T) {
	const comments = "# probe 7\n# made today\n"
	named := "probe,low,high\n"
	long := facts + named + strings.Repeat(probes, 6)
	towerHead := towerFile[:strings.Index(towerFile, `"2025`)]
	for _, tt := range []struct {
		earlier string
		example
	}{
		{long, example{name: "a failed row under a preamble", file: "site,Weir\n" + facts + named + "S4,ERR,OVF\n", rows: list("S4|ERR|OVF")}},
		{long, example{name: "a short row under a preamble", file: facts + named + "S4,1\n", rows: list("S4|1|∅|…")}},
		{long, example{name: "a header alone", file: facts + named, columns: "probe string, low string, high string"}},
		{xlsxtest.Workbook(t, sheetOf(long)), example{name: "a workbook", file: xlsxtest.Workbook(t, sheetOf(facts+named+"S4,ERR,ERR\n")), rows: list("S4|ERR|ERR")}},
		{facts + "\nprobe,level\nS1,1\nS2,2\nS3,3\n", example{name: "keys and values under facts", file: facts + "probe,level\nS4,4\n", rows: list("S4|4")}},
		{towerFile + strings.TrimPrefix(towerFile, towerHead), example{name: "units and other headings", file: towerHead + "ERR,ERR,OVF,OVF\n", rows: list("ERR|ERR|OVF|OVF"), notice: "line 4"}},
		{probes, example{name: "failed values are no header", file: "S1,ERR,ERR\nS2,1,2\n", rows: list("S1|ERR|ERR", "S2|1|2")}},
		{"S1,1.5,2.5\n", example{name: "nor on their own", file: "S1,ERR,ERR\n", rows: list("S1|ERR|ERR")}},
		{"S1,1\nS2,2\n", example{name: "nor beside a label like the next", file: "S1,dry\nS2,2\n", rows: list("S1|dry", "S2|2")}},
		{comments + probes, example{name: "no header, under comments", file: comments + "S1,ERR,ERR\n", rows: list("S1|ERR|ERR")}},
		{comments + probes, example{name: "comments alone", file: comments}},
		{"land,2019,2020\nA,5,6\nB,7,8\n", example{name: "a header of numbers", file: "land,2019,2020\nC,1999,2001\n", columns: "land string, 2019 int64, 2020 int64", rows: list("C|1999|2001")}},
		{"k,v\n1,Oak\n2,Elm\n", example{name: "apostrophes around the only value", file: "k,v\n3,'Ash'\n", rows: list("3|'Ash'")}},
		{"k,v\n1,Oak\n2,Elm\n", example{name: "an escape that is new", file: "k,v\n3,\"a \\\"b\\\", c\"\n", rows: list(`3|a "b", c`)}},
		{"\"x\",\"y\"\n\"1\",5,6\n\"2\",5,6\n\"3\",5,6\n", example{name: "row numbers with no name", file: "\"x\",\"y\"\n\"4\",5,6\n", columns: "col_0 int64, x int64, y int64", rows: list("4|5|6")}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			tt.verify(t, readAfter(t, tt.earlier, tt.file))
			if reason := openAfter(t, tt.earlier, tt.file).Describe().Reasons["header_row"]; !strings.Contains(reason, "earlier files") {
				t.Errorf("the reason is %q", reason)
			}
		})
	}
}

func TestAFileThatDiffersIsReadAsItIsAlone(t *testing.T) {
	named := "probe,low,high\n" + probes
	for _, tt := range []struct {
		name, earlier, file string
		set                 []string
	}{
		{name: "another delimiter", earlier: named, file: strings.ReplaceAll(named, ",", ";")},
		{name: "another delimiter, and no header", earlier: "S1,1\nS2,2\n", file: "S1;1,5\nS2;2,5\n"},
		{name: "tabs for blanks", earlier: "a b c\n1 2 3\n4 5 6\n7 8 9\n", file: "a\tb\tc\n1\t\t3\n4\t5\t6\n"},
		{name: "an added column", earlier: named, file: "probe,low,high,n\nS1,1,2,3\n"},
		{name: "an added column, and no header", earlier: probes, file: "S1,1,2,3\n"},
		{name: "a dropped column", earlier: named, file: "probe,low\nS1,1\n"},
		{name: "another order", earlier: named, file: "low,probe,high\n1,S1,2\n"},
		{name: "a header where there was none", earlier: probes, file: named},
		{name: "a header alone where there was none", earlier: probes, file: "probe,low,high\n"},
		{name: "a header in a comment where there was none", earlier: probes, file: "# " + named},
		{name: "years for a header where there was none", earlier: probes, file: "probe,2019,2020\n" + probes},
		{name: "no header where there was one", earlier: named, file: probes},
		{name: "units where there were none", earlier: named, file: "probe,low,high\n,m,m\n" + probes},
		{name: "other units", earlier: "at,level\n,m\n" + hourly, file: "at,level\n,ft\n" + nextHour},
		{name: "rows above the header", earlier: facts + "at,level\n" + hourly, file: hourly + "at,level\n" + hourly},
		{name: "an error page", earlier: probes, file: "Service unavailable\n"},
		{name: "no bytes", earlier: named},
		{name: "header is false", earlier: named, file: named, set: list("header=false")},
		{name: "header is true", earlier: probes, file: probes, set: list("header=true")},
		{name: "a first row is set", earlier: named, file: named, set: list("first_data_row=3")},
		{name: "a delimiter is set", earlier: named, file: named, set: list("delimiter=semicolon")},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got := readAfter(t, tt.earlier, tt.file, tt.set...)
			if want := everyWay(t, tt.file, optionsFor(t, tt.set...)); got.String() != want.String() {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestWhatProvesNoLayout(t *testing.T) {
	for _, file := range []string{
		"", "at,level\n", "Service unavailable\n", "503,Service unavailable\n", "Not found\nTry again\nlater\nor call us\n",
		"S1,ERR,ERR\n" + probes, "from,to\nOslo,Rome\n", facts + "at,level\n", facts + "at,level\n" + nextHour,
	} {
		if layout := layoutOf(t, file); layout.Table != nil {
			t.Errorf("%q proves %+v", file, layout.Table)
		}
	}
	if layout := openAfter(t, probes, "a,b\n1,2\n").Layout(); layout.Table != nil {
		t.Errorf("one row replaces a layout with %+v", layout.Table)
	}
}

func TestALayoutIsTheSameFromFileToFile(t *testing.T) {
	first := facts + "at,level\n" + hourly
	second := "site,Weir\n" + first + nextHour
	want := layoutOf(t, first)
	if alone, recalled := layoutOf(t, second), openAfter(t, first, second).Layout(); !alone.Equal(want) || !recalled.Equal(want) {
		t.Errorf("got %+v alone and %+v in the feed, want %+v", alone.Table, recalled.Table, want.Table)
	}
}
