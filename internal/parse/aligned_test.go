package parse

import (
	"strings"
	"testing"

	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

const (
	ledgerNames = "Date        Text             Debit    Credit\n"
	ledgerRows  = `2026-02-02  Rent            900.00
2026-02-03  Invoice 17               1250.50
2026-02-04  Coffee beans     14.20
2026-02-05  Refund                     30.00
`
	ledgerColumns = "Date date32, Text string, Debit float64, Credit float64"
)

func ledgerAnd(more ...string) []string {
	return append(list("2026-02-02|Rent|900.0|∅", "2026-02-03|Invoice 17|∅|1250.5", "2026-02-04|Coffee beans|14.2|∅", "2026-02-05|Refund|∅|30.0"), more...)
}

func TestAlignedColumns(t *testing.T) {
	const ledger = ledgerNames + ledgerRows
	check(t, []example{
		{name: "empty cells", file: ledger, columns: ledgerColumns, rows: ledgerAnd(), notice: "none"},
		{name: "CRLF", file: strings.ReplaceAll(ledger, "\n", "\r\n"), columns: ledgerColumns, rows: ledgerAnd(), notice: "none"},
		{name: "titles and notes", file: "Example Bank plc\nStatement for account 12 of March\n\n" + ledger + "\nPrinted by the branch office on request\n",
			columns: ledgerColumns, rows: ledgerAnd(), notice: "footer"},
		{name: "a padded title", file: "EXAMPLE BANK                 STATEMENT\n" + ledger, columns: ledgerColumns, rows: ledgerAnd(), notice: "preamble"},
		{name: "the header again", file: ledger + ledger, rows: ledgerAnd(ledgerAnd()...), notice: "comes again"},
		{name: "a line that straddles", file: ledger + "2026-02-06  A text that overshoots-everything 5.00\n" + ledgerRows,
			rows: ledgerAnd(append(list(`2026-02-06|A text that…`), ledgerAnd()...)...)},
		{name: "names of several words", file: lines("Date       Time  Wind dir Speed", "2026-01-01 10:00      270   4.5", "2026-01-01 10:10      265   5.1"),
			columns: "Date date32, Time time64[us], Wind dir int64, Speed float64", rows: list("2026-01-01|10:00:00|270|4.5", "2026-01-01|10:10:00|265|5.1")},
		{name: "as many words as columns, but in their places", file: lines("Station     Temp  Rain", "Leeds       12.5   0.2", "New York    14.1", "Bath               0.8", "Hull"),
			rows: list("Leeds|12.5|0.2", "New York|14.1|∅", "Bath|∅|0.8", "Hull|∅|∅")},
		{name: "a number too wide", file: lines("Time   Temp  Press", "10:00   9.5  998.1", "10:10   9.7  998.3", "10:20 -1234.56  998.4", "10:30   9.9  998.6"),
			rows: list("10:00:00|9.5|998.1", "10:10:00|9.7|998.3", "10:20:00|-1234.56|998.4", "10:30:00|9.9|998.6")},
		{name: "characters, not bytes", file: lines("Ort          Höhe  Grad", "Zürich Süd    408   1.5", "Åre Östra           2.5", "Bern          540"),
			columns: "Ort string, Höhe int64, Grad float64", rows: list("Zürich Süd|408|1.5", "Åre Östra|∅|2.5", "Bern|540|∅")},
		{name: "a rule under each name", file: lines("id Full Name  Home Town", "-- ---------- ---------", " 1 Anna Smith York", " 2 Bert Jones", " 3            Hull"),
			columns: "id int64, Full Name string, Home Town string", rows: list("1|Anna Smith|York", "2|Bert Jones|∅", "3|∅|Hull")},
		{name: "one long rule", file: ledgerNames + strings.Repeat("=", 44) + "\n" + ledgerRows, columns: ledgerColumns, rows: ledgerAnd()},
		{name: "only text", file: lines("NAME     STATUS         PORTS     LAST SEEN", "web      Up two hours   http      today", "db       Exited                   last week", "cache    Up a day       redis     today"),
			columns: "NAME string, STATUS string, PORTS string, LAST SEEN string", rows: list("web|Up two hours|http|today", "db|Exited|∅|last week", "cache|Up a day|redis|today")},
		{name: "a name past its cells", file: lines("Disk    Size  Mounted on", "sda1      20  /", "sda2     100  /home"), columns: "Disk string, Size int64, Mounted on string", rows: list("sda1|20|/", "sda2|100|/home")},
		{name: "commas in every row", file: lines("Name            Balance", "Smith, Jo      1,250.50", "Jones, Albert  2,000.00", "Lee, Kim       3,100.25"),
			rows: list("Smith, Jo|1250.5", "Jones, Albert|2000.0", "Lee, Kim|3100.25")},
		{name: "an empty column", file: lines("item      note  qty", "nut               4", "big bolt          6"), columns: "item string, note string, qty int64", rows: list("nut|∅|4", "big bolt|∅|6")},
		{name: "row names", file: lines("       city  mean temp", "0  New York       1.50", "1     Leeds      22.25"),
			columns: "col_0 int64, city string, mean temp float64", rows: list("0|New York|1.5", "1|Leeds|22.25")},
		{name: "words that line up by chance", file: lines("Full Name      Start Date    Pay", "John Smith     2020-01-01     50", "Anna Jones     2021-01-01     61"),
			columns: "Full Name string, Start Date date32, Pay int64", rows: list("John Smith|2020-01-01|50", "Anna Jones|2021-01-01|61")},
		{name: "quotes that part the fields", file: lines("name         n", `"New York"   1`, `"Leeds"      3`), rows: list("New York|1", "Leeds|3")},
		{name: "no header", file: ledgerRows, rows: ledgerAnd()},
		{name: "units", file: lines("Site       Air temp   Rain", "               degC     mm", "Old Mill       12.5    0.2", "Quay                   0.4", "Hill top       11.5"),
			columns: "Site string, Air temp float64 (degC), Rain float64 (mm)", rows: list("Old Mill|12.5|0.2", "Quay|∅|0.4", "Hill top|11.5|∅")},
		{name: "units over one row", file: lines(" Temp SpCond Battery", "    C  mS/cm   volts", "23.42  0.100     5.3"),
			columns: "Temp float64 (C), SpCond float64 (mS/cm), Battery float64 (volts)", rows: list("23.42|0.1|5.3")},
		{name: "ragged blanks", file: lines("id name  v", "1 alpha  3.5", "22 be    4.5", "333  c 5.5"), rows: list("1|alpha|3.5", "22|be|4.5", "333|c|5.5")},
		{name: "a padded delimiter", file: lines("name    , qty", "big nut ,   4", "bolt    ,  16"), rows: list("big nut|4", "bolt|16")},
		{name: "blanks, told", file: lines("a    b    c", "1    2    3", "4         6", "7    8    9"), set: list("delimiter=whitespace"), rows: list("1|2|3", "4|6|∅|{…", "7|8|9")},
		{name: "widths", file: lines("AB12 3.5", "ÇD34 4.5 left", "EF"), set: list("widths=[2, 2, 4]", "header=false"),
			rows: list("AB|12|3.5", `ÇD|34|4.5|{"line":2,"extra":["left"]…`, "EF|∅|∅")},
		{name: "widths with a header", file: ledger, set: list("widths=[12, 14, 8, 10]"), columns: ledgerColumns, rows: ledgerAnd(), notice: "none"},
	})
}

func TestAlignedLinesPastTheHead(t *testing.T) {
	const copies = 300
	file := ledgerNames + strings.Repeat(ledgerRows, copies) + lines(
		"2026-02-06  Beans and a cup  14.20",
		"2026-02-07  Sale         123456.00",
		"2026-02-08 Tip 1.00 2.00",
		"2026-02-09  Overshooting-everything-by-far 5.00",
		"2026-02-10  Rent              1.00",
		"2026-02-11  Rent              1.00      2.00   and more",
		"2026-02-12  Rent              1.00")
	got := everyWay(t, file, optionsFor(t))
	got.rows = got.rows[4*copies:]
	example{rows: list("2026-02-06|Beans and a cup|14.2|∅", "2026-02-07|Sale|123456.0|∅", "2026-02-08|Tip|1.0|2.0",
		`2026-02-09|Overshooting-everything-by-far 5.00|∅|∅|{"line":1205,"raw":…`, "2026-02-10|Rent|1.0|∅",
		`2026-02-11|Rent|1.0|∅|{"line":1207,"raw":…`, "2026-02-12|Rent|1.0|∅")}.verify(t, got)
}

func TestAlignedFeeds(t *testing.T) {
	const ledger = ledgerNames + ledgerRows
	credit := "2026-02-06|Sale 18|∅|7.5"
	checkFeeds(t, []feedExample{
		{example{name: "one row", columns: ledgerColumns, rows: ledgerAnd(credit)}, list(ledger, ledgerNames+"2026-02-06  Sale 18                     7.50\n")},
		{example{name: "one row and no header", rows: ledgerAnd(credit)}, list(ledgerRows, "2026-02-06  Sale 18                     7.50\n")},
		{example{name: "cuts that move", columns: ledgerColumns, rows: ledgerAnd(credit)}, list(ledger, lines("Date       Text    Debit Credit", "2026-02-06 Sale 18         7.50"))},
	})
}

// FuzzAligned compares the fast way to cut lines with the Splitter, under positions that are detected or set.
func FuzzAligned(f *testing.F) {
	f.Add("2026-02-06  Zürich\t1 2\r\n\n   \nx", false)
	f.Add("2026-02-06  Sale 18      1234567.50  7 and more\n", true)
	f.Fuzz(func(t *testing.T, more string, told bool) {
		options := optionsFor(t)
		if told {
			options.Settings.Widths = []int{12, 14, 8, 10}
		}
		everyWay(t, more, options)
		options.Feed.Layout.Table = &schema.TableLayout{
			Delimiter: settings.Whitespace, Width: 4, Header: true, NameRows: 1, Headings: [][]string{strings.Fields(ledgerNames)},
			Spans: []schema.ColumnSpan{{End: 10, Values: true}, {Start: 12, End: 24}, {Start: 28, End: 34, Values: true}, {Start: 37, End: 44, Values: true}},
		}
		everyWay(t, ledgerNames+ledgerRows+more, options)
	})
}

func TestLogDirectives(t *testing.T) {
	const iis = "#Software: a server\n#Fields: s-ip cs-uri sc-status\n10.0.0.1 /a 200\n"
	const columns = "s-ip string, cs-uri string, sc-status int64"
	check(t, []example{
		{name: "blanks", file: iis, columns: columns, rows: list("10.0.0.1|/a|200")},
		{name: "blanks over tabs", file: "#Version: 1.0\n#Fields: s-ip cs-uri sc-status\n10.0.0.1\t/a b\t200\n", columns: columns, rows: list("10.0.0.1|/a b|200")},
		{name: "commas", file: "#Fields: s-ip,cs-uri,sc-status\n10.0.0.1,/a,200\n", columns: columns, rows: list("10.0.0.1|/a|200")},
		{name: "Zeek", file: "#separator \\x09\n#fields\tuid\tport\n#types\tstring\tport\nCa\t80\nCb\t443\n#close\t2026-03-02\n", columns: "uid string, port int64", rows: list("Ca|80", "Cb|443")},
		{name: "again", file: iis + iis, columns: columns, rows: list("10.0.0.1|/a|200", "10.0.0.1|/a|200"), notice: "comments were skipped"},
		{name: "again, with other fields", file: iis + "#Fields: sc-status s-ip\n404 10.0.0.2\n#Fields: s-ip port cs-uri\n10.0.0.3 80 /c\n" + iis,
			rows: list("10.0.0.1|/a|200", "10.0.0.2|∅|404", `10.0.0.3|/c|∅|{"line":7,"extra":["80"]…`, "10.0.0.1|/a|200")},
		{name: "no rows", file: "#Fields: a b\n", columns: "a string, b string"},
		{name: "a header of its own", file: "# Fields: the key, the value\nk,v\n1,2\n", columns: "k int64, v int64", rows: list("1|2")},
		{name: "a setting wins", file: iis, set: list("header=false"), columns: "col_0 string, col_1 string, col_2 int64", rows: list("10.0.0.1|/a|200")},
	})
}

func TestDelimitersOfSeveralCharacters(t *testing.T) {
	var examples []example
	for _, mark := range list("||", "|~|", "::", ";;", "~|~", "^^", "@@") {
		file := strings.ReplaceAll("id,name,qty\n1,nut,4\n2,,6\n3,big bolt,\n", ",", mark)
		examples = append(examples, example{name: mark, file: file, columns: "id int64, name string, qty int64", rows: list("1|nut|4", "2|∅|6", "3|big bolt|∅")})
	}
	check(t, append(examples, []example{
		{name: "its mark in a cell", file: "id||tags\n1||a|b\n2||c, d\n", columns: "id int64, tags string", rows: list("1|a|b", "2|c, d")},
		{name: "no header", file: "1::Up (2009)::4\n2::Heat: Two::5\n3::Big, Bad::3\n", rows: list("1|Up (2009)|4", "2|Heat: Two|5", "3|Big, Bad|3")},
		{name: "a named empty column", file: "a;b;c\n1;;3\n4;;6\n", rows: list("1|∅|3", "4|∅|6")},
		{name: "an empty column and no header", file: "1;;3\n4;;6\n", rows: list("1|∅|3", "4|∅|6")},
		{name: "a column with no name", file: "a;;c\n1;2;3\n4;;6\n", rows: list("1|2|3", "4|∅|6")},
		{name: "inside cells", file: "id,type\n1,std::a::b\n2,std::c::d\n", rows: list("1|std::a::b", "2|std::c::d")},
		{name: "inside the only column", file: "type\nstd::a::b\nstd::c::d\n", rows: list("std::a::b", "std::c::d")},
	}...))
	checkFeeds(t, []feedExample{{example{name: "remembered", rows: list("1|2", "3|4", "5|∅")}, list("a||b\n1||2\n3||4\n", "a||b\n5||\n")}})
}

func TestWideCharactersAreNotCutByPosition(t *testing.T) {
	const file = "ID  NAME      CITY    AMT\n1   山田太郎  Tokyo   10\n2   Bob       Rome    20\n3   Di        Oslo    40\n4   Ed        Bern\n"
	check(t, []example{{name: "padded for a screen", file: file, rows: list("1|山田太郎|Tokyo|10", "2|Bob|Rome|20", "3|Di|Oslo|40", "4|Ed|Bern|∅…")}})
}
