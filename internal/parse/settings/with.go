package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
)

// With returns a copy of the definition with assignments such as
// delimiter=tab or readings.layout=long, whose values are YAML.
func (s Parser) With(assignments []string) (Parser, error) {
	if len(assignments) == 0 {
		return s, nil
	}
	var result Parser
	stored, err := json.Marshal(s)
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal(stored, &result); err != nil {
		return s, err
	}
	for _, assignment := range assignments {
		err = errors.Join(err, result.assign(assignment))
	}
	return result, err
}

func (s *Parser) assign(assignment string) error {
	path, value, ok := strings.Cut(assignment, "=")
	if valid, _ := regexp.MatchString(`^\w+(\.\w+)*$`, path); !ok || !valid {
		return fmt.Errorf("--set %q is not key=value; write it as in --set delimiter=tab", assignment)
	}
	// A lone mark such as , | # or " means itself, although YAML would not read it so.
	if len(value) <= 1 && strings.Trim(value, "0123456789") == value {
		value = fmt.Sprintf("%q", value)
	}
	var document, indent string
	for key := range strings.SplitSeq(path, ".") {
		document, indent = document+indent+key+":\n", indent+"  "
	}
	document += indent + strings.ReplaceAll(value, "\n", "\n"+indent)
	if err := yaml.UnmarshalWithOptions([]byte(document), s, yaml.Strict()); err != nil {
		if cause, ok := errors.AsType[yaml.Error](err); ok {
			err = errors.New(cause.GetMessage())
		}
		return fmt.Errorf("--set %q: %w; see docs/parsing.md for the parser keys, and put a value with special characters in quotes", assignment, err)
	}
	return nil
}
