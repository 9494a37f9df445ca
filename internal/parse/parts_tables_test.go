package parse

import (
	"testing"

	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
)

func TestWhatIsNoTable(t *testing.T) {
	const hash = "9e107d9d372bb6826bd81d3542a419d6"
	var examples []example
	for name, rows := range map[string][]string{
		"a cover":        {"ACME Ltd", "Monthly sales report", "Confidential"},
		"facts in words": {"Report|Sales", "Author|Ann", "Department|Finance"},
		"facts, numbers": {"Report|Sales", "Year|2026", "Version|3"},
		"numbered notes": {"No|Note", "1|Figures exclude VAT.", "2|Leeds was shut for two days."},
		"contents":       {"Sheet|Description", "S1|This list", "S2|Units sold"},
	} {
		book := xlsxtest.Workbook(t, xlsxtest.Sheet(rows...), xlsxtest.Sheet("k|w", "1|elm"))
		examples = append(examples, example{name: name, file: book, rows: list("1|elm"), notice: "not tables"})
	}
	for name, text := range map[string]string{
		"hashes.txt":       hash + "  x.csv\n" + hash + "  y.csv\n",
		"files.csv":        "file,rows,bytes\na.csv,1,10\n",
		"datapackage.json": `{"name":"x","version":2}`,
		"count.txt":        "20\n",
	} {
		examples = append(examples, example{name: name, file: zipOf(t, name, text, "a.csv", elm), rows: list("1|elm"), notice: "not tables"})
	}
	check(t, examples)
}

func TestASmallTableIsNotTakenForNotes(t *testing.T) {
	var examples []example
	for name, rows := range map[string][]string{
		"a lookup":              {"code|name", "N|North", "S|South"},
		"codes with mixed bins": {"sku|bin", "A1|12", "B2|top", "C3|floor"},
		"long names":            {"product|category", "Large red garden chair|Garden", "Small oak dining table|Home"},
		"a summary of sheets":   {"sheet|units", "S1|4", "S2|6"},
	} {
		book := xlsxtest.Workbook(t, xlsxtest.Sheet("k|w", "1|elm"), xlsxtest.Sheet(rows...))
		examples = append(examples, example{name: name, file: book, rows: list("1|elm"), notice: `were not read: "S2"`})
	}
	check(t, examples)
}
