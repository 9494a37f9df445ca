package decode

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"

	"arrowfeed/internal/parse/settings"
)

var dottedKey = regexp.MustCompile(`^\w+(\.\w+)*$`)

// Set returns a parser with assignments such as delimiter=tab or readings.layout=long,
// whose values are YAML. They change it as the keys of a parser that extends it would.
func Set(parser settings.Parser, assignments []string) (settings.Parser, error) {
	var err error
	var entries []entry
	d := newDecoder()
	for _, assignment := range assignments {
		path, value, ok := strings.Cut(assignment, "=")
		if !ok || !dottedKey.MatchString(path) {
			err = errors.Join(err, fmt.Errorf("--set %q is not key=value; write it as in --set delimiter=tab", assignment))
			continue
		}
		if root, _ := d.read(documentOf(path, value), path); root != nil {
			entries = append(entries, d.entries(root, path)...)
		}
	}
	d.overlay(entries, "", &parser)
	for _, p := range d.problems {
		err = errors.Join(err, fmt.Errorf("--set %s: %s", p.Key, p.Message))
	}
	if err != nil {
		const cure = "see docs/parsing.md for the parser keys, and put a value with special characters in quotes"
		return settings.Parser{}, fmt.Errorf("%w\n%s", err, cure)
	}
	return parser, nil
}

// documentOf writes an assignment as a file would have it.
func documentOf(path, value string) []byte {
	if isLoneMark(value) || readsAsNothing(value) {
		value = strconv.Quote(value)
	}
	var document, indent string
	for key := range strings.SplitSeq(path, ".") {
		document += indent + key + ":\n"
		indent += "  "
	}
	return []byte(document + indent + strings.ReplaceAll(value, "\n", "\n"+indent))
}

// isLoneMark finds a value such as , | ~ or " that means itself, although YAML would not read it so.
func isLoneMark(value string) bool { return len(value) == 1 }

// readsAsNothing finds a value such as #N/A, which YAML would drop although it is not the word null.
func readsAsNothing(value string) bool {
	var read struct{ Value any }
	err := yaml.Unmarshal([]byte("value: "+value), &read)
	return err == nil && read.Value == nil && !strings.EqualFold(value, "null")
}
