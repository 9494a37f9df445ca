package parse

import (
	"io"
	"strings"
	"testing"
)

const (
	shops  = "shop,units\nLeeds,4\nYork,6\nHull,9\n"
	crew   = "name,role,since\nA,buyer,2019\nB,driver,2021\n"
	levels = "time,level\n2026-03-02 10:00,0.5\n2026-03-02 11:00,0.6\n2026-03-02 12:00,0.7\n"
)

var (
	shopRows = list("Leeds|4", "York|6", "Hull|9")
	crewRows = list("A|buyer|2019", "B|driver|2021")
)

func TestStackedTables(t *testing.T) {
	const other = `other tables were not read: "2"`
	titled := "Sales\n" + shops + "Total,19\n\n== Staff ==\n\n" + crew + "\nSource: payroll\n"
	check(t, []example{
		{name: "after a gap", file: shops + "\n" + crew, rows: shopRows, notice: other},
		{name: "directly", file: shops + crew, rows: shopRows, notice: other},
		{name: "the longest is the main one", file: crew + "\n" + shops, rows: shopRows, notice: `not read: "1"`},
		{name: "narrower, directly", file: crew + shops, rows: shopRows, notice: `not read: "1"`},
		{name: "of the same shape", file: shops + "\npart,price\nnut,4\nbolt,5\n", rows: shopRows, notice: other},
		{name: "directly, with a name in common", file: shops + "shop,returns\nLeeds,1\nYork,0\n", rows: shopRows, notice: other},
		{name: "of words", file: shops + "\ncode,meaning\nA,open\nB,shut\n", rows: shopRows, notice: other},
		{name: "with years for names", file: shops + "\nregion,2024,2025\nN,1,2\nS,3,4\n", rows: shopRows, notice: other},
		{name: "of one row", file: shops + "\nname,role,since\nA,buyer,2019\n", rows: shopRows, notice: other},
		{name: "padded by a spreadsheet", file: "shop,units,\r\nLeeds,4,\r\nYork,6,\r\nHull,9,\r\n,,\r\n" + crew, rows: shopRows, notice: other},
		{name: "with another delimiter", file: shops + "\nk;v\n1;2\n3;4\n", set: list("part=2"), rows: list("1|2", "3|4")},
		{name: "with CR", file: strings.ReplaceAll(shops+"\n"+crew, "\n", "\r"), set: list("part=2"), rows: crewRows},
		{name: "named by titles", file: titled, rows: shopRows, notice: `the rows are those of "Sales", and these other tables were not read: "Staff"`},
		{name: "with a footer of its own", file: titled, set: list("part=sales"), rows: shopRows, notice: `line 6 "Total,19"`},
		{name: "by title", file: titled, set: list("part=Staff"), rows: crewRows, notice: `line 8 "== Staff =="`},
		{name: "by position", file: titled, set: list("part=2"), rows: crewRows, notice: `line 14 "Source: payroll"`},
		{name: "the only one, by title", file: "Staff\n" + crew, set: list("part=Staff"), rows: crewRows},
		{name: "all", file: shops + "\n" + crew, set: list(`part="*"`), rows: list("Leeds|4|1…", "York…", "Hull…", "∅|∅|2|A|buyer|2019", "∅…")},
		{name: "lines that are set are physical", file: titled, set: list("part=2", "header_row=10"), rows: crewRows},
		{name: "lines that are set place one table", file: shops + "\n" + crew, set: list("header_row=6"), rows: crewRows, notice: "skipped as preamble"},
		{name: "in an archive", file: zipOf(t, "a.csv", titled), set: list("part=Staff"), rows: crewRows},
	})
	checkFeeds(t, []feedExample{
		{example{name: "the feed's table is the main one", rows: append(crewRows, crewRows...)}, list(crew, shops+"\n"+crew)},
	})
}

