package parse

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
)

type goldenInput struct {
	name, file string
	set        []string
}

func goldenInputs(t *testing.T) []goldenInput {
	return slices.Concat(goldenDialects, goldenLayouts, goldenValues, goldenJSON, goldenReadings, goldenWorkbooks(t), goldenLargeFiles(t))
}

var goldenDialects = []goldenInput{
	{name: "quotes", file: "id,note\r\n1,\"a, b\"\r\n2,\"say \"\"hi\"\"\"\r\n3,\"two\r\nlines\"\r\n4,5\" nail\r\n"},
	{name: "an open quote", file: "id,note,n\n1,\"open,2\n2,fine,3\n3,also,4\n"},
	{name: "escapes", file: "id,note\n1,\"a \\\"b\\\" c\"\n2,x\\,y\n"},
	{name: "single quotes", file: "'id','name'\n'1','Ash, Elm'\n'2','Oak'\n"},
	{name: "apostrophes", file: "id,note,n\n1,'twas dry,3\n2,the pumps',4\n3,ok,5\n"},
	{name: "semicolons", file: "Datum;Menge;Preis\n03.04.2026;1.200;9,90\n25.04.2026;850;1.234,50\n"},
	{name: "tabs and CR", file: "a\tb\r1\t x \r2\t\r"},
	{name: "pipes", file: "a|b|\n1|x|\n2|y|\n"},
	{name: "blanks", file: "date       time     level\n2026-01-05 10:00:00  1.25\n2026-01-05 11:00:00 -0.50\n"},
	{name: "a sep line", file: "sep=^\na^b\n1^2,5\n"},
	{name: "a pattern", file: "a::b\n1::x\n", set: list("delimiter=':+'")},
	{name: "one column", file: "name\nAsh, Elm\nOak, Yew\n"},
	{name: "UTF-16", file: "\xff\xfea\x00,\x00b\x00\n\x001\x00,\x00\xf6\x00\n\x00"},
	{name: "a code page", file: "a,b\n1,K\xf6ln \x80\n", set: list("encoding=windows-1252")},
	{name: "not UTF-8", file: "a,b\n1,K\xf6ln\n"},
	{name: "text as it is", file: "a,b\n 1 , x\n007,NA\n", set: list("infer_types=false", "trim=false")},
}

var goldenLayouts = []goldenInput{
	{name: "preamble, units and total", file: "Weir survey\n\nsite,depth,flow\n,m,l/s\nA,1.5,20\nB,2.5,30\nTotal,4.0,50\n"},
	{name: "comments", file: "# logger 7\n# firmware 2\nt,v\n1,2.5\n#2,3.5\n"},
	{name: "facts above", file: "serial,1234\nsite,north\n\nt,v\n2026-01-01,1\n2026-01-02,2\n2026-01-03,3\n"},
	{name: "four headings", file: "\"TOA5\",\"mast\",\"CR6\",\"1\"\n\"TIMESTAMP\",\"RECORD\",\"WS\",\"T\"\n\"TS\",\"RN\",\"m/s\",\"degC\"\n\"\",\"\",\"Avg\",\"Smp\"\n\"2026-01-01 00:10:00\",0,3.2,\"NAN\"\n\"2026-01-01 00:20:00\",1,3.4,4.5\n"},
	{name: "grouped names", file: ",north,,south,\nday,min,max,min,max\n1,2,3,4,5\n2,3,4,5,6\n"},
	{name: "no header", file: "S1,1.5,2\nS2,1.6,3\n"},
	{name: "years as names", file: "site,2023,2024,2025\nA,1,2,3\nB,4,5,6\n"},
	{name: "repeated names", file: "a,a,,_rescued\n1,2,3,4\n"},
	{name: "a repeated header", file: "a,b\n1,2\na,b\n3,4\n"},
	{name: "ragged rows", file: "a,b,c\n1,2,3\n4,5\n6,7,8,9\n1,2,3\n\n4,5,6\n"},
	{name: "a closing note", file: "a,b\n1,2\n3,4\n\nExported by the north gateway\n"},
	{name: "rows by number", file: "x\ny\na,b\nm,s\n1,2\n", set: list("header_row=3", "units_row=4", "first_data_row=5")},
	{name: "a header alone", file: "a,b\n"},
	{name: "nothing", file: ""},
}

