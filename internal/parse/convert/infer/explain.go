package infer

import (
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/schema"
)

// Explain says how an undecided column could be read, and which setting decides. It needs at least one reading.
func Explain(possible schema.Readings) string {
	var ways []string
	for _, r := range possible {
		if way := describeReading(r); !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	return fmt.Sprintf("could be %s; set %s", strings.Join(ways, ", or "), settingFor(possible))
}

func describeReading(r schema.Reading) string {
	switch {
	case r.BareExponent:
		return "codes, or numbers with an exponent"
	case r.TwoCenturies:
		return fmt.Sprintf("%s as %s in either century", r.Type, describe(r.Spelling))
	case r.Spelling.Format != "":
		return fmt.Sprintf("%s as %s", r.Type, describe(r.Spelling))
	case r.Spelling.Decimal != "":
		return fmt.Sprintf("%s with %s", r.Type, describe(r.Spelling))
	}
	return r.Type.String()
}
