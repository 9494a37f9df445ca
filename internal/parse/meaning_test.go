package parse

import (
	"strconv"
	"strings"
	"testing"

	"arrowfeed/internal/schema"
)

// spaced makes a file of an id and the values, which are written apart by spaces. An underscore is a space within one.
func spaced(values string) string {
	var quoted []string
	for v := range strings.FieldsSeq(values) {
		if v = strings.ReplaceAll(v, "_", " "); strings.Contains(v, ",") {
			v = `"` + v + `"`
		}
		quoted = append(quoted, v)
	}
	return columnOf(quoted...)
}

// reads lists the rows of such files. !x stands for a null with x rescued.
func reads(values string) (rows []string) {
	for v := range strings.FieldsSeq(values) {
		if strings.HasPrefix(v, "!") {
			v = "∅|{…"
		}
		rows = append(rows, "1|"+strings.ReplaceAll(v, "_", " "))
	}
	return rows
}

func TestWhatAColumnMeans(t *testing.T) {
	typed := func(written, kind, read string, set ...string) example {
		return example{name: written, file: spaced(written), columns: "k int64, v " + kind, rows: reads(read), set: set}
	}
	text := func(written, notice string) example {
		e := typed(written, "string", written)
		e.notice = notice
		return e
	}
	declared := func(kind string) string { return "columns=[{name: v, type: '" + kind + "'}]" }
	const tooLong = "1.00000000000000000000000000000000000000001"
	check(t, []example{
		text("12E3 41E02 7730", "`type`"),
		typed("2E3 7 1.5", "float64", "2000.0 7.0 1.5"),
		typed("2E3 4e-2", "float64", "2000.0 0.04"),
		typed("12E3", "int64", "12000", declared("int64")),

		typed("0.10 12345678901234567.89", "decimal(19,2)", "0.10 12345678901234567.89"),
		typed("12345678901234567890 0.5", "decimal(21,1)", "12345678901234567890.0 0.5"),
		typed("1.000000000000000056e-01 0.1000000000000000055511151231257827", "float64", "0.1 0.1"),
		typed("1.000000000000000057e-01", "decimal(20,19)", "0.1000000000000000057"),
		typed("2.50000000000000000000", "float64", "2.5"),
		text("0.5 "+tooLong, ""),

		text("23/04/16 24/04/16", "warning: column \"v\" is text, because its values have two readings and nothing proves one; set `date_order`"),
		typed("23/04/26 24/04/26 25/04/26", "date32", "2026-04-23 2026-04-24 2026-04-25"),
		text("23/04/16 23/04/17 23/04/18", "`date_order`"),
		text("01/02/26 01/03/26 01/04/26", "`date_order`"),
		typed("99/12/31", "date32", "1999-12-31"),
		typed("23/04/16", "date32", "2023-04-16", "date_order=ymd"),
		text("14/03/61 25/11/85", "`century_start`"),
		text("14-Mar-40", "`century_start`"),
		typed("14-Mar-39 14-Mar-69", "date32", "2039-03-14 1969-03-14"),
		typed("14/03/61 25/11/30 25/11/29 29/02/00", "date32", "1961-03-14 1930-11-25 2029-11-25 2000-02-29", "century_start=1930"),
		typed("14/03/85 14/03/61", "date32", "1985-03-14 !", declared("date")),

		typed("$1,234.50 ($20.00) -$5.25 $-1 $_(3.00) 7", "float64 ($)", "1234.5 -20.0 -5.25 -1.0 -3.0 7.0"),
		typed("9,90_€ 1.234,56€ 20,-_€ 5,00-_€", "float64 (€)", "9.9 1234.56 20.0 -5.0"),
		typed("4 R$_5", "int64 (R$)", "4 5"),
		typed("12.5% 3_% -1%", "float64 (%)", "12.5 3.0 -1.0"),
		text("12.5% 0.3", ""),
		text("0.3 12.5%", ""),
		text("$5.00 €7.00", ""),
		text("$1.200 $850", "`decimal`"),
		text("$007 $8", ""),
		typed("(1,200.50) (3)", "float64", "-1200.5 -3.0"),
		typed("(3) 1_200", "int64", "-3 1200"),
		text("0.52 (0.03)", ""),
		text("1.250 (1.031)", ""),
		typed("0.52 (0.03) 65-", "float64", "0.52 -0.03 -65.0", declared("float64")),
		typed("250,00- 13,10", "float64", "-250.0 13.1"),
		text("65- 70", ""),
		text("-(5.00)$ --$5 $5$", ""),

		typed(`4 - --- \N ? (null)`, "int64", "4 ∅ ∅ ∅ ∅ ∅"),
		text("elm -", "none"),
		typed("ERR 0.31 <0.05 0.42 0.27", "float64", "! 0.31 ! 0.42 0.27"),
		typed("2026-01-02 pending 2026-01-04", "date32", "2026-01-02 ! 2026-01-04"),
		typed("0.5 #DIV/0! 1.5", "float64", "0.5 ! 1.5"),
		typed("4_févr._2025 6_mars_2025", "date32", "2025-02-04 2025-03-06"),
		text("0.31 ERR", "warning"),
		text("8 10 XL 12", `"XL"`),
		text("1,200 ERR 3,400", "`decimal`"),
		text("250.00 401.9 V58.69", ""),
		typed("Yes n 1 OFF maybe", "bool", "true false true false !", declared("bool")),
		text("yes no", "none"),

		{name: "1.200 beside dotted dates", file: "d\tv\n25.04.2026\t1.200\n", rows: list("2026-04-25|1.200"), notice: "`decimal`"},
		{name: "many different words among floats", file: spaced(strings.Repeat("0.5 ", 9) + "a b c d e f g h"), set: list("max_broken_rows=0", "columns=[]"),
			rows: reads(strings.Repeat("0.5 ", 9) + strings.Repeat("! ", 8))},
		{name: "an exponent in JSON is a number", file: `{"v":12E3}`, columns: "v float64", rows: list("12000.0")},
	})
}

