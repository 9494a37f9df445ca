package render

import (
	"strings"
	"testing"
)

func TestPage(t *testing.T) {
	for _, tt := range []struct {
		name  string
		write func(*Page)
		want  string
	}{
		{"rows align by their width on a terminal", func(p *Page) {
			p.Row("名前", 1)
			p.Row("a\tb", 22)
			p.Line("a line that ends the table")
			p.Row("c", 3)
		}, "名前  1\na\\tb  22\na line that ends the table\nc  3\n"},
		{"text wraps under its label", func(p *Page) {
			p.Wrap("- ", "one two three four five")
		}, "- one two three\n  four five\n"},
		{"columns that do not fit go on below", func(p *Page) {
			p.Fit([][]string{{"n", "a", "empty", "b"}, {"1", "a long cell", "", "second"}})
		}, "  n  a\n  1  a lon…\n\n  n  b\n  1  second\n"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			page := Page{Width: 16}
			tt.write(&page)
			var got strings.Builder
			if err := page.Print(&got); err != nil || got.String() != tt.want {
				t.Errorf("got %q, %v\nwant %q", got.String(), err, tt.want)
			}
		})
	}
}
