package parse

import (
	"strings"
	"testing"
)

func TestRunsOfNULs(t *testing.T) {
	run := strings.Repeat("\x00", 20_000)
	small := list("max_record_bytes=1024")
	wide := func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	const skipped, cut = "were skipped at the start of line", "a run of NULs cuts into the line"
	check(t, []example{
		{name: "between lines", file: "t,v\n1,5\n" + run + "2,6\n" + run, set: small, rows: list("1|5", "2|6"), notice: skipped + "s 3, 4"},
		{name: "at the start", file: run + "t,v\n1,5\n", set: small, columns: "t int64, v int64", rows: list("1|5"), notice: skipped + " 1"},
		{name: "before a mark", file: run + "\x00\xff\xfe" + wide("t,v\n1,5\n"), columns: "t int64, v int64", rows: list("1|5"), notice: skipped + " 1"},
		{name: "in UTF-16", file: "\xff\xfe" + wide("t,v\n1,5\n") + run + wide("2,6\n"), rows: list("1|5", "2|6"), notice: skipped + " 3"},
		{name: "in a code page", file: "t,v\n1,\xe9\n" + run + "2,b\n", set: list("encoding=latin1"), rows: list("1|é", "2|b")},
		{name: "in a number", file: "t,v\n1,5\n2,6" + run + "7\n4,8\n", set: small, rows: list("1|5", "2|∅|{…", "4|8"), notice: cut},
		{name: "in text", file: "t,v\n1,a\n2,b" + run + "c\n4,d\n", rows: list("1|a", "2|b…", "4|d"), notice: cut},
		{name: "in the last line", file: "t,v\n1,5\n2,6\n3,7" + run, sample: 4, rows: list("1|5", "2|6", "3|∅|{…"), notice: cut},
		{name: "between lines of JSON", file: run + `{"t":1}` + "\n" + run + `{"t":2}` + "\n" + run, set: small, rows: list("1", "2"), notice: skipped + "s 1, 2, 3"},
		{name: "in a line of JSON", file: `{"t":1}` + "\n" + `{"t":2` + run + "3}\n" + `{"t":4}`, set: small, rows: list("1", "∅|{…", "4"), notice: "cut into line 2"},
		{name: "a lone one stays", file: "t,v\na,b\x00c\n\x00,d\n", set: list("header=true"), rows: list(`a|b\x00c`, `\x00|d`), notice: "none"},
		{name: "nothing else", file: run, fails: "not text"},
		{name: "UTF-32 with no mark", file: wide(wide("t,v\n1,5\n")), fails: "not text"},
		{name: "binary numbers", file: strings.Repeat("A\x00\x00\x00\x00\x00\x00\x00", 50) + "\n", fails: "not text"},
	})
}
