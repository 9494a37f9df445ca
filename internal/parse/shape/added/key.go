package added

import (
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"arrowfeed/internal/parse/settings"
)

// hiveNull is the folder of the rows whose value is null.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// FromKey lists the columns that the settings add to the file at a key: those of its folders, and then `add_columns`.
// The settings must be valid.
func FromKey(key string, s settings.Parser) (constants []Constant) {
	if settings.On(s.Partitions) && strings.Contains(key, "=") {
		folders := strings.Split(key, "/")
		for _, folder := range folders[:len(folders)-1] {
			name, value, found := strings.Cut(folder, "=")
			if value == hiveNull {
				value = ""
			}
			if found && name != "" {
				constants = with(constants, Constant{Name: unescaped(name), Value: unescaped(value)})
			}
		}
	}
	for _, column := range s.AddColumns {
		constant := Constant{Name: string(column.Name)}
		if column.Value != nil {
			constant.Value = string(*column.Value)
		} else if groups := regexp.MustCompile(column.Key).FindStringSubmatch(key); len(groups) > 1 {
			constant.Value = groups[1]
		}
		constants = with(constants, constant)
	}
	return constants
}

// with lets the later of two constants with one name win.
func with(constants []Constant, next Constant) []Constant {
	next.Value = strings.ToValidUTF8(next.Value, "\ufffd")
	for i := range constants {
		if strings.EqualFold(constants[i].Name, next.Name) {
			constants[i] = next
			return constants
		}
	}
	return append(constants, next)
}

var escapes = regexp.MustCompile(`(%[0-9A-Fa-f]{2})+`)

// unescaped decodes %XX as Hive does: a plus stays one, and so does a % that no two digits follow.
func unescaped(text string) string {
	return escapes.ReplaceAllStringFunc(text, func(escaped string) string {
		if decoded, err := url.PathUnescape(escaped); err == nil && utf8.ValidString(decoded) {
			return decoded
		}
		return escaped
	})
}