var goldenValues = []goldenInput{
	{name: "numbers", file: "i,f,e,big,inf\n1,0.1,1e-3,9007199254740993,inf\n-2,.5,2.5E+7,1,-Infinity\n+3,7.,4e0,2,1.5\n"},
	{name: "grouping", file: "a;b;c\n1'234.5;1 234,5;1.234.567\n2.5;2,5;7\n"},
	{name: "identifiers", file: "zip,phone,long,ip,part\n02134,+4915112345678,99999999999999999999,192.168.100.200,12E3\n90210,+4915112345679,1,10.100.100.100,7730\n"},
	{name: "long digits", file: "a,b\n12345678901234567.89,1.000000000000000056e-01\n0.10,0.5\n"},
	{name: "amounts", file: "paid,share,saldo\n$5.00,12.5%,250.00-\n($2.50),3%,13.10\n"},
	{name: "marks", file: "a,b,c,d\n1,NaN,NA,-\nNA,NaN,N/A,2.5\nnull,NAN,,\\N\n"},
	{name: "missing", file: "a,b\n-999.0,x\n2.5,none\n", set: list("missing=[-999, none]")},
	{name: "stray words", file: "mg,size,icd\n0.31,8,250.00\nERR,XL,V58.69\n0.42,10,401.9\n<0.05,12,272.4\n0.27,14,401.1\n"},
	{name: "booleans", file: "a,b\nTRUE,yes\nfalse,no\n"},
	{name: "dates", file: "iso,dmy,mdy,named,open\n2026-03-02,25/03/2026,03/25/2026,2 März 2026,02.03.2026\n2026-03-03,01/04/2026,04/01/2026,3 Apr 2026,03.03.2026\n"},
	{name: "short years", file: "a,b,c\n23/04/26,14/03/61,23/04/16\n24/04/26,25/11/85,23/04/17\n25/04/26,01/01/05,23/04/18\n"},
	{name: "times", file: "t,local,utc,ns\n7:05 PM,2026-03-02 10:00,2026-03-02T10:00:00+01:00,2026-03-02 10:00:00.123456789\n07:05:09.25,2026-03-03,2026-03-02T10:00:00Z,2026-03-02 10:00:01\n"},
	{name: "a time zone", file: "at,v\n2025-03-30 01:30,1\n2025-03-30 02:30,2\n2025-10-26 02:30,3\n2025-10-26 04:00,4\n", set: list("timezone=Europe/Berlin")},
	{name: "declared", file: "n,sum,at,s\n007,1.10,1767225600,5\nx,2.255,1767225660,6\n",
		set: list("columns=[{name: n, type: int64, rename: id}, {name: sum, type: 'decimal(6,2)', unit: EUR}, {name: at, format: unix}, {name: s, type: string}]")},
}

var goldenJSON = []goldenInput{
	{name: "JSON lines", file: `{"a":1,"s":"x\n\u00e9","at":"2026-03-02T10:00:00Z"}` + "\n" + `{"a":2.5,"b":true,"s":""}` + "\n{broken\n" + `{"a":null,"a":3}` + "\n"},
	{name: "JSON nested", file: `[{"o":{"l":[1,2],"p":{"q":"r"}},"ll":[[1],[2.5]]},{"o":null,"ll":[]},{"o":7}]`},
	{name: "JSON kinds", file: `[{"a":1,"b":"1","c":NaN,"e":{}},{"a":"x","b":"2","c":1e3,"e":{}}]`},
	{name: "JSON wrapper", file: `{"station":"weir","data":[{"v":1},{"v":2}],"next":null}`},
	{name: "JSON path", file: `{"a":{"b":[{"v":1}]},"c":[{"w":2}]}`, set: list("records_path=[a, b]")},
	{name: "JSON object", file: `{"order":7,"customer":"a long name for the customer of this order","lines":[{"sku":1}]}`},
	{name: "JSON table", file: `[["a","b"],[1,"x"],[2,"y",3]]`},
	{name: "JSON values", file: `[1,2.5,null]`},
	{name: "JSON cut short", file: `[{"a":1},{"a"`},
}

