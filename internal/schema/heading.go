package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"arrowfeed/internal/base/pattern"
)

// A column's heading is its name and its units cell. These are the rules for what it says of the column's times.

var (
	// universalTime finds the word, which may end a name such as StartUTC, and an offset after it.
	universalTime = pattern.Lazy(`(?:(?:^|[^\pL])(?i:utc|gmt)|\p{Ll}(?:UTC|GMT|Utc|Gmt))(?: ?([-+−–]) ?(\d\d?)(?::?([0-5]\d))?h?)?`)
	// qualifier is what makes the zone before it a part of something else: GMT/BST, UTC+5.5, gmt_minus_5,
	// or a name that Windows has for a zone with summer time, as in "(UTC-05:00) Eastern Time".
	qualifier = pattern.Lazy(`^(?:\p{Ll}|[A-Z][^a-z]|[A-Z]$|[ _.,:]?\d| ?[-+±/]|[ _]?(?i:minus|plus|offset)| Standard|\) \p{Lu})`)
	// denial is a word that makes a bare UTC something other than the zone of the values.
	denial    = pattern.Lazy(`(?i)local|(?:^|[^\pL])no[nt][^\pL]`)
	regions   = []string{"Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific"}
	placeName = pattern.Lazy(`(?:` + strings.Join(regions, "|") + `)(?:/[A-Z][A-Za-z_-]+)+`)
)

// HeadingZone is the one time zone that a heading names, as `timezone` would have it, or "". A place may be unknown.
func HeadingZone(heading string) string {
	if mayNamePlace(heading) {
		// A place is more exact than an offset beside it.
		if places := placeName().FindAllString(heading, 2); len(places) == 1 {
			return places[0]
		}
	}
	if !mentions(heading, "utc") && !mentions(heading, "gmt") {
		return ""
	}
	zone := ""
	for _, at := range universalTime().FindAllStringIndex(heading, -1) {
		named := offsetOf(universalTime().FindStringSubmatch(heading[at[0]:at[1]]))
		// Etc/GMT+5 is five hours behind.
		qualified := heading[at[0]] == '/' || qualifier().MatchString(heading[at[1]:])
		denied := named == "UTC" && denial().MatchString(heading)
		if qualified || denied || named != cmp.Or(zone, named) {
			return ""
		}
		zone = named
	}
	return zone
}

// mayNamePlace spares headings such as m/s the pattern.
func mayNamePlace(heading string) bool {
	return strings.Contains(heading, "/") && slices.ContainsFunc(regions, func(region string) bool { return strings.Contains(heading, region) })
}

func offsetOf(match []string) string {
	sign, hours, minutes := match[1], match[2], match[3]
	if strings.Trim(hours+minutes, "0") == "" {
		return "UTC"
	}
	if sign != "+" {
		sign = "-"
	}
	return fmt.Sprintf("%s%02s:%02s", sign, hours, minutes)
}

// mentions looks for a word in either case. It spares most headings the patterns.
func mentions(heading, lower string) bool {
	for i := 0; i+len(lower) <= len(heading); i++ {
		if heading[i]|0x20 == lower[0] && strings.EqualFold(heading[i:i+len(lower)], lower) {
			return true
		}
	}
	return false
}

// The letters for a day and a year in English, German, French, Spanish, Italian and the Nordic languages.
const (
	dayLetters  = `(?:dd?|tt|jj|gg)`
	yearLetters = `(?:yy|jj|aa|åå)`
)

func datePattern(first, second, third string) func() *regexp.Regexp {
	const gap = `[-./_ ]`
	apart := first + gap + second + gap + third
	together := first + second + third
	return pattern.Lazy(`(?i)(?:^|[^\pL])(?:` + apart + `|` + together + `)(?:$|[^\pL])`)
}

// A year of four digits at the start needs no order, and says nothing of values that have two.
var datePatterns = map[string]func() *regexp.Regexp{
	"dmy": datePattern(dayLetters, "mm?", yearLetters+"{1,2}"),
	"mdy": datePattern("mm?", dayLetters, yearLetters+"{1,2}"),
	"ymd": datePattern(yearLetters, "mm?", dayLetters),
}

// HeadingOrder is the one order of dates that a heading spells out, as `date_order` would have it, or "".
func HeadingOrder(heading string) (found string) {
	if !hasDoubledYearLetter(heading) {
		return ""
	}
	for order, pattern := range datePatterns {
		if !pattern().MatchString(heading) {
			continue
		}
		if found != "" {
			return ""
		}
		found = order
	}
	return found
}

// hasDoubledYearLetter spares most headings the patterns.
func hasDoubledYearLetter(heading string) bool {
	var last rune
	for _, letter := range heading {
		letter |= 0x20
		if letter == last && strings.ContainsRune("yjaå", letter) {
			return true
		}
		last = letter
	}
	return false
}