func TestWhatALateValueMeans(t *testing.T) {
	late := func(written, kind, read string, set ...string) example {
		return example{name: written, file: spaced(written), sample: 1, columns: "k int64, v " + kind, rows: reads(read), set: append(set, "header_row=1")}
	}
	check(t, []example{
		late("90210 -999 NA 02134 x", "string", "90210 ∅ ∅ 02134 x", "missing=-999"),
		late("15.50 1,234.50", "float64", "15.5 1234.5"),
		{name: "a warning names the turn", file: spaced("1 007"), sample: 1, rows: reads("1 007"), notice: `warning: column "v" became text at the value "007"`},
		late("7 12E3", "int64", "7 !"),
		late("1,200,000 007", "int64", "1200000 !"),
		late("12345678901234567.8 0.25 100000000000000000000", "decimal(23,2)", "12345678901234567.80 0.25 100000000000000000000.00"),
		late("5 $6 €7 8%", "int64 ($)", "5 6 ! !"),
		late("5% 6 7%", "int64 (%)", "5 ! 7"),
		late("0.5 (0.03)", "float64", "0.5 !"),
		late("14/03/85 14/03/61 14/03/86", "date32", "1985-03-14 ! 1986-03-14"),
	})
}

func TestWhatAFeedMeans(t *testing.T) {
	// The files are apart by slashes between spaces.
	feed := func(written, kind, read string) feedExample {
		e := feedExample{example: example{name: written, columns: "k int64, v " + kind, rows: reads(read)}}
		for file := range strings.SplitSeq(written, " / ") {
			e.files = append(e.files, spaced(file))
		}
		return e
	}
	text := func(written string) feedExample {
		return feed(written, "string", strings.ReplaceAll(written, " / ", " "))
	}
	sampled := func(e feedExample) feedExample {
		e.sample, e.set = 1, list("header_row=1")
		return e
	}
	checkFeeds(t, []feedExample{
		text("1.10 2.0.1 / 1.9"),
		text("12 14A 9 / 7"),
		text("90210 / 02134"),
		text("71 / A-77 A-78 5"),
		text("71 / 12E3 41E02"),
		feed("5 / 7 8x# 9", "int64", "5 7 ! 9"),
		feed("5 / A-77 A-77", "int64", "5 ! !"),
		feed("NA - / <0.05 / 2.5", "float64", "∅ ∅ ! 2.5"),
		text("NA / ZA / 5"),
		text("12E3 / 7"),
		feed("12E3 / 7 / 0.5", "float64", "12000.0 7.0 0.5"),

		text("1,200 / 850"),
		feed("1,200 / 850 / 2,5", "float64", "1.2 850.0 2.5"),
		feed("1,200 / 0.5", "float64", "1200.0 0.5"),
		feed("850 / 1,200", "int64", "850 !"),
		feed("1,200 / 2,5 / 1,234.5", "float64", "1.2 2.5 1234.5"),
		feed("1.200,000 / 3.400", "float64", "1200.0 3400.0"),
		feed("7 / 12345678901234567.89", "decimal(21,2)", "7.00 12345678901234567.89"),
		feed("0.125 / 12.5%", "float64", "0.125 !"),
		feed("12.5% / 0.125", "float64 (%)", "12.5 !"),
		feed("4 / $5.50 / (2)", "float64 ($)", "4.0 5.5 -2.0"),

		feed("03/04/2026 / 13/04/2026 / 04/14/2026", "date32", "2026-04-03 2026-04-13 2026-04-14"),
		text("03/04/2026 / 2026-04-13"),
		feed("11/04/26 / 12/04/26 / 13/04/26", "date32", "2026-04-11 2026-04-12 2026-04-13"),
		text("23/04/16 / 23/04/17 / 23/04/18 / 30/04/17"),
		text("14/03/61 / 25/11/85"),
		feed("25/11/85 / 14/03/61 14/03/86", "date32", "1985-11-25 ! 1986-03-14"),

		sampled(text("NA 1.10 2.0.1 / 1.9")),
		sampled(feed("NA 03/04/2026 25/04/2026 / 05/04/2026", "date32", "∅ 2026-04-03 2026-04-25 2026-04-05")),

		{example{name: "two currencies", fails: `is in "€" in this file but in "$" in the feed`}, list(spaced("$5"), spaced("€5"))},
		{example{name: "numbers in a text column", rows: reads("x 7"), notice: "set its `type` to int64"}, list(spaced("x"), spaced("7"))},
		{example{name: "one column decides another", rows: list("2026-04-03|∅", "∅|2026-04-25")}, list("a,b\n03/04/2026,\n", "a,b\n,25/04/2026\n")},
		{example{name: "and leaves it its declared type", set: list("columns=[{name: b, type: 'decimal(9,3)'}]"), columns: "a float64, b decimal(9,3)", rows: list("0.5|∅", "∅|1.200")},
			list("a\n0.5\n", "a,b\n,1.200\n")},
		{example{name: "another delimiter has its own decimal mark", rows: list("a|1.5|∅", "b|1.2|51.507")}, list("k;v\na;1,5\n", "k,v,lat\nb,1.200,51.507\n")},
		{example{name: "the same one has the feed's", rows: list("1|1.5", "2|2.5", "3|1200.0")}, list("k\tv\n1\t1,5\n2\t2,5\n", "k\tv\n3\t1.200\n")},
		{example{name: "a wrapper with its records elsewhere", rows: list("1"), notice: "warning: the records are those under"}, list(`{"data":[{"a":1}]}`, `{"data":[],"results":[{"a":2}]}`)},
		{example{name: "a point that was assumed stays one", rows: list("∅|1.2", "2026-04-25|2.5")}, list("d,v\n,1.200\n", "d,v\n25.04.2026,2.500\n")},
	})
}

