package parse

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// columnOf makes a file of an id and the values.
func columnOf(values ...string) string {
	file := "k,v\n"
	for _, v := range values {
		file += "1," + v + "\n"
	}
	return file
}

func ones(values ...string) []string {
	for i := range values {
		values[i] = "1|" + values[i]
	}
	return values
}

func TestInference(t *testing.T) {
	typed := func(name, kind string, written, read []string, notice string, set ...string) example {
		return example{name: name, file: columnOf(written...), columns: "k int64, v " + kind, rows: ones(read...), notice: notice, set: set}
	}
	text := func(name, notice string, written ...string) example {
		read := strings.Split(strings.ReplaceAll(strings.Join(written, "\n"), `"`, ""), "\n")
		return typed(name, "string", written, read, notice)
	}
	const stamp, instant = "timestamp[us]", "timestamp[us, tz=UTC]"
	check(t, []example{
		typed("booleans", "bool", list("true", "FALSE", ""), list("true", "false", "∅"), "none"),
		typed("the ends of int64", "int64", list("9223372036854775807", "-9223372036854775808", "+5"), list("9223372036854775807", "-9223372036854775808", "5"), "none"),
		typed("floats", "float64", list("1", "-.5", "1e3", "−2.5", "-INF"), list("1.0", "-0.5", "1000.0", "-2.5", "-Infinity"), "none"),
		typed("markers in a typed column", "int64", list("NA", "4", "n/a", "#N/A", "null", "NaN", "  "), list("∅", "4", "∅", "∅", "∅", "∅", "∅"), "read as null"),
		typed("markers that are set", "float64", list("1.5", "-999.00", "ERR", "-999"), list("1.5", "∅", "∅", "∅"), "none", "missing=[-999, ERR]"),
		typed("markers that are set, in text", "string", list("a", "-999.0", "-", "-9"), list("a", "∅", "∅", "-9"), "", "missing=[-999, '-']"),
		typed("a date that is a marker", "date32", list("2025-01-02", "1900-01-01"), list("2025-01-02", "∅"), "none", "missing=1900-01-01"),
		typed("nothing but NaN", "float64", list(`"NAN"`, "NaN"), list("∅", "∅"), "read as null"),
		typed("grouping", "float64", list(`"1,234.5"`, "7"), list("1234.5", "7.0"), "none"),
		typed("grouping by points", "int64", list("1.234.567", "1.000"), list("1234567", "1000"), "none"),
		typed("grouping by spaces", "float64", list("\"1\u00a0234,5\"", "7"), list("1234.5", "7.0"), "none"),
		typed("three decimals beside commas", "float64", list("1.234", "5.678"), list("1.234", "5.678"), "none"),
		typed("decimal decides", "float64", list(`"1,234"`), list("1.234"), "none", "decimal=comma"),
		typed("thousands decides", "int64", list(`"1,234"`), list("1234"), "none", "thousands=,"),
		typed("date_order decides", "date32", list("02/06/2025"), list("2025-06-02"), "none", "date_order=dmy"),
		typed("one date proves the order", "date32", list("02/06/2025", "2/13/2025"), list("2025-02-06", "2025-02-13"), "none"),
		typed("month names", "date32", list("3 Mar 2025", "14 Dezember 2024"), list("2025-03-03", "2024-12-14"), "none"),
		typed("the month first", "date32", list(`"March 3, 2025"`), list("2025-03-03"), "none"),
		typed("two-digit years", "date32", list("13/05/24", "14/05/24", "15/05/24"), list("2024-05-13", "2024-05-14", "2024-05-15"), "two-digit years"),
		typed("a 12-hour clock", stamp, list("1/13/2025 12:05 AM", "1/13/2025 12:05 PM", "1/13/2025 1:05:09 pm"), list("2025-01-13T00:05:00", "2025-01-13T12:05:00", "2025-01-13T13:05:09"), "none"),
		typed("offsets", instant, list("2025-01-01T00:30:00+01:00", "2025-01-01 00:30:00.25Z", "2025-01-01T00:30:00-0330"), list("2024-12-31T23:30:00Z", "2025-01-01T00:30:00.250Z", "2025-01-01T04:00:00Z"), "none"),
		typed("nanoseconds", "timestamp[ns]", list("2025-01-01 00:00:00", "2025-01-01 00:00:00.000000001"), list("2025-01-01T00:00:00", "2025-01-01T00:00:00.000000001"), "none"),
		typed("the end of a day", stamp, list("2025-12-31 24:00"), list("2026-01-01T00:00:00"), "none"),
		typed("far dates", "date32", list("0001-01-01", "9999-12-31", "2024-02-29"), list("0001-01-01", "9999-12-31", "2024-02-29"), "none"),
		typed("times", "time64[us]", list("7:05", "23:59:59.5"), list("07:05:00", "23:59:59.500"), "none"),
		typed("a time zone", instant, list("2025-01-01 12:00", "2025-07-01 12:00", "2025-07-01 12:00Z", "2025-03-30 02:30", "2025-10-26 02:30"),
			list("2025-01-01T11:00:00Z", "2025-07-01T10:00:00Z", "2025-07-01T12:00:00Z", `∅|{"line":5,"values":{"v":"2025-03-30 02:30"}…`, `∅|{"line":6…`), "skipped when clocks go forward", "timezone=Europe/Berlin"),
		typed("a declared decimal", "decimal(5,2)", list("1.5", "-007", "1.234", "1000"), list("1.50", "-7.00", `∅|{"line":4…`, `∅|{"line":5…`), "", "columns=[{name: v, type: 'decimal(5,2)'}]"),
		typed("a declared integer never widens", "int64", list("007", "2.0", "2.5"), list("7", "2", `∅|{"line":4…`), "", "columns=[{name: V, type: int64}]"),
		typed("a declared format", "date32", list("20250131"), list("2025-01-31"), "none", "columns=[{name: v, format: '%Y%m%d'}]"),
		typed("Unix time", instant, list("1700000000.5", "-1.25"), list("2023-11-14T22:13:20.500Z", "1969-12-31T23:59:58.750Z"), "none", "columns=[{name: v, format: unix}]"),
		text("leading zeros", "none", "1234", "0075"),
		text("telephone numbers", "none", "+4915112345678"),
		text("integers beyond int64", "none", "1", "9223372036854775808"),
		typed("a float beside an integer that it cannot hold", "decimal(17,1)", list("9007199254740993", "1.5"), list("9007199254740993.0", "1.5"), "none"),
		text("NA among words", "none", "NA", "EU"),
		text("IP addresses", "none", "192.168.100.200", "10.100.200.101"),
		text("telephone numbers in threes", "none", "555 123 456"),
		text("versions", "none", "1.2.10", "1.3.11"),
		text("two readings of a date", "set `date_order`", "02/06/2025", "03/06/2025"),
		text("two readings of a number", "set `decimal`", `"1,234"`, "12"),
		text("two formats of date", "", "13/06/2025", "06/14/2025"),
		text("a date that does not exist", `"2025-02-29"`, "2025-02-28", "2025-02-29"),
		text("a few words", `"lots" among its int64 values; set the column's `+"`type`", "1", "lots", "3"),
		{name: "a declared date with two readings", file: columnOf("02/06/2025"), set: list("columns=[{name: v, type: date}]"), fails: "set `date_order`"},
		{name: "no inference", file: columnOf("2.50"), set: list("infer_types=false"), columns: "k string, v string", rows: ones("2.50")},
		{name: "renaming and units", file: columnOf("2"), set: list("columns=[{name: v, rename: depth, unit: m}, {name: w}]"), columns: "k int64, depth int64 (m)", rows: ones("2"), notice: `does not have: "w"`},
		{name: "another column proves the mark", file: "a;b\n1,234;2,5\n", rows: list("1.234|2.5"), notice: "as the other columns are written"},
		{name: "three decimals beside semicolons", file: "a;b\nx;1.234\n", rows: list("x|1.234"), columns: "a string, b string", notice: "set `decimal`"},
	})
}

