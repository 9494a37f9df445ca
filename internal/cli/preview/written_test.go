package preview

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"arrowfeed/internal/config/decode"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/settings"
)

func optionsFor(t *testing.T, set ...string) parse.Options {
	t.Helper()
	parser, err := decode.Set(settings.Parser{}, set)
	if err != nil {
		t.Fatal(err)
	}
	return parse.Options{Settings: parser}
}

func viewOf(t *testing.T, file string, options parse.Options) *View {
	t.Helper()
	view, err := Read(strings.NewReader(file), options, 100)
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func TestCellsAreShownWhereTheirValuesDiffer(t *testing.T) {
	const wide = "at,p,state\n13/02/2026,1.10,ok\n14/02/2026,NA,ok\n"
	const long = "at,name,value\n13/02/2026,p,1.10\n13/02/2026,t,7\n"
	const layout = "layout: long, name_column: name, value_column: value"
	for _, tt := range []struct{ name, file, set, want string }{
		{"a table", "day,price,n,w\n13/02/2026,\"$1,234.50\",7, a\n,NA,1.10,1.10\n", "format=csv", "map[day:13/02/2026 price:$1,234.50] map[n:1.10 price:NA]"},
		{"a renamed column", "a,b\n1.50,x\n2.5,y\n", "columns=[{name: a, rename: c}]", "map[c:1.50] map[]"},
		{"JSON", `{"a":1.50,"b":{"c": 1},"d":"x\ny","e":null}`, "format=json", "map[a:1.50]"},
		{"points", wide, "readings={}", "map[p:1.10 timestamp:13/02/2026] map[p:NA timestamp:14/02/2026]"},
		{"values", "at,p,state\n13/02/2026,\"1,5\",ok\n", "readings={emit: values}", "map[timestamp:13/02/2026 value:1,5] map[timestamp:13/02/2026]"},
		{"long points", long, "readings={" + layout + "}", "map[p:1.10 timestamp:13/02/2026]"},
		{"long values", long, "readings={emit: values, " + layout + "}", "map[timestamp:13/02/2026 value:1.10] map[timestamp:13/02/2026]"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var rows []string
			for _, row := range viewOf(t, tt.file, optionsFor(t, tt.set)).Rows {
				rows = append(rows, fmt.Sprint(row.Written))
			}
			if got := strings.Join(rows, " "); got != tt.want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestTextStaysBesideItsValue(t *testing.T) {
	view := viewOf(t, "name,note,price\nelm,a tall tree,$1.50\noak,a wide tree,\x1b[2J\n", optionsFor(t, "columns=[{name: price, type: float64}]"))
	for width := 40; width < 60; width++ {
		var page strings.Builder
		if err := view.WriteText(&page, width); err != nil {
			t.Fatal(err)
		}
		if !regexp.MustCompile(`1\.5 +\$1\.50\n.*∅ +\\x1b\[2J\n`).MatchString(page.String()) {
			t.Fatalf("at a width of %d:\n%s", width, &page)
		}
	}
}
