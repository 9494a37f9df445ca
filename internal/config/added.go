package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/added"
	"arrowfeed/internal/schema"
)

// Adds reports whether the rows of a key can get a column of this name from elsewhere than their file.
func (f Feed) Adds(key, column string) bool {
	isNamed := func(c added.Constant) bool { return strings.EqualFold(c.Name, column) }
	return column == schema.Part || slices.ContainsFunc(added.FromKey(key, f.Settings), isNamed)
}

func (v *validator) addedColumns(path string, columns []settings.AddedColumn) {
	var earlier []string
	for i, column := range columns {
		at := fmt.Sprintf("%s[%d]", path, i)
		name := strings.ToLower(string(column.Name))
		v.Require(strings.TrimSpace(name) != "", at+".name", "is required")
		v.Require(name != schema.Rescued && name != schema.Part, at+".name", "%q is a column that arrowfeed adds itself; choose another name", column.Name)
		v.Require(!slices.Contains(earlier, name), at+".name", "%q names an earlier column; rename or remove one", column.Name)
		earlier = append(earlier, name)
		v.Require((column.Value == nil) != (column.Key == ""), at, "needs either value or key, and not both")
		if column.Key != "" {
			v.keyExpression(at+".key", column.Key)
		}
	}
}

func (v *validator) keyExpression(path, expression string) {
	compiled, err := regexp.Compile(expression)
	if err != nil {
		v.Add(path, "%q is not a regular expression (%v); correct it", expression, err)
		return
	}
	v.Require(compiled.NumSubexp() > 0, path, "%q has no group; put ( and ) around the part that is the value", expression)
}
