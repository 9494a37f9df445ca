package preview

import (
	"strings"
	"testing"

	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
	"arrowfeed/internal/parse/settings"
)

func TestPartsAreListedAndMayAddColumns(t *testing.T) {
	book := xlsxtest.Workbook(t, xlsxtest.Sheet("k|v", "1|2"), xlsxtest.Sheet("Ask finance for help."), xlsxtest.Sheet("k|w", "3|4"))
	view, err := Read(strings.NewReader(book), parse.Options{Settings: settings.Parser{Part: "*"}}, 10)
	if err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	if err := view.WriteText(&shown, 100); err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(shown.String()), " ")
	for _, want := range []string{`"S1": read "S2": not a table "S3": read`, "2 1 2 S1 ∅ 2 3 ∅ S3 4"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, &shown)
		}
	}
}
