package infer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// Undecidable is the error for a declared type whose values have two readings, if there is one.
func (c *Column) Undecidable() (err error) {
	c.walk(c.name(), func(path string, c *Column) {
		if err == nil && c.Type().Kind != schema.String && c.ambiguous {
			err = c.ambiguityError(path)
		}
	})
	return err
}

func (c *Column) ambiguityError(path string) error {
	return &report.Error{
		Cause: fmt.Sprintf("the values of column %s, such as %s, have two readings, and nothing proves one", report.Excerpt(path), report.Excerpt(c.example)),
		Cure:  "set " + settingFor(c.readings[0]),
	}
}

// Notices lists what was assumed or tolerated in a table's columns.
func (c *Column) Notices() []string {
	notices := c.columnNotices()
	var marked []string
	var markers int64
	c.walk("", func(path string, c *Column) {
		if c.Markers > 0 {
			marked = append(marked, path)
			markers += c.Markers
		}
	})
	if markers > 0 {
		notices = append(notices, fmt.Sprintf("markers such as NA, N/A, NULL or NaN were read as null in %s (cells: %d); set the column's `type` to string to keep them",
			report.Names(marked), markers))
	}
	if len(c.declarations) > 0 && len(c.members) > 0 {
		notices = append(notices, "`columns` names what this file does not have: "+report.Names(slices.Sorted(maps.Keys(c.declarations))))
	}
	return notices
}

// columnNotices says each thing once, of all the columns that it is true of.
func (c *Column) columnNotices() (notices []string) {
	columns := map[string][]string{}
	c.walk("", func(path string, c *Column) {
		if c.notice == "" {
			return
		}
		if columns[c.notice] == nil {
			notices = append(notices, c.notice)
		}
		columns[c.notice] = append(columns[c.notice], path)
	})
	for i, notice := range notices {
		subject := "column "
		if len(columns[notice]) > 1 {
			subject = "each of the columns "
		}
		notices[i] = subject + report.Names(columns[notice]) + " " + notice
	}
	return notices
}

func settingFor(r reading) string {
	if r.IsNumber() {
		return "`decimal` to dot or comma"
	}
	if strings.Contains(r.Format, "%y") {
		return "`date_order` to dmy, mdy or ymd"
	}
	return "`date_order` to dmy or mdy"
}

func describe(s schema.Spelling) string {
	if s.Format != "" {
		return strings.TrimSuffix(s.Format, value.AnyClock)
	}
	return fmt.Sprintf("decimal mark %q", s.Decimal)
}
