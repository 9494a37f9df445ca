package parse

import (
	"slices"
	"strings"
	"testing"

	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
)

func TestMergedCells(t *testing.T) {
	book := func(ranges string, rows ...string) string {
		return xlsxtest.Workbook(t, xlsxtest.Sheet(rows...)+xlsxtest.Merged(strings.Fields(ranges)...))
	}
	day := xlsxtest.Styled(1, "44000")
	grouped := book("B1:C1", "|Sold", "shop|Jan|Feb", "Leeds|4|5", "York|6|7")
	check(t, []example{
		{name: "text and dates fill down, and numbers do not", file: book("D2:D3 A2:A4 B2:B3", "region|day|units|freight", "North|"+day+"|4|30", "||6", "||1|5", "||2|7"),
			rows: list("North|2020-06-18|4|30", "North|2020-06-18|6|∅", "North|∅|1|5", "∅|∅|2|7")},
		{name: "the last column", file: book("B2:B3", "n|note", "1|late", "2", "3|ok"), rows: list("1|late", "2|late", "3|ok")},
		{name: "rows of double height", file: book("A1:A2 B1:B2 A3:A4 B3:B4 A5:A6 B5:B6", "k|n", "", "a|1", "", "b|2", ""), columns: "k string, n int64", rows: list("a|1", "b|2")},
		{name: "a range to the end of the sheet", file: book("A2:A1048576 C1:XFD1048576 B0:A x", "k|n", "a|1", "|2"), rows: list("a|1", "a|2")},
		{name: "a title and a note", file: book("A1:C2 A6:C7", "Sales by shop", "", "shop|units|price", "Leeds|4|1.5", "York|6|2.5", "Source: the tills"),
			columns: "shop string, units int64, price float64", rows: list("Leeds|4|1.5", "York|6|2.5")},
		{name: "a fact above the header", file: book("B1:C1", "Customer:|Acme", "shop|units|price", "Leeds|4|1.5", "York|6|2.5"), columns: "shop string, units int64, price float64", rows: list("Leeds|4|1.5", "York|6|2.5")},
		{name: "text among the rows", file: book("A3:C3", "shop|units|price", "Leeds|4|1.5", "Closed", "York|6|2.5"), rows: list("Leeds|4|1.5", "Closed|∅|∅", "York|6|2.5")},
		{name: "a heading reaches as far as its merge", file: book("A1:A2 B1:C1", "shop|Sold", "|Jan|Feb|stock", "Leeds|4|5|1", "York|6|7|2"),
			columns: "shop string, Sold Jan int64, Sold Feb int64, stock int64", rows: list("Leeds|4|5|1", "York|6|7|2")},
		{name: "a group above full names", file: grouped, columns: "shop string, Sold Jan int64, Sold Feb int64", rows: list("Leeds|4|5", "York|6|7")},
		{name: "a header that is set", file: grouped, set: list("header_row=2"), columns: "shop string, Jan int64, Feb int64", rows: list("Leeds|4|5", "York|6|7")},
		{name: "few names under a group", file: book("A1:A2 B1:B2 C1:C2 D1:E1", "shop|town|owner|Sold", "|||2025|2026", "a|Leeds|Ann|4|5", "b|York|Bo|6|7"),
			columns: "shop string, town string, owner string, Sold 2025 int64, Sold 2026 int64", rows: list("a|Leeds|Ann|4|5", "b|York|Bo|6|7")},
		{name: "three rows of headings under a title", file: book("A1:E1 A2:A4 B2:E2 B3:C3 D3:E3", "Report", "shop|Sales", "|Web||Till", "|units|value|units|value", "Leeds|1|2|3|4", "York|5|6|7|8"),
			columns: "shop string, Sales Web units int64, Sales Web value int64, Sales Till units int64, Sales Till value int64", rows: list("Leeds|1|2|3|4", "York|5|6|7|8")},
		{name: "a title over two columns of text", file: book("A1:B1", "Staff", "name|role", "Ann|buyer", "Bo|driver"), columns: "name string, role string", rows: list("Ann|buyer", "Bo|driver")},
		{name: "groups over text", file: book("A1:B1 C1:D1", "Person||Place", "first|last|town|land", "Ann|Lee|York|UK", "Bo|Ray|Oslo|NO"),
			columns: "Person first string, Person last string, Place town string, Place land string", rows: list("Ann|Lee|York|UK", "Bo|Ray|Oslo|NO")},
		{name: "one heading over two columns of text", file: book("A1:B1", "Name||Town", "Ann|Lee|York", "Bo|Ray|Oslo"), rows: list("Ann|Lee|York", "Bo|Ray|Oslo")},
		{name: "members that look like units", file: book("A1:A3 B1:C1 D1:D2", "site|Temp||Rain", "|min|max", "|°C|°C|mm", "a|1|2|3", "b|4|5|6"),
			columns: "site string, Temp min int64 (°C), Temp max int64 (°C), Rain int64 (mm)", rows: list("a|1|2|3", "b|4|5|6")},
		{name: "a name merged over the units", file: book("A1:A2", "site|depth", "|m", "A|1.5", "B|2"), columns: "site string, depth float64 (m)", rows: list("A|1.5", "B|2.0")},
	})
	checkFeeds(t, []feedExample{
		{example{name: "a feed keeps its names", columns: "shop string, Jan int64, Feb int64", rows: list("Hull|1|2", "Leeds|4|5", "York|6|7")}, list("shop,Jan,Feb\nHull,1,2\n", grouped)},
		{example{name: "a feed of merged headings", columns: "shop string, Sold Jan int64, Sold Feb int64", rows: slices.Repeat(list("Leeds|4|5", "York|6|7"), 2)}, list(grouped, grouped)},
	})
}