func TestGroupedNumbersEqualStrconv(t *testing.T) {
	r, printer := rand.New(rand.NewPCG(7, 8)), message.NewPrinter(language.German)
	file, want := "k;v\n", []float64{}
	for range 5000 {
		written := printer.Sprintf("%.*f", 1+r.IntN(9), r.NormFloat64()*math.Pow10(r.IntN(12)))
		f, _ := strconv.ParseFloat(strings.NewReplacer(".", "", ",", ".").Replace(written), 64)
		file, want = file+"1;"+written+"\n", append(want, f)
	}
	got := everyWay(t, file, optionsFor(t))
	same := func(row string, want float64) bool {
		f, err := strconv.ParseFloat(strings.TrimPrefix(row, "1|"), 64)
		return err == nil && math.Float64bits(f) == math.Float64bits(want)
	}
	if !slices.EqualFunc(got.rows, want, same) {
		t.Errorf("got %.300s", got)
	}
}

func TestValuesAfterTheSample(t *testing.T) {
	late := func(name, kind string, written, read []string, set ...string) example {
		return example{name: name, file: columnOf(written...), sample: 1, columns: "k int64, v " + kind, rows: ones(read...), set: set}
	}
	rescued := func(text string) string { return `∅|{"line":3,"values":{"v":"` + text + `"}…` }
	check(t, []example{
		late("an integer widens", "float64", list("1", "2.5"), list("1.0", "2.5")),
		late("unless an earlier one would be rounded", "int64", list("9007199254740993", "2.5"), list("9007199254740993", rescued("2.5"))),
		late("a rounded integer keeps its text", "float64", list("0.5", "9007199254740993"), list("0.5", `9007199254740992.0|{"line":3,"values":{"v":"9007199254740993"}…`)),
		late("nor overflow", "float64", list("0.5", "1e999"), list("0.5", rescued("1e999"))),
		late("nor underflow", "float64", list("0.5", "1e-999"), list("0.5", rescued("1e-999"))),
		late("a word is rescued", "int64", list("1", "lots", "3"), list("1", rescued("lots"), "3")),
		late("an identifier makes integers text", "string", list("1", "007"), list("1", "007")),
		late("so does an integer beyond int64", "string", list("1", "18446744073709551616"), list("1", "18446744073709551616")),
		late("a date widens", "timestamp[us]", list("2025-01-01", "2025-01-02 03:04"), list("2025-01-01T00:00:00", "2025-01-02T03:04:00")),
		late("in its zone", "timestamp[us, tz=UTC]", list("2025-01-01", "2025-01-02 03:04"), list("2024-12-31T23:00:00Z", "2025-01-02T02:04:00Z"), "timezone=+01:00"),
		late("but not to an instant without one", "date32", list("2025-01-01", "2025-01-02T03:04Z"), list("2025-01-01", rescued("2025-01-02T03:04Z"))),
		late("nanoseconds cannot hold a far year", "timestamp[us]", list("9999-01-01 00:00", "2025-01-01 00:00:00.123456789"), list("9999-01-01T00:00:00", rescued("2025-01-01 00:00:00.123456789"))),
		late("a column has one date format", "date32", list("13/06/2025", "06/14/2025"), list("2025-06-13", rescued("06/14/2025"))),
		late("a date that reads both ways proves nothing", "string", list("01/01/2025", "02/01/2025"), list("01/01/2025", "02/01/2025")),
		late("a sensor that comes to life", "float64", list("NAN", "2.5"), list("∅", "2.5")),
		late("no values yet is text", "string", list("", "5"), list("∅", "5")),
		{name: "decimal commas at any length", file: "tank;litres\n" + strings.Repeat("A;12,5\nB;0,125\n", 2), sample: 8, rows: list("A|12.5", "B|0.125", "A|12.5", "B|0.125")},
		{name: "a first decimal comma", file: "a;b\nx;1\nx;1,234\nx;2,5\nx;1,234\n", sample: 1, rows: list("x|1.0", `x|∅|{"line":3…`, "x|2.5", "x|1.234")},
	})
}