func TestADeclaredTypeReplacesTheFeeds(t *testing.T) {
	for _, tt := range []struct{ before, declared, after, kind, read string }{
		{"1200", "type: string", "01067", "string", "1200 01067"},
		{"0.10", "type: 'decimal(20,2)'", "12345678901234567.89", "decimal(20,2)", "0.10 12345678901234567.89"},
		{"ERR 007 1.5", "type: float64", "2.5", "float64", "! 7.0 1.5 2.5"},
		{"2.0 2.5", "type: int64", "3", "int64", "2 ! 3"},
		{"1 0", "type: bool", "y", "bool", "true false true"},
		{"20260102", "format: '%Y%m%d'", "20260103", "date32", "2026-01-02 2026-01-03"},
		{"$5.00 x", "type: float64", "$6.00", "float64 ($)", "5.0 ! 6.0"},
		{"2026-01-02T03:04:05.123456789", "type: timestamp", "2026-01-03T00:00:00", "timestamp[ns]", "2026-01-02T03:04:05.123456789 2026-01-03T00:00:00"},
	} {
		t.Run(tt.declared+" after "+tt.before, func(t *testing.T) {
			var feed schema.Memory
			_, before := load(t, strings.NewReader(spaced(tt.before)), optionsFor(t), &feed)
			_, after := load(t, strings.NewReader(spaced(tt.after)), optionsFor(t, "columns=[{name: v, "+tt.declared+"}]"), &feed)
			got := outcome{schema: feed.Columns}
			got.addRows(t, append(before, after...))
			example{columns: "k int64, v " + tt.kind, rows: reads(tt.read)}.verify(t, got)
		})
	}
}

