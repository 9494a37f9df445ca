package parse

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
	"arrowfeed/internal/parse/report"
)

func TestGrammar(t *testing.T) {
	check(t, []example{
		{name: "quotes hold delimiters, quotes and line breaks", file: "k,v\r\n1,\"a,b\"\r\n2,\"6\"\" pipe\"\r\n3,\"x\r\ny\"\r\n",
			rows: list("1|a,b", `2|6" pipe`, `3|x\r\ny`), notice: "none"},
		{name: "no final line end", file: "k,v\n1,a\n2,b", columns: "k int64, v string", rows: list("1|a", "2|b"), notice: "none"},
		{name: "CR line ends", file: "k,v\r1,a\r2,\"b\rc\"\r", rows: list("1|a", `2|b\rc`), notice: "none"},
		{name: "mixed line ends", file: "k,v\r1,a\r\n2,b\n3,c\r", rows: list("1|a", "2|b", "3|c"), notice: "none"},
		{name: "doubled CR before LF", file: "k,v\r\r\n1,2\r\r\n3,4\r\r\n", columns: "k int64, v int64", rows: list("1|2", "3|4")},
		{name: "byte-order mark before a quote", file: "\ufeff\"site\",\"depth\"\nA,1\n", columns: "site string, depth int64", rows: list("A|1")},
		{name: "an open quote costs its own line", file: "k,part\n1,nut\n2,\"bolt\n3,pin\n4,cog",
			rows: list("1|nut", `2|"bolt|{"line":3,"raw":"2,\"bolt","reason":"a quote is not properly closed"}`, "3|pin", "4|cog")},
		{name: "an open quote does not pair with a later field's", file: "k,part\n1,\"nut\n2,pin\n3,\"a,b\"\n",
			rows: list(`1|"nut|{"line":2…`, "2|pin", "3|a,b")},
		{name: "a quote inside a bare field is text", file: "k,size\n1,5\" nail\n2,7\" nail\n", rows: list(`1|5" nail`, `2|7" nail`), notice: "read as text on lines 2, 3"},
		{name: "quotes that were not doubled", file: "k,v,w\n1,\"say \"hi\" now\",2\n", rows: list(`1|say "hi" now|2`), notice: "read as text on line 2"},
		{name: "columns never shift", file: "k,x,y\n1,5,6,7\n2,8,9\n3,4",
			rows: list(`1|5|6|{"line":2,"extra":["7"],…`, "2|8|9", `3|4|∅|{"line":4,"reason":"the row is short: it has 2 of 3 fields"}`)},
		{name: "empty surplus is a habit", file: "k,v\n1,a,\n2,b,,\n", rows: list("1|a", "2|b"), notice: "empty fields past the last column"},
		{name: "common short rows are a habit", file: "k,v,note\n1,a\n2,b,x\n3,c\n4,d\n", rows: list("1|a|∅", "2|b|x", "3|c|∅", "4|d|∅"), notice: "leave off their last fields"},
		{name: "blank lines are skipped", file: "k,v\n\n1,a\n  \n2,b\n\n\n", rows: list("1|a", "2|b"), notice: "none"},
		{name: "blank lines can be rows", file: "k,v\n1,a\n\n2,b\n", set: list("skip_empty_lines=false"), rows: list("1|a", "∅|∅", "2|b")},
		{name: "trimming spares quoted text", file: "k , v\n 1 , a \n2, \" b \"\n", columns: "k int64, v string", rows: list("1|a", "2| b ")},
		{name: "no trimming", file: "k,v\n1, a \n2,b\n", set: list("trim=false"), rows: list("1| a ", "2|b")},
		{name: "repeated and empty names", file: "a,a,,a_2,_rescued\n1,2,3,4,5\n", columns: "a int64, a_3 int64, col_2 int64, a_2 int64, _rescued_2 int64", rows: list("1|2|3|4|5")},
		{name: "no header", file: "7;oak\n8;elm", set: list("header=false"), columns: "col_0 int64, col_1 string", rows: list("7|oak", "8|elm")},
		{name: "a regular expression", file: "k :: v\n1::a\n2  ::  \"b::c\"\n", set: list(`delimiter='\s*::\s*'`), rows: list("1|a", "2|b::c")},
		{name: "a delimiter of several bytes", file: "k§v\n1§a\n", set: list("delimiter=§"), rows: list("1|a")},
		{name: "candidates: even beats frequent", file: "a;b,c,d\n1;2,3\n4;5,6,7,8\n", set: list("delimiters=[comma, semicolon]"), rows: list("1|2,3", "4|5,6,7,8")},
		{name: "candidates: none occurs", file: "a b\nc d\n", set: list("delimiters=[pipe, tab]"), columns: "a b string", rows: list("c d")},
		{name: "an escape", file: "k,v\n1,\"a\\\"b\"\n2,c\\,d\n3,C:\\dir\n", set: list(`escape=\`), rows: list(`1|a"b`, "2|c,d", `3|C:\dir`), notice: "none"},
		{name: "no quote", file: "k,v\n1,\"a\n2,b\"\n", set: list("quote=none"), rows: list(`1|"a`, `2|b"`)},
		{name: "a comment mark that is set applies everywhere", file: "# it's\nk,v\n1,a\n#2,\"b\n3,c\n", set: list("comment=#"), rows: list("1|a", "3|c"), notice: "comments were skipped on line 4"},
		{name: "rows by number", file: "x,y\nk,v\n5,6\n1,2\n", set: list("header_row=2", "first_data_row=4"), columns: "k int64, v int64", rows: list("1|2"), notice: `line 3 "5,6"`},
		{name: "header_row past the end", file: "k,v\n1,2\n", set: list("header_row=9"), fails: "line 9: `header_row`"},
		{name: "an empty file", notice: "none"},
		{name: "only a header", file: "k,v\n", columns: "k string, v string", notice: "none"},
		{name: "a legacy encoding", file: "k,v\n1,M\xfcller\n", set: list("encoding=windows-1252"), rows: list("1|Müller")},
		{name: "an undeclared one", file: "k,v\n1,a\n2,M\xfcller\n", fails: "line 3: the file is not utf-8 text after \"2,M\"; set `encoding`"},
		{name: "UTF-16 by its mark", file: "\xff\xfek\x00,\x00v\x00\n\x001\x00,\x00\xfc\x00", set: list("encoding=latin1"), rows: list("1|ü")},
		{name: "UTF-16 cut short", file: "\xff\xfek\x00,\x00v\x00\n\x001\x00,\x00\xfc", fails: "line 2: the file is not utf-16le text"},
		{name: "UTF-16 with a true replacement character", file: "\xff\xfek\x00\n\x00\xfd\xff", rows: list("\ufffd")},
		{name: "UTF-16 with those bytes across two characters", file: "\xff\xfek\x00\n\x00\x41\xfd\xff\x4e\x00\xdc", fails: "line 2: the file is not utf-16le text"},
		{name: "UTF-16 with no mark", file: "k\x00,\x00v\x00\n\x00", fails: "set `encoding` to utf-16le"},
		{name: "Parquet", file: "PAR1\x15\x04", fails: "the Parquet file is damaged"},
		{name: "an old workbook", file: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", fails: "an old .xls workbook"},
		{name: "a record past the limit", file: "k,v\n1,a\n2," + strings.Repeat("x", 200) + "\n", set: list("max_record_bytes=100"), fails: "line 3: the record that starts here is longer than 100 bytes"},
		{name: "too many columns", file: "a,b,c\n1,2,3\n", set: list("max_columns=2"), fails: "raise `max_columns`"},
	})
}

func gzipped(t testing.TB, members ...string) string {
	t.Helper()
	var out bytes.Buffer
	for _, member := range members {
		w := gzip.NewWriter(&out)
		if _, err := io.WriteString(w, member); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func zstdOf(t testing.TB, text string) string {
	t.Helper()
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestCompression(t *testing.T) {
	const table = "k,v\n1,alpha\n2,bravo\n"
	whole, small, rows := gzipped(t, table), zstdOf(t, table), list("1|alpha", "2|bravo")
	noise := make([]byte, 500)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
	check(t, []example{
		{name: "gzip members split in a row", file: gzipped(t, table[:8], table[8:]), rows: rows},
		{name: "zstd frames", file: zstdOf(t, table[:8]) + zstdOf(t, table[8:]), rows: rows},
		{name: "gzip of nothing", file: gzipped(t, "")},
		{name: "truncated gzip", file: whole[:len(whole)-6], fails: "gzip data is truncated"},
		{name: "truncated zstd", file: small[:len(small)-6], fails: "zstd data is truncated"},
		{name: "a wrong checksum", file: whole[:len(whole)-8] + "12345678", fails: "gzip data is corrupt"},
		{name: "random bytes", file: string(noise), fails: "not utf-8 text"},
	})
}

func TestAReadErrorIsNotBlamedOnTheFile(t *testing.T) {
	table := "k,v\n" + strings.Repeat("1,alpha\n", 5000)
	for _, file := range []string{table, gzipped(t, table), zstdOf(t, table), `[{"a":1},{"a":2}]`, xlsxtest.Workbook(t, xlsxtest.Sheet("a"))} {
		src := io.MultiReader(strings.NewReader(file[:len(file)/2]), iotest.ErrReader(io.ErrUnexpectedEOF))
		got, _ := load(t, src, optionsFor(t), nil)
		if _, blamed := errors.AsType[*report.Error](got.err); blamed || !errors.Is(got.err, io.ErrUnexpectedEOF) {
			t.Errorf("%.4q: got %v", file, got.err)
		}
	}
}

// endless repeats a text for ever, and counts what is read of it.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (n int, _ error) {
	for n < len(p) {
		n += copy(p[n:], e.text[(e.read+n)%len(e.text):])
	}
	e.read += n
	return n, nil
}

func TestEndlessInputIsRefusedEarly(t *testing.T) {
	if testing.Short() {
		t.Skip("reads hundreds of megabytes")
	}
	for _, tt := range []struct{ name, start, repeat, fails string }{
		{"a first line", "", strings.Repeat("x", 4096), "line 1: the record that starts here is longer"},
		{"a later line", "k,v\n1,2\n", strings.Repeat("x", 4096), "line 3: the record that starts here is longer"},
		{"an open quote", "k,v\n1,2\n3,\"x\n", strings.Repeat("4,5\n", 1024), "line 3: the record that starts here is longer"},
		{"columns", "", strings.Repeat("1,", 100_000) + "\n", "more than 20000"},
		{"a JSON string", `{"a":1}` + "\n" + `{"a":"`, strings.Repeat("x", 4096), "line 2: the value that starts here is longer"},
		{"JSON depth", "", strings.Repeat("[", 4096), "nested more than 64 deep"},
		{"a compression bomb", zstdOf(t, "k,v\n"), zstdOf(t, strings.Repeat("1,"+strings.Repeat("x", 1<<16)+"\n", 100)), "expands more than 500 times"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			src := &endless{text: tt.repeat}
			r, err := Open(io.MultiReader(strings.NewReader(tt.start), src), Options{})
			for err == nil {
				_, err = r.Next()
			}
			if !strings.Contains(err.Error(), tt.fails) || src.read > 70<<20 {
				t.Errorf("after %d bytes: %v", src.read, err)
			}
		})
	}
}
