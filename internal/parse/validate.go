package parse

import (
	"fmt"

	"arrowfeed/internal/base/problem"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/readings"
	"arrowfeed/internal/schema"
)

// Validate returns every problem with a parser definition.
func Validate(s settings.Parser) problem.List {
	problems := s.Validate()
	if s.Timezone != "" {
		_, err := value.LoadZone(s.Timezone)
		problems.Check("timezone", err)
	}
	for i, column := range s.Columns {
		if column.Format != "" {
			problems.Check(fmt.Sprintf("columns[%d].format", i), checkFormat(column))
		}
	}
	if s.Readings != nil {
		problems = append(problems, readings.Validate(s.Readings)...)
	}
	return problems
}

func checkFormat(column settings.Column) error {
	format, err := value.Known(column.Format)
	if err != nil {
		return err
	}
	if t, err := schema.ParseType(column.Type); err == nil && (!t.IsTemporal() || format.HasDate == (t.Kind == schema.Time)) {
		return fmt.Errorf("%q does not describe a %s; a format goes with a date, a time or a timestamp that has the same parts", column.Format, t)
	}
	return nil
}