func TestAnUndecidedFeedSeldomWritesItsSchema(t *testing.T) {
	var feed schema.Memory
	writes := 0
	for day := 13; day <= 28; day++ {
		before := feed.Columns
		load(t, strings.NewReader(spaced("23/04/"+strconv.Itoa(day))), optionsFor(t), &feed)
		if !feed.Columns.Equal(before) {
			writes++
		}
	}
	if writes > 3 || !feed.Columns[1].Open {
		t.Errorf("the schema was written %d times, and is %+v", writes, feed.Columns)
	}
}

func TestTheFirstReleasesColumnsKeepTheirMeaning(t *testing.T) {
	for _, tt := range []struct {
		stored     schema.Field
		file, want string
	}{
		{schema.Field{Type: schema.Type{Kind: schema.Date}, Spellings: []schema.Spelling{{Format: "%d/%m/%y%~"}}}, "k,v\n1,14/03/61\n", "1|2061-03-14"},
		{schema.Field{Type: schema.Type{Kind: schema.Float}}, "k,v\n25.04.2026,1.200\n", "2026-04-25|1.2"},
		{schema.Field{Open: true}, "k,v\n1,1.90\n", "1|1.90"},
	} {
		tt.stored.Name = "v"
		feed := schema.Memory{Columns: append(schema.Schema{{Name: "k", Open: true}}, schema.FromFirstRelease(schema.Schema{tt.stored})...)}
		got, _ := load(t, strings.NewReader(tt.file), optionsFor(t), &feed)
		example{rows: list(tt.want)}.verify(t, got)
	}
}

func TestPinnedSettingsKeepContracts(t *testing.T) {
	r, err := Open(strings.NewReader(`{"k":1,"data":[{"v":2}]}`), optionsFor(t, "records_path=[]", "columns=[{name: K, required: true}]"))
	if err != nil {
		t.Fatal(err)
	}
	pinned := r.Pinned()
	if err := r.Close(); err != nil || pinned.RecordsPath == nil || len(pinned.RecordsPath) > 0 || !pinned.Columns[0].Required {
		t.Errorf("pinned %+v (%v)", pinned, err)
	}
}