func TestWhenAFileFails(t *testing.T) {
	const good, broken = "1,2,3\n", "x1,y1,3\n"
	file := func(goodRows, brokenRows int, row string) string {
		return "a,b,c\n" + strings.Repeat(good, goodRows) + strings.Repeat(row, brokenRows) + good
	}
	for _, tt := range []struct {
		name, file, fails string
		set               []string
	}{
		{name: "100 broken rows", file: file(10, 100, broken)},
		{name: "101 of many", file: file(2100, 101, broken)},
		{name: "101 of few", file: file(10, 101, broken), fails: "line 12: 101 of 112 rows are broken"},
		{name: "a raised limit", file: file(10, 101, broken), set: list("max_broken_rows=101")},
		{name: "a dead sensor", file: file(10, 500, "1,2,dead\n")},
		{name: "dead sensors", file: file(10, 500, "ERR,dead,<1\n")},
		{name: "every row", file: "a,b\nx1,y1\n", set: list("columns=[{name: a, type: int}, {name: b, type: int}]"), fails: "1 of 1 rows are broken"},
		{name: "on_error", file: file(10, 1, "1,2,x\n"), set: list("on_error=fail"), fails: `line 12: c does not fit int64 (found "x")`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			options := optionsFor(t, append(tt.set, "footer=false", "header_row=1", "first_data_row=2")...)
			options.tuning.Sample = 10
			if got := everyWay(t, tt.file, options); (got.err == nil) != (tt.fails == "") || got.err != nil && !strings.Contains(got.err.Error(), tt.fails) {
				t.Errorf("got the error %v, want %q", got.err, tt.fails)
			}
		})
	}
}
