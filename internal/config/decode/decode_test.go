package decode

import (
	"encoding/json"
	"strings"
	"testing"

	"arrowfeed/internal/base/problem"
	"arrowfeed/internal/parse/settings"
)

// fromFile returns the parser p of a file's `parsers` section.
func fromFile(t *testing.T, definitions string) settings.Parser {
	t.Helper()
	type file struct {
		Parsers Parsers `yaml:"parsers"`
	}
	var read file
	if problems := File([]byte("parsers:\n"+definitions), &read, func(*file) problem.List { return nil }); problems != nil {
		t.Fatal(problems)
	}
	return read.Parsers["p"]
}

func fromSet(t *testing.T, base settings.Parser, assignments ...string) settings.Parser {
	t.Helper()
	parser, err := Set(base, assignments)
	if err != nil {
		t.Fatal(err)
	}
	return parser
}

func wantJSON(t *testing.T, parser settings.Parser, want string) {
	t.Helper()
	if got, err := json.Marshal(parser); err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestAValueMeansTheSameInAFileAndInSet(t *testing.T) {
	for _, tt := range []struct{ key, value, want string }{
		{"missing", "NULL", `{"missing":["NULL"]}`},
		{"missing", "[NULL, null, -999.0]", `{"missing":["NULL","null","-999.0"]}`},
		{"missing", "Null", `{"missing":["Null"]}`},
		{"missing", "null", `{}`},
		{"records_path", "[]", `{"records_path":[]}`},
		{"records_path", "null", `{}`},
		{"columns", "[{name: a, required: true}, {name: b, required: false}]", `{"columns":[{"name":"a","required":true},{"name":"b"}]}`},
		{"sheet", "NULL", `{"sheet":"NULL"}`},
		{"comment", "NULL", `{"comment":"NULL"}`},
		{"timezone", "+01:00", `{"timezone":"+01:00"}`},
		{"header_row", "0", `{"header_row":0}`},
		{"trim", "False", `{"trim":false}`},
		{"columns", "[{name: 1.50, unit: 010}]", `{"columns":[{"name":"1.50","unit":"010"}]}`},
		{"readings", "{}", `{"readings":{}}`},
		{"max_record_bytes", "32MiB", `{"max_record_bytes":33554432}`},
		{"max_workbook_bytes", "2GB", `{"max_workbook_bytes":2000000000}`},
		{"max_pivot_bytes", "512MiB", `{"max_pivot_bytes":536870912}`},
		{"max_pivot_bytes", "1_000", `{"max_pivot_bytes":1000}`},
	} {
		t.Run(tt.key+"="+tt.value, func(t *testing.T) {
			wantJSON(t, fromFile(t, "  p:\n    "+tt.key+": "+tt.value), tt.want)
			wantJSON(t, fromSet(t, settings.Parser{}, tt.key+"="+tt.value), tt.want)
		})
	}
}

func TestSetDropsNoValue(t *testing.T) {
	for _, value := range []string{"#N/A", "!NA", "---", "~", "|", `"`, "\t", "  ", ""} {
		got := fromSet(t, settings.Parser{}, "missing="+value).Missing
		if len(got) != 1 || string(got[0]) != value {
			t.Errorf("%q gave %q", value, got)
		}
	}
}

func TestSetRefusesWhatItCannotRead(t *testing.T) {
	for assignment, want := range map[string]string{
		"trim=NULL":             "--set trim: \"NULL\" is neither true nor false",
		"max_columns=1KiB":      "not a whole number",
		"max_record_bytes=much": "not a size",
		"readings.layot=long":   "--set readings.layot: unknown key",
		"missing=[a":            "--set missing: this is not valid YAML",
		"readings=Null":         "expected keys and values",
		"delimiter":             "is not key=value",
	} {
		if _, err := Set(settings.Parser{}, []string{assignment}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", assignment, err, want)
		}
	}
}

func TestOnlyAFileExpandsVariables(t *testing.T) {
	t.Setenv("SHEET", "Sales")
	wantJSON(t, fromFile(t, "  p:\n    sheet: ${SHEET}"), `{"sheet":"Sales"}`)
	wantJSON(t, fromSet(t, settings.Parser{}, "sheet=${SHEET} $${SHEET}"), `{"sheet":"${SHEET} $${SHEET}"}`)
}

func TestSetExtendsAParserAndLeavesItAlone(t *testing.T) {
	base := fromFile(t, "  p: {delimiters: [comma], trim: true, missing: x, readings: {emit: values, instrument: {column: a}}}")
	changed := fromSet(t, base, "delimiter=tab", "trim=false", "missing=null", "readings.instrument.name=b")
	wantJSON(t, changed, `{"delimiter":"tab","trim":false,"readings":{"instrument":{"name":"b"},"emit":"values"}}`)
	wantJSON(t, base, `{"delimiters":["comma"],"trim":true,"missing":["x"],"readings":{"instrument":{"column":"a"},"emit":"values"}}`)
}

func TestExtendingNothing(t *testing.T) {
	for _, none := range []string{"~", "null", ""} {
		wantJSON(t, fromFile(t, "  x: {format: csv}\n  p:\n    <<: {extends: x}\n    extends: "+none+"\n    sheet: a"), `{"sheet":"a"}`)
	}
}

func TestAnEmptyRecordsPathIsInheritedAndReplaces(t *testing.T) {
	const bases = "  empty: {records_path: []}\n  data: {records_path: data}\n"
	wantJSON(t, fromFile(t, bases+"  p: {extends: empty}"), `{"records_path":[]}`)
	wantJSON(t, fromFile(t, bases+"  p: {extends: data, records_path: []}"), `{"records_path":[]}`)
	wantJSON(t, fromFile(t, bases+"  p: {extends: empty, records_path: ~}"), `{}`)
}

func TestOwnKeysWinAndThenTheEarlierMerge(t *testing.T) {
	parser := fromFile(t, `
  x: {format: csv}
  y: {format: json}
  a: &a {extends: x, decimal: comma, sheet: a}
  b: &b {extends: y, decimal: dot, sheet: b, date_order: dmy}
  p: {sheet: own, <<: [*a, *b]}
`)
	wantJSON(t, parser, `{"format":"csv","decimal":"comma","date_order":"dmy","sheet":"own"}`)
}
