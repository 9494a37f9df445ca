package parse

import (
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"arrowfeed/internal/parse/settings"
)

const towerFile = `"TOA5","Weir","CR300","4021","CR300.Std.10","CPU:weir.CR300","512","Hourly"
"TIMESTAMP","RECORD","Level","Flow"
"TS","RN","m","l/s"
"","","Smp","Avg"
"2025-05-01 10:00:00",0,1.25,"NAN"
"2025-05-01 11:00:00",1,1.5,40.5
`

func detectionExamples() []example {
	const plain = "id int64, name string, amount float64"
	rows := list("1|Oak|2.5", "2|Elm|3.25", "3|Ash|4.0")
	table := func(separator string) string {
		return strings.ReplaceAll("id,name,amount\n1,Oak,2.5\n2,Elm,3.25\n3,Ash,4\n", ",", separator)
	}
	same := func(name, file, notice string) example {
		return example{name: name, file: file, columns: plain, rows: rows, notice: notice}
	}
	header, body, _ := strings.Cut(table(","), "\n")
	return []example{
		same("semicolons", table(";"), "none"),
		same("tabs", table("\t"), "none"),
		same("bars", table("|"), "none"),
		same("runs of blanks", table("   "), "none"),
		same("a space after each comma", table(", "), "none"),
		same("decimal commas", strings.ReplaceAll(table(";"), ".", ","), "none"),
		same("single quotes", "'id','name','amount'\n1,'Oak',2.5\n2,'Elm',3.25\n3,'Ash',4\n", "none"),
		same("a delimiter at the end of each line", strings.ReplaceAll(table(","), "\n", ",,\r\n"), "empty fields that have no name"),
		same("dashes for units", header+"\n,,-\n"+body, `line 2 ",,-"`),
		same("a sep line", "sep=;\n"+table(";"), `line 1 "sep=;"`),
		same("a title", "Timber, by lot\n\n"+table(","), `line 1 "Timber, by lot"`),
		same("a title padded by a spreadsheet", "Timber,,\n,,\n"+table(","), `line 1 "Timber,,"`),
		same("facts above", "Site,North\nExported,2025-01-01\n"+table(","), `line 2 "Exported,2025-01-01"`),
		same("many comments", strings.Repeat("# a, b, c\n", 5000)+table(","), "and 4900 more"),
		same("comments with several marks", "* probe 7\n# span = 0, 9\n# name = a b\n*END*\n"+table(","), `line 4 "*END*"`),
		same("a serial number over the names", "LG200,north,hourly\n"+table(","), `line 1 "LG200,north,hourly"`),
		same("a header in a comment", "# made today\n# "+table(","), `line 1 "# made today"`),
		same("a line under the header", header+"\n--,----,------\n"+body, `line 2 "--,----,------"`),
		same("a total", table(",")+"Total,,9.75\n", `footer (set `+"`footer`"+` to false to read it as rows): line 5 "Total,,9.75"`),
		same("notes after a gap", table(",")+"\nSource: the yard\nChecked\n", `line 6 "Source: the yard", line 7 "Checked"`),
		same("a count of rows", table(",")+"(3 rows)\n", `line 5 "(3 rows)"`),
		same("rows of bare separators at the end", table(",")+",,\n,,\n", `line 5 ",,"`),
		same("files joined end to end", header+"\n1,Oak,2.5\n"+header+"\n2,Elm,3.25\n3,Ash,4\n", "the header comes again, and was skipped, on line 3"),
		{name: "a logger's four rows of heading", file: towerFile, columns: "TIMESTAMP timestamp[us] (TS), RECORD int64 (RN), Level float64 (m), Flow float64 (l/s)",
			rows: list("2025-05-01T10:00:00|0|1.25|∅", "2025-05-01T11:00:00|1|1.5|40.5"), notice: "line 4"},
		{name: "units in brackets", file: "t,depth\n[s],[m]\n1,2\n", columns: "t int64 (s), depth int64 (m)", rows: list("1|2"), notice: "line 2"},
		{name: "a header of two rows", file: ",Air,,Soil,\nday,low,high,low,high\n1,2,3,4,5\n2,3,4,5,6\n",
			columns: "day int64, Air low int64, Air high int64, Soil low int64, Soil high int64", rows: list("1|2|3|4|5", "2|3|4|5|6"), notice: "joined into names"},
		{name: "no header", file: body, columns: "col_0 int64, col_1 string, col_2 float64", rows: rows, notice: "no header was found"},
		{name: "years as names", file: "land,2019,2020\nA,5,6\nB,7,8\n", columns: "land string, 2019 int64, 2020 int64", rows: list("A|5|6", "B|7|8")},
		{name: "years as values", file: "A,2019,5\nB,2020,6\n", rows: list("A|2019|5", "B|2020|6")},
		{name: "one name for a date and a time", file: "at level\n" + strings.Repeat("2025-01-01 10:00 5\n", 3), columns: "at date32, col_1 time64[us], level int64", rows: slices.Repeat(list("2025-01-01|10:00:00|5"), 3)},
		{name: "row numbers with no name", file: "\"x\",\"y\"\n\"1\",5,6\n\"2\",5,6\n\"3\",5,6\n", columns: "col_0 int64, x int64, y int64", rows: list("1|5|6", "2|5|6", "3|5|6")},
		{name: "a logger with no rows yet", file: towerFile[:strings.Index(towerFile, `"2025`)], columns: "TIMESTAMP string (TS), RECORD string (RN), Level string (m), Flow string (l/s)"},
		{name: "one row of a dead sensor", file: "\"TOA5\",\"x\"\nat,n,v\nTS,RN,m\n,,Avg\n2025-01-01 10:00,0,NAN\n", rows: list("2025-01-01T10:00:00|0|∅")},
		{name: "units and no rows", file: "time,level,flow\n,m,l/s\n", columns: "time string, level string (m), flow string (l/s)"},
		{name: "facts and no rows", file: "Account,123\nPeriod,Jan\n\nDate,Amount\n", columns: "Date string, Amount string"},
		{name: "titles and no rows", file: "Statement\nAccount: 1\nDate;Text;Amount\n", columns: "Date string, Text string, Amount string"},
		{name: "aligned names with spaces", file: "Time (s)  Temp (C)\n1.0       21.5\n2.0       22.5\n", columns: "Time (s) float64, Temp (C) float64", rows: list("1.0|21.5", "2.0|22.5")},
		{name: "and one over a date and a time", file: "Timestamp         Air Temp  RH\n" + strings.Repeat("2025-01-01 01:00  21.5      55\n", 2),
			columns: "Timestamp timestamp[us], Air Temp float64, RH int64", rows: slices.Repeat(list("2025-01-01T01:00:00|21.5|55"), 2)},
		{name: "addresses are no header", file: "ann@example.org,Ann\nbob@example.org,Bob\n", rows: list("ann@example.org|Ann", "bob@example.org|Bob")},
		{name: "a header that comes again as a value", file: "Oslo,open\nRome,shut\nOslo,shut\n", rows: list("Rome|shut", "Oslo|shut"), notice: "set `header` to false"},
		{name: "a size is no unit", file: "sku,size\nA1,M\nA2,10\nA3,12\n", rows: list("A1|M", "A2|10", "A3|12")},
		{name: "short names over misfits", file: "n,c\nCy,ERR\nDee,OFF\nEd,3\n", rows: list("Cy|ERR", "Dee|OFF", "Ed|3")},
		{name: "one column with commas", file: "name\nOak, red\nElm, wych\nAsh, common\n", rows: list("Oak, red", "Elm, wych", "Ash, common")},
		{name: "one column with colons", file: "mac\n00:1a:2b:3c:4d:5e\n00:1a:2b:3c:4d:5f\n00:11:22:33:44:55\n", rows: list("00:1a:2b:3c:4d:5e", "00:1a:2b:3c:4d:5f", "00:11:22:33:44:55")},
		{name: "numbered rows are no comments", file: "#1041,Acme,5\n1042,Bolt,6\n1043,Cog,7\n", rows: list("#1041|Acme|5", "1042|Bolt|6", "1043|Cog|7")},
		{name: "NULs after the last line", file: "a,b\n1,2\n" + strings.Repeat("\x00", 500), rows: list("1|2"), notice: "line 3"},
		{name: "whole numbers beside semicolons", file: "a;b\n1;x\n", rows: list("1|x"), notice: "none"},
		{name: "rows that use only the first column", file: "a,b,c\n1\n2\n3\n4\n", columns: "a int64, b string, c string", rows: list("1|∅|∅", "2|∅|∅", "3|∅|∅", "4|∅|∅")},
		{name: "all text", file: "from,to\nOslo,Rome\n", columns: "from string, to string", rows: list("Oslo|Rome"), notice: "none"},
		{name: "a mark in the data is no comment", file: "# orders\nref,name\n#1042,Acme\n#1043,Bolt\n", rows: list("#1042|Acme", "#1043|Bolt")},
		{name: "one column of names", file: "name\nRed Oak\nWych Elm\nCommon Ash\n", columns: "name string", rows: list("Red Oak", "Wych Elm", "Common Ash")},
		{name: "one column of decimal commas", file: "level\n1,5\n2,25\n3,5\n", columns: "level float64", rows: list("1.5", "2.25", "3.5")},
		{name: "one column of timestamps", file: "2025-01-01 10:00\n2025-01-01 11:00\n", rows: list("2025-01-01T10:00:00", "2025-01-01T11:00:00")},
		{name: "backslashes before quotes", file: "k,v\n1,\"a \\\"b\\\", c\"\n2,\"d\"\n", rows: list(`1|a "b", c`, "2|d"), notice: "none"},
		{name: "a path that ends in a backslash", file: "k,v,w\n1,\"C:\\a\\\",x\n2,\"C:\\b\\\",y\n", rows: list(`1|C:\a\|x`, `2|C:\b\|y`), notice: "none"},
		{name: "apostrophes are no quotes", file: "k,v,w\n1,'t Hooft,cats'\n2,b,c\n3,d,e\n", rows: list("1|'t Hooft|cats'", "2|b|c", "3|d|e")},
		{name: "a misfit in the first row", file: "name,qty\nOak,lots\nElm,2\nAsh,3\n", rows: list("Oak|lots", "Elm|2", "Ash|3")},
		{name: "misfits all across the first row", file: "name,a,b\nOak,ERR,ERR\nElm,2,3\nAsh,3,4\n", rows: list("Oak|ERR|ERR", "Elm|2|3", "Ash|3|4")},
		{name: "a misfit in the last row", file: table(",") + "x,Yew,5\n", rows: list("1|Oak|2.5", "2|Elm|3.25", "3|Ash|4.0", "x|Yew|5.0")},
		{name: "a last row that has only a name", file: "name,a,b\nRed Oak,1,2\nWych Elm,,\n", rows: list("Red Oak|1|2", "Wych Elm|∅|∅"), notice: "none"},
		{name: "a firm called Total", file: "firm,land,amount\nBolt,DE,1\nTotal,FR,2\n", rows: list("Bolt|DE|1", "Total|FR|2"), notice: "none"},
		{name: "a last line that is half written", file: "at,v\n2025-01-01 10:00,1\n2025-01-01 11:00,2\n2025-01-01 1", rows: list("2025-01-01T10:00:00|1", "2025-01-01T11:00:00|2", `∅|∅|{"line":4…`)},
		{name: "a total as a row, when asked", file: "k,v\na,1\nTotal,1\n", set: list("footer=false"), rows: list("a|1", "Total|1"), notice: "none"},
	}
}

func TestDetection(t *testing.T) { check(t, detectionExamples()) }

func TestPinnedSettingsGiveTheSameRows(t *testing.T) {
	for _, e := range append(detectionExamples(), readingsExamples()...) {
		t.Run(e.name, func(t *testing.T) {
			options := optionsFor(t, e.set...)
			want, _ := load(t, strings.NewReader(e.file), options, nil)
			if want.err != nil {
				return
			}
			r, err := Open(strings.NewReader(e.file), options)
			if err != nil {
				t.Fatal(err)
			}
			written, err := yaml.Marshal(r.Pinned())
			options.Settings = settings.Parser{}
			if err != nil || yaml.UnmarshalWithOptions(written, &options.Settings, yaml.Strict()) != nil || r.Close() != nil {
				t.Fatalf("the settings do not read back: %v\n%s", err, written)
			}
			got, _ := load(t, strings.NewReader(e.file), options, nil)
			example{columns: want.columns(), rows: want.rows}.verify(t, got)
		})
	}
}
