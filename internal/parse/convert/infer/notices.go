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
		Cure:  "set " + settingFor(c.readings),
	}
}

// Notices lists what was assumed or tolerated in a table's columns.
func (c *Column) Notices() []report.Notice {
	notices := c.ColumnNotices()
	var marked []string
	var markers int64
	c.walk("", func(path string, c *Column) {
		if c.Turn != "" {
			notices = append(notices, c.turnNotice(path))
		}
		if c.Markers > 0 {
			marked = append(marked, path)
			markers += c.Markers
		}
	})
	if markers > 0 {
		notices = append(notices, report.Infof("markers such as NA, NULL, NaN or - were read as null in %s (cells: %d); set the column's `type` to string to keep them",
			report.Names(marked), markers))
	}
	if len(c.declarations) > 0 && len(c.members) > 0 {
		notices = append(notices, report.Warnf("`columns` names what this file does not have: %s", report.Names(slices.Sorted(maps.Keys(c.declarations)))))
	}
	return notices
}

// ColumnNotices says each thing once, of all the columns that it is true of.
func (c *Column) ColumnNotices() (notices []report.Notice) {
	columns := map[report.Notice][]string{}
	c.walk("", func(path string, c *Column) {
		if c.notice.Text == "" {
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
		notices[i].Text = subject + report.Names(columns[notice]) + " " + notice.Text
	}
	return notices
}

func (c *Column) turnNotice(path string) report.Notice {
	change := "became text"
	if c.Type().IsNumber() {
		change = "took the unit " + c.Decision().Sign
	}
	return report.Warnf("column %s %s at the value %s, which the sample did not show; set its `type` and `unit` if that is wrong",
		report.Excerpt(path), change, report.Excerpt(c.Turn))
}

func undecidedNotice(possible schema.Readings) report.Notice {
	return report.Warnf("is text, because its values have two readings and nothing proves one; set %s", settingFor(possible))
}

// settingFor names what would decide among the readings.
func settingFor(possible schema.Readings) string {
	const century = "`century_start` to the first of the hundred years that two digits stand for"
	first := possible[0]
	switch {
	case len(possible) == 1 && first.TwoCenturies:
		return century
	case first.TwoCenturies:
		return "`date_order` to dmy, mdy or ymd, and " + century
	case first.Spelling.ShortYear():
		return "`date_order` to dmy, mdy or ymd"
	case first.Type.IsTemporal():
		return "`date_order` to dmy or mdy"
	case len(possible) == 1:
		return "the column's `type` to float64 or string"
	}
	return "`decimal` to dot or comma"
}

func describe(s schema.Spelling) string {
	if s.Format != "" {
		return strings.TrimSuffix(s.Format, value.AnyClock)
	}
	return fmt.Sprintf("decimal mark %q", s.Decimal)
}
