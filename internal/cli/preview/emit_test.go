package preview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/settings"
)

func valuesOf(t *testing.T, file string, options parse.Options) (values string) {
	t.Helper()
	for _, row := range viewOf(t, file, options).Rows {
		values += string(row.Values) + "\n"
	}
	return values
}

func emitted(t *testing.T, file string, options parse.Options) parse.Options {
	t.Helper()
	var text strings.Builder
	if err := EmitConfig(&text, strings.NewReader(file), options, "p"); err != nil {
		t.Fatal(err)
	}
	var config struct{ Parsers map[string]settings.Parser }
	if err := yaml.Unmarshal([]byte(text.String()), &config); err != nil {
		t.Fatal(err)
	}
	return parse.Options{Settings: config.Parsers["p"]}
}

func TestPinnedSettingsReadEveryKindOfValueAlike(t *testing.T) {
	columns := [][3]string{
		{"$1,234.50", "($20.00)", "5"}, {"9,90 €", "20,-", "250,00-"}, {"12.5%", "3%", "-"}, {"$1.200", "$1.300", ""},
		{"1.200", "1.300", "1.400"}, {"1,200", "1,300", "1"}, {"12E3", "4E5", "7"}, {"12E3", "1.5", "2"}, {"1.5", "<0.05", "2.5"},
		{"1,5", "ERR", "2,5"}, {"---", "NA", "<1"}, {"1.10", "2.0.1", "1.9"}, {"13/02/50", "14/02/51", "15/02/52"},
		{"01/02/2026", "02/02/2026", ""}, {"13.02.2026", "14.02.2026", "n.d."}, {"0.12345678901234567890", "1", "2"},
	}
	for _, set := range []string{"format=csv", "readings={}", "readings={emit: values}"} {
		options := optionsFor(t, set)
		for _, a := range columns {
			for _, b := range columns {
				file := "at,a,b\n"
				for row := range a {
					file += fmt.Sprintf("2026-01-0%d,%q,%q\n", row+1, a[row], b[row])
				}
				want := valuesOf(t, file, options)
				if got := valuesOf(t, file, emitted(t, file, options)); got != want {
					t.Errorf("with %s, %q and %q give\n%sand not\n%s", set, a, b, got, want)
				}
			}
		}
	}
}
