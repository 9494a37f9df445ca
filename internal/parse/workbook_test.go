package parse

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
)

// Cell styles of the test workbooks.
const testStyles = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd\ hh:mm"/><numFmt numFmtId="165" formatCode="0.0&quot; days&quot;"/></numFmts>
<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="21"/><xf numFmtId="165"/></cellXfs></styleSheet>`

const testStrings = `<sst><si><t>0075</t></si><si><r><t xml:space="preserve">a &amp; </t></r><r><t>"b"_x000A_c</t></r><rPh><t>guide</t></rPh></si></sst>`

func zipOf(t testing.TB, parts map[string]string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range parts {
		w, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(w, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// workbookOf names its sheets S1, S2 and so on. One that starts with "hidden" is; "1904" sets that system.
func workbookOf(t testing.TB, sheets ...string) string {
	t.Helper()
	parts := map[string]string{"xl/styles.xml": testStyles, "xl/sharedStrings.xml": testStrings}
	index, links := "", `<Relationship Id="a" Type="x/styles" Target="styles.xml"/><Relationship Id="b" Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/>`
	epoch1904 := false
	for i, rows := range sheets {
		state := "visible"
		if strings.HasPrefix(rows, "hidden") {
			state = "hidden"
		}
		epoch1904 = epoch1904 || strings.HasPrefix(rows, "1904")
		index += fmt.Sprintf(`<sheet name="S%d" state="%s" r:id="r%[1]d"/>`, i+1, state)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="x/worksheet" Target="sheets/%[1]d.xml"/>`, i+1)
		parts[fmt.Sprintf("xl/sheets/%d.xml", i+1)] = `<?xml version="1.0"?><worksheet><sheetData>` + rows + `</sheetData></worksheet>`
	}
	parts["xl/workbook.xml"] = fmt.Sprintf(`<workbook xmlns:r="r"><workbookPr date1904="%t"/><sheets>%s</sheets></workbook>`, epoch1904, index)
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	return zipOf(t, parts)
}

// sheetOf writes rows whose cells are split by |. A cell is a number, text, or XML as it is.
func sheetOf(rows ...string) string {
	var out strings.Builder
	for _, row := range rows {
		out.WriteString("<row>")
		for cell := range strings.SplitSeq(row, "|") {
			switch {
			case cell == "":
				out.WriteString(`<c s="1"/>`)
			case cell[0] == '<':
				out.WriteString(cell)
			case strings.Trim(cell, "0123456789.") == "":
				out.WriteString("<c><v>" + cell + "</v></c>")
			default:
				out.WriteString(`<c t="inlineStr"><is><t>` + cell + "</t></is></c>")
			}
		}
		out.WriteString("</row>")
	}
	return out.String()
}

func styled(style int, serial string) string {
	return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, serial)
}

func TestWorkbooks(t *testing.T) {
	table := sheetOf("k|v", "1|a")
	whole := workbookOf(t, table)
	check(t, []example{
		{name: "stored values", file: workbookOf(t, sheetOf("n|id|text|yes|sum|span", `0.30000000000000004|<c t="s"><v>0</v></c>|<c t="s"><v>1</v></c>|<c t="b"><v>1</v></c>|<c><f>1+1</f><v>2</v></c>|`+styled(4, "1.5"))),
			columns: "n float64, id string, text string, yes bool, sum int64, span float64", rows: list(`0.30000000000000004|0075|a & "b"\nc|true|2|1.5`), notice: "none"},
		{name: "the 1900 system", file: workbookOf(t, sheetOf("d|at|t", styled(1, "44000")+"|"+styled(2, "44000.4166666667")+"|"+styled(3, "0.75"), styled(1, "59"))),
			columns: "d date32, at timestamp[us], t time64[us]", rows: list("2020-06-18|2020-06-18T10:00:00|18:00:00", "1900-02-28|∅|∅")},
		{name: "the 1904 system", file: workbookOf(t, "1904"+sheetOf("d", styled(1, "44000"))), rows: list("2024-06-19")},
		{name: "errors and formulas with no result", file: workbookOf(t, sheetOf("k|n|t", "1|2|a", `2|<c t="e"><v>#DIV/0!</v></c>|b`, `3|4|<c><f>A1</f></c>`, `4|<c t="e"><v>#N/A</v></c>|c`)),
			columns: "k int64, n int64, t string", rows: list("1|2|a", `2|∅|b|{"line":3,"values":{"n":"#DIV/0!"}…`, `3|4|∅|{"line":4…`, `4|∅|c|{"line":5,"values":{"n":"#N/A"}…`)},
		{name: "a title, a margin, units and a total", file: workbookOf(t, sheetOf("Survey")+`<row r="4"/>`+sheetOf("||site|depth", "|||m", "||A|1.5", "||B|2", "||Total|3.5")),
			columns: "site string, depth float64 (m)", rows: list("A|1.5", "B|2.0"), notice: "line 9"},
		{name: "the first visible sheet with data", file: workbookOf(t, "hidden"+sheetOf("x"), sheetOf(""), table, sheetOf("y")), rows: list("1|a"), notice: `these also have data: "S1", "S4"`},
		{name: "a sheet by name", file: workbookOf(t, sheetOf("x"), table), set: list("sheet=S2"), rows: list("1|a"), notice: "none"},
		{name: "a sheet by position", file: workbookOf(t, sheetOf("x"), table), set: list("sheet=2"), rows: list("1|a")},
		{name: "a sheet that is not there", file: whole, set: list("sheet=Sales"), fails: `it has "S1"`},
		{name: "a cut workbook", file: whole[:len(whole)-30], fails: "truncated or corrupt"},
		{name: "a cut sheet", file: workbookOf(t, table+"<row><c>"), fails: "truncated or corrupt"},
		{name: "another zip archive", file: zipOf(t, map[string]string{"a.csv": "k\n1\n"}), fails: `not a workbook: it holds "a.csv"`},
		{name: "past the size limit", file: whole, set: list("max_workbook_bytes=100"), fails: "raise `max_workbook_bytes`"},
	})
}

func TestFormattedEmptyRowsAreNoRows(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a million rows")
	}
	got, _ := load(t, strings.NewReader(workbookOf(t, sheetOf("k|v", "1|a", "2|b")+strings.Repeat(sheetOf("|"), 1_000_000))), optionsFor(t), nil)
	example{rows: list("1|a", "2|b"), notice: "none"}.verify(t, got)
}

func TestEveryFormatGivesTheSameTable(t *testing.T) {
	const one, two = `{"k":1,"name":"Oak, red","day":"2020-06-18","x":2.5,"ok":true}`, `{"k":2,"name":null,"day":"2020-06-19","x":3,"ok":false}`
	for _, file := range []string{
		"k,name,day,x,ok\n1,\"Oak, red\",2020-06-18,2.5,true\n2,,2020-06-19,3,false\n", lines(one, two), "[" + one + "," + two + "]",
		workbookOf(t, sheetOf("k|name|day|x|ok", "1|Oak, red|"+styled(1, "44000")+`|2.5|<c t="b"><v>1</v></c>`, "2||"+styled(1, "44001")+`|3|<c t="b"><v>0</v></c>`)),
	} {
		example{columns: "k int64, name string, day date32, x float64, ok bool", rows: list("1|Oak, red|2020-06-18|2.5|true", "2|∅|2020-06-19|3.0|false"), notice: "none"}.
			verify(t, everyWay(t, file, optionsFor(t)))
	}
}
