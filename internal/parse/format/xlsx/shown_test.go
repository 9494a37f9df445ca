package xlsx

import (
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"

	"arrowfeed/internal/parse/format/records"
	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
	"arrowfeed/internal/parse/settings"
)

func shown(code, stored string) string {
	var record records.Record
	r := Rows{cells: &cellReader{book: new(Workbook)}}
	r.add(&record, &cell{text: []byte(stored), style: styleOf(code)})
	return string(record.Written())
}

func TestFormats(t *testing.T) {
	for _, tt := range []struct{ code, stored, want string }{
		{`000\-00\-0000`, "12345678", `"012-34-5678"`},
		{`00000-0000`, "21340001", `"02134-0001"`},
		{`[<=99999]00000;00000\-0000`, "2134", `"02134"`},
		{`[<=99999]00000;00000\-0000`, "21340001", `"02134-0001"`},
		{`"INV-"000`, "12345", `"INV-12345"`},
		{`0#" "##" "##`, "12345", `"01 23 45"`},
		{`00000`, "1.5", "1.5"},
		{`00000`, "-3", "-3"},
		{`0`, "3", "3"},
		{`00.0`, "3", "3"},
		{`00%`, "1", "1"},
		{`00E+00`, "3", "3"},
		{`0\ 000`, "1234", "1234"},
		{`000" kg"`, "3", "3"},
		{`"$"000`, "3", "3"},
		{`"EUR "00`, "3", "3"},
		{`[$€-407]00`, "3", "3"},
		{`\<0.00`, "5.0000000000000003E-2", `"<0.05"`},
		{`"< "0.00" mg"`, "0.004", `"<0.004"`},
		{`">"General`, "2400", `">2400"`},
		{`"<"0%`, "0.07", `"<7%"`},
		{`0.00;"<"0.00`, "-0.5", `"<0.50"`},
		{`0.00;"<"0.00`, "0.5", "0.5"},
		{`[<0.05]"<0.05";0.00`, "0.01", "0.01"},
	} {
		if got := shown(tt.code, tt.stored); got != tt.want {
			t.Errorf("%s in %s: got %s, want %s", tt.stored, tt.code, got, tt.want)
		}
	}
}

func FuzzFormatsAndRanges(f *testing.F) {
	f.Add(`[<=99999]00000;"<"0.0%`, "12")
	f.Add(`0\-0`, ` ref="A2:B7"/`)
	f.Fuzz(func(t *testing.T, code, text string) {
		if text != "" && shown(code, text) == "" {
			t.Errorf("%q in %q is lost", text, code)
		}
		if m, ok := readRange([]byte(text)); ok && (m.Left < 0 || m.Top < 1 || m.Bottom < m.Top) {
			t.Errorf("%q is read as %v", text, m)
		}
	})
}

func firstSheet(t *testing.T, sheet string) *Rows {
	t.Helper()
	file := strings.NewReader(xlsxtest.Workbook(t, sheet))
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		t.Fatal(err)
	}
	var book Workbook
	if err := book.Open(archive, file.Size(), settings.Parser{}.WithDefaults()); err != nil {
		t.Fatal(err)
	}
	rows, err := book.Records(book.Sheets()[0], false, nil)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestMoreMergesThanAreHeld(t *testing.T) {
	const pairs = 500
	var lines, ranges []string
	for i := range pairs {
		lines = append(lines, fmt.Sprintf("k%d|1", i), "|2")
		top := 2*(i*7%pairs) + 1
		ranges = append(ranges, fmt.Sprintf("A%d:A%d", top, top+1))
	}
	rows := firstSheet(t, xlsxtest.Sheet(lines...)+xlsxtest.Merged(ranges...))
	rows.filler.merges.atOnce = 30
	for i := range lines {
		var record records.Record
		if err := rows.Read(&record); err != nil {
			t.Fatal(err)
		}
		if got, _ := record.Cell(0); got != fmt.Sprint("k", i/2) {
			t.Fatalf("row %d has %q", i+1, got)
		}
	}
}

func TestNoSearchWithoutAGapUnderText(t *testing.T) {
	rows := firstSheet(t, xlsxtest.Sheet("k|n|m", "a|1|2", "b||3", "c|4"))
	for range 4 {
		if err := rows.Read(new(records.Record)); err != nil {
			t.Fatal(err)
		}
	}
	if rows.filler.merges.searched() {
		t.Error("the sheet was searched for merges")
	}
}
