package parse

import (
	"slices"
	"strings"
	"testing"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
)

func TestWorkbooks(t *testing.T) {
	table := xlsxtest.Sheet("k|v", "1|a")
	whole := xlsxtest.Workbook(t, table)
	check(t, []example{
		{name: "stored values", file: xlsxtest.Workbook(t, xlsxtest.Sheet("n|id|text|yes|sum|span", `0.30000000000000004|<c t="s"><v>0</v></c>|<c t="s"><v>1</v></c>|<c t="b"><v>1</v></c>|<c><f>1+1</f><v>2</v></c>|`+xlsxtest.Styled(4, "1.5"))),
			columns: "n float64, id string, text string, yes bool, sum int64, span float64", rows: list(`0.30000000000000004|0075|a & "b"\nc|true|2|1.5`), notice: "none"},
		{name: "the 1900 system", file: xlsxtest.Workbook(t, xlsxtest.Sheet("d|at|t", xlsxtest.Styled(1, "44000")+"|"+xlsxtest.Styled(2, "44000.4166666667")+"|"+xlsxtest.Styled(3, "0.75"), xlsxtest.Styled(1, "59"))),
			columns: "d date32, at timestamp[us], t time64[us]", rows: list("2020-06-18|2020-06-18T10:00:00|18:00:00", "1900-02-28|∅|∅")},
		{name: "true dates beside a declared format", file: xlsxtest.Workbook(t, xlsxtest.Sheet("d", xlsxtest.Styled(1, "44000"), "01/02/2020")), set: list("columns=[{name: d, format: '%d/%m/%Y'}]"), rows: list("2020-06-18", "2020-02-01")},
		{name: "the end of a day", file: xlsxtest.Workbook(t, xlsxtest.Sheet("d|t|v", xlsxtest.Styled(1, "44000")+"|"+xlsxtest.Styled(3, "1")+"|5")), set: list("readings={timestamp: {columns: [d, t]}, instrument: {name: A}}"), rows: list("2020-06-19T00:00:00|A|5")},
		{name: "the 1904 system", file: xlsxtest.Workbook(t, "1904"+xlsxtest.Sheet("d", xlsxtest.Styled(1, "44000"))), rows: list("2024-06-19")},
		{name: "errors and formulas with no result", file: xlsxtest.Workbook(t, xlsxtest.Sheet("k|n|t", "1|2|a", `2|<c t="e"><v>#DIV/0!</v></c>|b`, `3|4|<c><f>A1</f></c>`, `4|<c t="e"><v>#N/A</v></c>|c`)),
			columns: "k int64, n int64, t string", rows: list("1|2|a", `2|∅|b|{"line":3,"values":{"n":"#DIV/0!"}…`, `3|4|∅|{"line":4…`, `4|∅|c|{"line":5,"values":{"n":"#N/A"}…`)},
		{name: "a title, a margin, units and a total", file: xlsxtest.Workbook(t, xlsxtest.Sheet("Survey")+`<row r="4"/>`+xlsxtest.Sheet("||site|depth", "|||m", "||A|1.5", "||B|2", "||Total|3.5")),
			columns: "site string, depth float64 (m)", rows: list("A|1.5", "B|2.0"), notice: "line 9"},
		{name: "a header that comes again", file: xlsxtest.Workbook(t, table+table), rows: list("1|a", "1|a"), notice: "skipped, on line 3"},
		{name: "empty rows as rows", file: xlsxtest.Workbook(t, table+xlsxtest.Sheet("", "2|b")), set: list("skip_empty_lines=false"), rows: list("1|a", "∅|∅", "2|b")},
		{name: "a control character is no line end", file: xlsxtest.Workbook(t, xlsxtest.Sheet("k|v", "1|a_x001E_b", "2|c", "Total|3")), rows: list("1|a…", "2|c"), notice: `line 4 "\"Total\",3"`},
		{name: "a cell that is not UTF-8", file: xlsxtest.Workbook(t, table+xlsxtest.Sheet("2|K\xf6ln")), fails: "line 3: a cell is not utf-8 text"},
		{name: "the first visible sheet with data", file: xlsxtest.Workbook(t, "hidden"+xlsxtest.Sheet("x"), xlsxtest.Sheet(""), table, xlsxtest.Sheet("y")), rows: list("1|a"), notice: `hidden, and were skipped: "S1"`},
		{name: "a sheet by name", file: xlsxtest.Workbook(t, xlsxtest.Sheet("x"), table), set: list("sheet=S2"), rows: list("1|a"), notice: "none"},
		{name: "a sheet by position", file: xlsxtest.Workbook(t, xlsxtest.Sheet("x"), table), set: list("sheet=2"), rows: list("1|a")},
		{name: "a sheet that is not there", file: whole, set: list("sheet=Sales"), fails: `it has "S1"`},
		{name: "a cut workbook", file: whole[:len(whole)-30], fails: "truncated or corrupt"},
		{name: "a cut sheet", file: xlsxtest.Workbook(t, table+"<row><c>"), fails: "truncated or corrupt"},
		{name: "another document", file: xlsxtest.Zip(t, map[string]string{"[Content_Types].xml": ""}), fails: "not a workbook: it holds"},
		{name: "past the size limit", file: whole, set: list("max_workbook_bytes=100"), fails: "raise `max_workbook_bytes`"},
	})
}

func TestASheetGoesOnPastItsHead(t *testing.T) {
	const ordinary = 2500
	sheet := xlsxtest.Sheet("|k|v") + strings.Repeat(xlsxtest.Sheet("|1|2"), ordinary) + xlsxtest.Sheet("left|3|4|right", "|5", "", "|Source: the yard")
	rows := append(slices.Repeat(list("1|2"), ordinary), `3|4|{"line":2502,"extra":["right","left"]…`, "5|∅")
	options := optionsFor(t)
	options.tuning.Sizes = cells.Sizes{Sample: 100, Block: 1000}
	example{rows: rows, notice: `line 2505 ",\"Source: the yard\""`}.verify(t, everyWay(t, xlsxtest.Workbook(t, sheet), options))
}

func TestFormattedEmptyRowsAreNoRows(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a million rows")
	}
	got, _ := load(t, strings.NewReader(xlsxtest.Workbook(t, xlsxtest.Sheet("k|v", "1|a", "2|b")+strings.Repeat(xlsxtest.Sheet("|"), 1_000_000))), optionsFor(t), nil)
	example{rows: list("1|a", "2|b"), notice: "none"}.verify(t, got)
}

func TestEveryFormatGivesTheSameTable(t *testing.T) {
	const one, two = `{"k":1,"name":"Oak, red","day":"2020-06-18","x":2.5,"ok":true}`, `{"k":2,"name":null,"day":"2020-06-19","x":3,"ok":false}`
	for _, file := range []string{
		"k,name,day,x,ok\n1,\"Oak, red\",2020-06-18,2.5,true\n2,,2020-06-19,3,false\n", lines(one, two), "[" + one + "," + two + "]",
		xlsxtest.Workbook(t, xlsxtest.Sheet("k|name|day|x|ok", "1|Oak, red|"+xlsxtest.Styled(1, "44000")+`|2.5|<c t="b"><v>1</v></c>`, "2||"+xlsxtest.Styled(1, "44001")+`|3|<c t="b"><v>0</v></c>`)),
	} {
		example{columns: "k int64, name string, day date32, x float64, ok bool", rows: list("1|Oak, red|2020-06-18|2.5|true", "2|∅|2020-06-19|3.0|false"), notice: "none"}.
			verify(t, everyWay(t, file, optionsFor(t)))
	}
}
