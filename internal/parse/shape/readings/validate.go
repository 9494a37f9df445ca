package readings

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Validate returns every problem with the `readings` key.
func Validate(r *settings.Readings) (problems []settings.Problem) {
	require := func(ok bool, key, format string, args ...any) {
		if !ok {
			problems = append(problems, settings.Problem{Key: "readings." + key, Message: fmt.Sprintf(format, args...)})
		}
	}
	oneOf := func(key, given string, allowed ...string) {
		require(given == "" || slices.Contains(allowed, given), key, "%q is not one of %s", given, strings.Join(allowed, ", "))
	}
	oneOf("layout", r.Layout, "wide", "long")
	oneOf("emit", r.Emit, "points", "values")
	oneOf("timestamp.order", r.Timestamp.Order, oldestFirst, newestFirst)
	if r.Timestamp.Format != "" {
		format, err := value.Known(r.Timestamp.Format)
		require(err == nil, "timestamp.format", "%v", err)
		require(err != nil || format.HasDate, "timestamp.format", "%q has no date; add the date's column and its tokens", r.Timestamp.Format)
	}
	long := r.Layout == "long"
	require(!long || r.NameColumn != "", "name_column", "the long layout needs the column that names each variable")
	require(!long || r.ValueColumn != "", "value_column", "the long layout needs the column that holds each value")

	sources := []string{string(r.Instrument.Column), string(r.Instrument.Name), r.Instrument.Key}
	require(len(slices.DeleteFunc(sources, func(s string) bool { return s == "" })) <= 1, "instrument", "give only one of column, name and key")
	_, err := regexp.Compile(r.Instrument.Key)
	require(err == nil, "instrument.key", "%v", err)

	names := map[string]bool{}
	for i, v := range r.Variables {
		key := fmt.Sprintf("variables[%d]", i)
		require(v.Column != "", key+".column", "each variable needs a column")
		require(v.Name == "" || !names[v.Name], key+".name", "%q names two variables; give each its own name", v.Name)
		names[v.Name] = true
		if v.Type != "" && v.Type != "auto" {
			t, err := schema.ParseType(v.Type)
			require(err == nil && !t.IsNested(), key+".type", "%q is not one of number, decimal(p,s), string, auto", v.Type)
		}
	}
	return problems
}
