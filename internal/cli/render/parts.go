package render

import (
	"fmt"

	"arrowfeed/internal/parse/report"
)

// Parts words a line for each of a file's first parts.
func Parts(parts []report.Part) (lines []string) {
	const most = 50
	for _, part := range parts[:min(len(parts), most)] {
		lines = append(lines, report.Excerpt(part.Name)+": "+string(part.Fate))
	}
	if more := len(parts) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; `worker preview --json` lists them all", more))
	}
	return lines
}