func TestOneTableIsNotCut(t *testing.T) {
	for name, file := range map[string]string{
		"facts":                    "site,north\nserial,1234\nmodel,LX\n\n" + levels,
		"facts that are numbers":   "site,north\nserial,1234\ninterval,60\n\n" + levels,
		"facts above plain counts": "site,north\nserial,1234\ninterval,60\n\nt,v\n1,5\n2,6\n3,7\n",
		"facts that are words":     "site,north\nmodel,LX\nowner,Ann\n\n" + shops,
		"a list of channels":       "no,name,unit\n1,time,s\n2,level,m\n\n" + levels,
		"years in a row":           "shop,from,to\nA,1,2\nB,3,4\n\nC,2019,2020\nD,5,6\nE,7,8\n",
		"a summary above":          "account,currency,balance\n1234,EUR,10.50\n\n" + levels,
		"facts below":              shops + "\nPrepared by,Ann\nChecked by,Bo\nSent to,Cy\n",
		"mixed facts below":        shops + "\nAuthor,Ann\nDate,2026-03-02\nPages,2\n",
		"totals below":             levels + "\nTotal in,Total out,Count\n1,2,3\n",
		"a repeated header":        shops + "\n" + shops + shops,
		"repeated units":           strings.Repeat("t,depth,temp\ns,m,degC\n1,2,3\n4,5,6\n", 2),
		"gaps between rows":        "shop,units\nLeeds,4\nBath,1\n\nYork,6\n\nHull,pending\nEly,2\nRye,3\n",
		"gaps between words":       "a,b,c\nd,e,f\ng,h,i\n\nj,k,l\nm,n,o\np,q,r\n",
		"a bad row":                shops + "Bath,pending\nEly,2\nRye,3\n",
		"a logger's message":       levels + "restart,watchdog\n2026-03-02 13:00,0.5\n2026-03-02 14:00,0.5\n",
		"a table in a value":       "k,text\n1,a\n2,b\n3,\"x\n\n" + crew + "\"\n",
	} {
		r, err := Open(strings.NewReader(file), Options{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if parts := r.Report().Parts; parts != nil || r.Close() != nil {
			t.Errorf("%s: the parts are %v", name, parts)
		}
	}
}

func TestStackedTablesAndTheSample(t *testing.T) {
	const rows = 20_000
	options := optionsFor(t)
	options.tuning.Sample = 1 << 10
	got := everyWay(t, crew+"\nshop,units\n"+strings.Repeat("Leeds,4\n", rows), options)
	if len(got.rows) != rows || got.lines[rows-1] != rows+5 {
		t.Errorf("the last table has %d rows, and the notices are %v", len(got.rows), got.notices)
	}
	got = everyWay(t, "shop,town\n"+strings.Repeat("Elm,Leeds\n", rows)+"\nname,role\nA,buyer\nB,driver\n", options)
	if want := "another table may start on line 20003"; !strings.Contains(strings.Join(got.notices, "\n"), want) {
		t.Errorf("got %v, want %q", got.notices, want)
	}
}

func TestPinnedSettingsKeepTheStackedTable(t *testing.T) {
	text := shops + "\nStaff\n" + crew
	for _, file := range list(text, crew+"\n"+shops, zipOf(t, "a.csv", text)) {
		r, err := Open(strings.NewReader(file), Options{})
		for err == nil {
			_, err = r.Next()
		}
		if err != io.EOF {
			t.Fatal(err)
		}
		example{rows: shopRows}.verify(t, everyWay(t, file, Options{Settings: r.Pinned(), Origins: true}))
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	}
}

func FuzzStack(f *testing.F) {
	f.Add("Sales\n" + shops + "Total,19\n\nStaff\n" + crew + levels)
	f.Add(shops + "\x00\x00\x00" + crew + "C,\x00\x00\x00\x00\r\n\r\nk;v\n1;2\n3;4")
	f.Fuzz(func(t *testing.T, file string) {
		everyWay(t, file, optionsFor(t))
		everyWay(t, file, optionsFor(t, "part=Staff"))
	})
}

func TestStackedTablesAreAlignedEachItsOwnWay(t *testing.T) {
	const file = "Station     Temp  Rain\nLeeds       12.5   0.2\nNew York    14.1\nYork        11.0   1.4\nBath               0.8\n\n" +
		"Sensor  Serial   Battery  Signal\nA1      88213    3.6      -70\nB2      88214    3.5      -81\n"
	check(t, []example{
		{name: "the first", file: file, rows: list("Leeds|12.5|0.2", "New York|14.1|∅", "York|11.0|1.4", "Bath|∅|0.8"), notice: "were not read"},
		{name: "the second", file: file, set: list("part=2"), rows: list("A1|88213|3.6|-70", "B2|88214|3.5|-81")},
	})
}

func TestWhatFollowsAGap(t *testing.T) {
	const scores = "name,team,score\nAnn,Red,1.5\nBob,Red,2.5\n\n"
	check(t, []example{
		{name: "a row with a word for its value", file: scores + "Di,Blue,late\nEd,Blue,4.5\nFay,Blue,5.5\n", rows: list("Ann…", "Bob…", "Di|Blue|∅…", "Ed…", "Fay…")},
		{name: "a row with no value", file: scores + "Di,Blue,absent\nEd,Pink,4.5\nFay,Pink,5.5\n", rows: list("Ann…", "Bob…", "Di|Blue|∅…", "Ed…", "Fay…")},
		{name: "a table of the same years", file: "Revenue\nRegion,2022,2023\nN,1.5,2.5\nS,3.5,4.5\n\nCosts\nDept,2022,2023\nIT,5.5,6.5\nHR,7.5,8.5\n",
			set: list("part=Costs"), rows: list("IT|5.5|6.5", "HR|7.5|8.5")},
	})
}
