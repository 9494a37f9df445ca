package readings

import (
	"fmt"
	"regexp"
	"slices"

	"arrowfeed/internal/base/problem"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// Validate returns every problem with the `readings` key.
func Validate(r *settings.Readings) (problems problem.List) {
	problems.UnsetOrOneOf("readings.layout", r.Layout, "wide", "long")
	problems.UnsetOrOneOf("readings.emit", r.Emit, "points", "values")
	problems.UnsetOrOneOf("readings.timestamp.order", r.Timestamp.Order, oldestFirst, newestFirst)
	if r.Timestamp.Format != "" {
		format, err := value.Known(r.Timestamp.Format)
		problems.Check("readings.timestamp.format", err)
		problems.Require(err != nil || format.HasDate, "readings.timestamp.format", "%q has no date; add the date's column and its tokens", r.Timestamp.Format)
	}
	long := r.Layout == "long"
	problems.Require(!long || r.NameColumn != "", "readings.name_column", "the long layout needs the column that names each variable")
	problems.Require(!long || r.ValueColumn != "", "readings.value_column", "the long layout needs the column that holds each value")

	sources := []string{string(r.Instrument.Column), string(r.Instrument.Name), r.Instrument.Key}
	problems.Require(len(slices.DeleteFunc(sources, func(s string) bool { return s == "" })) <= 1, "readings.instrument", "give only one of column, name and key")
	_, err := regexp.Compile(r.Instrument.Key)
	problems.Check("readings.instrument.key", err)

	names := map[string]bool{}
	for i, v := range r.Variables {
		key := fmt.Sprintf("readings.variables[%d]", i)
		problems.Require(v.Column != "", key+".column", "each variable needs a column")
		problems.Require(v.Name == "" || !names[v.Name], key+".name", "%q names two variables; give each its own name", v.Name)
		names[v.Name] = true
		if v.Type != "" && v.Type != "auto" {
			t, err := schema.ParseType(v.Type)
			problems.Require(err == nil && !t.IsNested(), key+".type", "%q is not one of number, decimal(p,s), string, auto", v.Type)
		}
	}
	return problems
}
