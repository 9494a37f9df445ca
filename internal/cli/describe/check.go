package describe

import (
	"strings"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/ops"
)

// Findings gives each finding of a check its verdict.
func Findings(p *render.Page, findings []ops.Finding) {
	for _, finding := range findings {
		verdict := "FAULT"
		if finding.OK {
			verdict = "ok"
		}
		lines := strings.Split(finding.Detail, "\n")
		p.Row(verdict, finding.Check, lines[0])
		for _, line := range lines[1:] {
			p.Row("", "", line)
		}
	}
}