const longLayout = "at,well,name,value\n2026-01-01 10:00,W1,level,1.5\n2026-01-01 10:00,W1,state,dry\n2026-01-01 10:00,W2,level,2\n2026-01-01 10:00,W2,level,3\n"

var goldenReadings = []goldenInput{
	{name: "wide points", file: "date,time,p\n,,kPa\n2025-10-26,01:30,1\n2025-10-26,02:30,2\n2025-10-26,02:30,3\n2025-10-26,03:30,4\n", set: list("readings={instrument: {key: 'site/(\\w+)'}}", "timezone=Europe/Berlin")},
	{name: "wide values", file: "at,p,note\n2026-01-01 10:00,1.5,ok\n2026-01-01 11:00,NA,\n,2,x\n", set: list("readings={emit: values}")},
	{name: "prefixed", file: "at,id,p\n2026-01-01 10:00,A,1\n2026-01-01 10:00,B,2.5\n", set: list("readings={instrument: {column: id}, prefix_variables: true}")},
	{name: "long points", file: longLayout, set: list("readings={layout: long, name_column: name, value_column: value, instrument: {column: well}}")},
	{name: "long values", file: longLayout, set: list("readings={layout: long, emit: values, name_column: name, value_column: value, instrument: {column: well}}")},
}

func goldenWorkbooks(t *testing.T) []goldenInput {
	book := func(rows ...string) string { return xlsxtest.Workbook(t, xlsxtest.Sheet(rows...)) }
	moments := xlsxtest.Styled(1, "44000") + "|" + xlsxtest.Styled(2, "44000.5") + "|" + xlsxtest.Styled(3, "0.75")
	return []goldenInput{
		{name: "workbook values", file: book("n|id|yes|bad", `1.5|<c t="s"><v>0</v></c>|<c t="b"><v>1</v></c>|3`, `2|<c t="s"><v>1</v></c>||<c t="e"><v>#DIV/0!</v></c>`)},
		{name: "workbook dates", file: book("d|at|t", moments, "2020-06-19||")},
		{name: "workbook layout", file: book("Survey", "", "|site|depth", "||m", "|A|1.5", "|site|depth", "|B|2|note", "|Total|3.5")},
		{name: "workbook with no header", file: book("Survey", "A|1", "B|2|3"), set: list("header=false")},
	}
}

// goldenLargeFiles go well past the sample, and change after it.
func goldenLargeFiles(t *testing.T) []goldenInput {
	const rows = 30_000
	random := rand.New(rand.NewPCG(1, 2))
	at := func(row int) string {
		return time.Date(2025, 10, 20, 0, row, 0, 0, time.UTC).Format(time.DateTime)
	}
	repeat := func(header string, line func(row int) string) string {
		var file strings.Builder
		file.WriteString(header)
		for row := range rows {
			file.WriteString(line(row) + "\n")
		}
		return file.String()
	}
	table := repeat("at,id,level,exact,note\n", func(row int) string {
		return fmt.Sprintf("%s,%d,%.2f,%v,\"n, %x\"", at(row), random.Int32(), random.NormFloat64(), random.ExpFloat64(), random.Uint32())
	})
	records := repeat("", func(row int) string {
		return fmt.Sprintf(`{"at":"%s","n":%d,"o":{"tags":["t%d"],"x":%.3f}}`, at(row), random.IntN(1e6), random.IntN(9), random.Float64())
	})
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	if _, err := packer.Write([]byte(table)); err != nil || packer.Close() != nil {
		t.Fatal("cannot compress")
	}
	return []goldenInput{
		{name: "large, gzip", file: packed.String()},
		{name: "large, widening", file: table + "2025-12-01 00:00:00.000000001,2.5,ERR,1,x\n2025-12-02,007,1,1,y\n"},
		{name: "large, readings", file: table, set: list("readings={}", "timezone=Europe/Berlin")},
		{name: "large, JSON", file: records + `{"n":1.5,"late":{"k":2},"o":{"tags":[7],"y":"z"}}` + "\n"},
	}
}