func TestNumbersAsShown(t *testing.T) {
	column := func(cells ...string) string {
		sheet := xlsxtest.Sheet("k|v")
		for _, cell := range cells {
			sheet += xlsxtest.Sheet("a|" + cell)
		}
		return xlsxtest.Workbook(t, sheet)
	}
	styled := xlsxtest.Styled
	padded, limited := column(styled(5, "2134"), styled(5, "90210")), column("0.31", styled(6, "0.5"), "0.42")
	check(t, []example{
		{name: "zeros", file: padded, columns: "k string, v string", rows: list("a|02134", "a|90210")},
		{name: "zeros in some cells", file: column("90210", styled(5, "2134"), "10001"), rows: list("a|90210", "a|02134", "a|10001")},
		{name: "a declared number", file: padded, set: list("columns=[{name: v, type: int}]"), rows: list("a|2134", "a|90210")},
		{name: "a bound", file: limited, columns: "k string, v float64", rows: list("a|0.31", `a|∅|{"line":3,"values":{"v":"<0.50"}…`, "a|0.42")},
		{name: "a duration", file: column(styled(7, "1.5"), styled(7, "0.25")), columns: "k string, v float64 (days)", rows: list("a|1.5", "a|0.25")},
		{name: "a duration among other numbers", file: column(styled(7, "1.5"), "8"), columns: "k string, v float64", rows: list("a|1.5", "a|8.0")},
		{name: "a Thai date", file: column(styled(8, "44000")), rows: list("a|2020-06-18")},
		{name: "a Japanese date", file: column(styled(9, "44000")), rows: list("a|2020-06-18")},
		{name: "a Chinese time in the same format", file: column(styled(9, "0.75")), rows: list("a|18:00:00")},
	})
	checkFeeds(t, []feedExample{
		{example{name: "a feed's numbers stay numbers", columns: "k string, v int64", rows: list("a|7", "a|2134", "a|90210", "a|44000")}, list(column("7"), padded, column(styled(8, "44000")))},
		{example{name: "also when renamed", set: list("columns=[{name: v, rename: zip}]"), rows: list("a|7", "a|2134", "a|90210")}, list(column("7"), padded)},
		{example{name: "bounds leave a feed's numbers alone", rows: list("a|0.5", "a|∅…", "a|∅…", "a|0.4")}, list(column("0.5"), column(styled(6, "1"), styled(6, "1"), "0.4"))},
		{example{name: "a feed's days stay days", rows: list("a|0.5", "a|1.5")}, list(column("0.5"), column(styled(7, "1.5")))},
	})
}
