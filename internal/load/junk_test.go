package load

import (
	"strings"
	"testing"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/parse"
)

func TestJunk(t *testing.T) {
	var (
		named      = replaced{Outline: ledger.NewOutline([]string{"t", "site", "mg"}, 3)}
		oneName    = replaced{Outline: ledger.NewOutline([]string{"id"}, 1)}
		headerless = replaced{Outline: ledger.Outline{Width: 2}}
		oneColumn  = replaced{Outline: ledger.Outline{Width: 1}}
		byRows     = replaced{Outline: ledger.Outline{Width: 2}, byRows: true, blanks: 1}
		wrapped    = replaced{Outline: ledger.Outline{Width: 2, RecordsPath: []string{"data"}}}
	)
	header := func(names ...string) parse.Outline { return parse.Outline{Names: names, Width: len(names)} }
	emptyAt := func(path ...string) parse.Outline {
		return parse.Outline{NoRows: true, EmptyList: true, RecordsPath: path}
	}
	tests := []struct {
		name    string
		earlier replaced
		file    parse.Outline
		want    string // a part of the cause
	}{
		{"the same columns", named, header("t", "site", "mg"), ""},
		{"one shared column, in another case", named, header("MG", "ph"), ""},
		{"a header alone", named, parse.Outline{Names: []string{"t"}, Width: 1, NoRows: true}, ""},
		{"an empty list", named, parse.Outline{EmptyList: true, NoRows: true}, ""},
		{"an empty list where the records were", wrapped, emptyAt("data"), ""},
		{"an empty list where they may have been", byRows, emptyAt("data"), ""},
		{"anything after no rows", replaced{}, header("error"), ""},
		{"no header, and the same width", headerless, parse.Outline{Width: 2}, ""},
		{"one column with no header, twice", oneColumn, parse.Outline{Width: 1}, ""},
		{"a header that was dropped", named, parse.Outline{Width: 3}, ""},
		{"a width that blank columns explain", byRows, parse.Outline{Width: 3}, ""},

		{"an error in JSON", named, parse.Outline{Names: []string{"error"}, Width: 1}, `only "error"`},
		{"a message that looks like a header", named, parse.Outline{Names: []string{"Busy"}, Width: 1, NoRows: true}, `only "Busy"`},
		{"other names, at the same width", named, header("a", "b", "c"), "none of that file's columns"},
		{"names after none", headerless, header("error", "code"), "none of that file's columns"},
		{"an error with an empty list", wrapped, emptyAt("details"), `under "details"`},
		{"blank lines", named, parse.Outline{NoRows: true}, "no columns"},
		{"an empty object", named, parse.Outline{}, "no columns"},
		{"no header, and narrower", headerless, parse.Outline{Width: 1}, "a width of 1, where that file has 2"},
		{"no header, and wider", byRows, parse.Outline{Width: 4}, "a width of 4"},
		{"bare text after one named column", oneName, parse.Outline{Width: 1}, "bare lines"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := overwrite{size: 1, file: tt.file, earlier: tt.earlier}.junk()
			if (got == "") != (tt.want == "") || !strings.Contains(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
			if got := (overwrite{file: tt.file, earlier: tt.earlier}).junk(); !strings.Contains(got, "zero bytes") {
				t.Errorf("with no bytes: got %q", got)
			}
		})
	}
}
