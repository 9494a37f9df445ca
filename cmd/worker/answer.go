package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"arrowfeed/internal/cli/render"
)

type jsonFlag struct {
	JSON bool `help:"Print JSON, for scripts."`
}

// page is text for people. Its cells are aligned, and safe for a terminal.
type page struct{ strings.Builder }

func (p *page) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = render.Safe(fmt.Sprint(cell))
	}
	p.WriteString(strings.Join(texts, "\t") + "\n")
}

func (p *page) line(format string, args ...any) { p.row(fmt.Sprintf(format, args...)) }

// answer prints a command's result as JSON, or as the page that describe writes.
func answer[T any](flag jsonFlag, result T, describe func(*page, T)) error {
	if flag.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	var p page
	describe(&p, result)
	aligned := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprint(aligned, p.String()); err != nil {
		return err
	}
	return aligned.Flush()
}

func ago(moment time.Time) string {
	if moment.IsZero() {
		return "never"
	}
	return humanize.Time(moment)
}

func stamp(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }
