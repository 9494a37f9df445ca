// Package describe words the answers of the operating commands for people.
package describe

import (
	"time"

	"github.com/dustin/go-humanize"
)

func ago(moment time.Time) string {
	if moment.IsZero() {
		return "never"
	}
	return humanize.Time(moment)
}

func stamp(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }
