package parse

import (
	"strings"
	"testing"

	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
)

func TestTotals(t *testing.T) {
	const shops = "shop,units\nLeeds,4\nYork,6\n"
	marked := func(row string) string { return row + `|{"line":…` }
	rows := func(more ...string) []string { return append(list("Leeds|4", "York|6"), more...) }
	examples := []example{
		{name: "it adds up", file: shops + "Total,10\n", rows: rows(), notice: `footer (set ` + "`footer`" + ` to false to read it as rows): line 4 "Total,10"`},
		{name: "it averages", file: shops + "Leith,6\n\nAverage,5.33\nSource: the yard\n", columns: "shop string, units int64", rows: rows("Leith|6")},
		{name: "a firm", file: shops + "Total,450\n", rows: rows(marked("Total|450")), notice: "no whole column adds up to it"},
		{name: "a rating, and then a total", file: shops + "Average,9\nTotal,19\n", rows: rows(marked("Average|9"))},
		{name: "a sum with no label", file: shops + "Hull,10\n", rows: rows("Hull|10"), notice: "none"},
		{name: "a longer label", file: shops + "Total units,10\n", rows: rows()},
		{name: "a longer name", file: shops + "Total Recall,7\n", rows: rows("Total Recall|7"), notice: "none"},
		{name: "sparse rows below a firm", file: shops + "Total,450\nHull,\n", rows: rows(marked("Total|450"), "Hull|∅")},
		{name: "within the rounding", file: "k,v\na,33.3\nb,33.3\nc,33.3\nTotal,100.0\n", rows: list("a|33.3", "b|33.3", "c|33.3")},
		{name: "a column of one value proves nothing", file: "k,year,v\na,2026,1\nb,2026,2\nAverage,2026,9\n", rows: list("a|2026|1", "b|2026|2", marked("Average|2026|9"))},
		{name: "amounts", file: "k;v\na;1.200,50 €\nb;-0,50 €\nSumme;1.200,00 €\n", rows: list("a|1200.5", "b|-0.5")},
		{name: "subtotals aside", file: shops + "Subtotal,10\nHull,5\nSubtotal,5\nTotal,15\n", rows: rows("Subtotal|10…", "Hull|5", marked("Subtotal|5"))},
		{name: "in a sheet", file: xlsxtest.Workbook(t, xlsxtest.Sheet("|shop|units", "|Leeds|4", "|York|6", "|Total|450")), rows: rows(marked("Total|450"))},
	}
	check(t, examples)
	for i := range examples {
		examples[i].name += ", after the sample"
		examples[i].sample = 1
	}
	check(t, examples)
	check(t, []example{
		{name: "with no types", file: shops + "Total,10\n", set: list("infer_types=false"), rows: rows()},
		{name: "a subtotal is marked", file: shops + "North total,10\nHull,5\nTotal,15\n", rows: rows(marked("North total|10"), "Hull|5")},
		{name: "a long file of dated rows", file: "d,k,v\n2026-01-02,a,1\n2026-01-03,b,2\n,Total,3\n", sample: 1, rows: list("2026-01-02|a|1", "2026-01-03|b|2"), notice: "footer"},
		{name: "a long file", file: "k,v\n" + strings.Repeat("a,0.25\n", 3000) + "Total,750\n", sample: 100, rows: strings.Fields(strings.Repeat("a|0.25 ", 3000))},
	})
}

func TestAFirstRowWithNoReadings(t *testing.T) {
	const rows = "South,7.1,12.5\nEast,7.3,11.9\nWest,6.9,12.2\n"
	read := list("South|7.1|12.5", "East|7.3|11.9", "West|6.9|12.2")
	check(t, []example{
		{name: "is a row", file: "site,ph,temp\nNorth,NM,NM\n" + rows, rows: append(list(`North|∅|∅|{"line":2,"values":{"ph":"NM","temp":"NM"}…`), read...)},
		{name: "units are not", file: "site,a,b\nname,mm,mm\n" + rows, columns: "site string (name), a float64 (mm), b float64 (mm)", rows: read},
	})
}
