package value

import (
	"sync"

	"arrowfeed/internal/base/pattern"
	"arrowfeed/internal/schema"
)

const longestTime = 64

var (
	// A weekday, three parts with what separates them, and a final dot.
	datePattern = pattern.Lazy(`^(?:(\pL{3,9})(,? ))??(\d{1,4}|\pL{3,10})([-/.]|[.,]? )(\d{1,2}|\pL{3,10})([-/.]|[.,]? )(\d{1,4})(\.?)`)
	// Formats that are not a date in three parts followed by a clock.
	wholeFormats = []string{
		AnyClock, "%Y%m%dT%H%M%S", "%Y%m%dT%H%M%S%z", "%Y%m%d:%H%M", "%Y%m%d %H:%M:%S", "%Y%m%d %H:%M",
		"%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %z %Y", "%d/%b/%Y:%H:%M:%S %z",
	}
	compiled sync.Map // of the formats that TimeFormats can build, which are few
)

// Known returns a format that TimeFormats gave, or that has been validated.
func Known(format string) (*Format, error) {
	if f, ok := compiled.Load(format); ok {
		return f.(*Format), nil
	}
	f, err := CompileFormat(format)
	if err == nil {
		compiled.Store(format, f)
	}
	return f, err
}

// TimeFormats lists the formats that read text as a date or time. An order,
// unless it is "", rules out the other readings of a date such as 02/06/2025.
func TimeFormats(text []byte, order string) []string {
	digits := 0
	for _, b := range text[:min(len(text), longestTime)] {
		if isDigit(b) {
			digits++
		}
	}
	if len(text) > longestTime || digits < 3 || digits == len(text) {
		return nil
	}
	var found []string
	var m Moment
	try := func(formats []string) {
		for _, format := range formats {
			if f, err := Known(format); err == nil && f.Parse(text, &m) {
				found = append(found, format)
			}
		}
	}
	try(dateFormats(text, order))
	if found == nil {
		try(wholeFormats)
	}
	return found
}

func dateFormats(text []byte, order string) []string {
	match := datePattern().FindStringSubmatch(string(text))
	if match == nil {
		return nil
	}
	weekday := match[2]
	first, second, third := match[3], match[5], match[7]
	gap1, gap2, end := gapAfter(match[3], match[4]), gapAfter(match[5], match[6]), match[8]
	if weekday != "" {
		weekday = "%a" + weekday
	}
	build := func(a, b, c string) string { return weekday + a + gap1 + b + gap2 + c + end + AnyClock }
	year := "%Y"
	if len(first) != 4 && len(third) != 4 {
		year = "%y"
	}
	switch {
	case !isDigit(first[0]):
		return []string{build("%b", "%d", yearToken(third))}
	case !isDigit(second[0]) && len(first) == 4:
		return []string{build("%Y", "%b", "%d")}
	case !isDigit(second[0]):
		return []string{build("%d", "%b", year)}
	case gap1 != gap2 || gap1 == " " || gap1 == ", ":
		return nil
	case len(first) == 4:
		return []string{build("%Y", "%m", "%d")}
	case year == "%y" && gap1 != "/" && len(first)+len(second) < 4 && order == "":
		return nil // as likely a version, such as 1.2.10
	}
	var formats []string
	for _, format := range []string{build("%d", "%m", year), build("%m", "%d", year), build("%y", "%m", "%d")} {
		if order == "" || order == (schema.Spelling{Format: format}).Order() {
			formats = append(formats, format)
		}
	}
	return formats
}

func yearToken(digits string) string {
	if len(digits) == 4 {
		return "%Y"
	}
	return "%y"
}

// gapAfter leaves out the dot that abbreviates a month, which %b takes with or without.
func gapAfter(part, gap string) string {
	if gap == ". " && !isDigit(part[0]) {
		return " "
	}
	return gap
}
