package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/parser"
)

// Problem is one fault in a configuration.
type Problem struct {
	Line    int    `json:"line"`
	Key     string `json:"key"`
	Message string `json:"message"`
}

// Error lists every fault in a configuration, in the order of the file.
type Error struct {
	File     string
	Problems []Problem
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = fmt.Sprintf("%s: line %d: %s", e.File, p.Line, strings.TrimPrefix(p.Key+": "+p.Message, ": "))
	}
	if len(lines) == 1 {
		return lines[0]
	}
	return fmt.Sprintf("%d problems in the configuration:\n%s", len(lines), strings.Join(lines, "\n"))
}

// Load reads a configuration file. Faults in it come back together, as an *Error.
func Load(path string) (Config, error) { return LoadOver(Default(), path) }

// LoadOver is Load with other defaults.
func LoadOver(defaults Config, path string) (Config, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("cannot read the configuration: %w", err)
	}
	return Parse(defaults, path, text)
}

// Parse is LoadOver for text that has been read already. The name is used in errors.
func Parse(cfg Config, name string, text []byte) (Config, error) {
	file, err := parser.ParseBytes(text, 0)
	if err != nil {
		// The library's own message quotes the lines around the fault, which may hold a secret.
		problem := Problem{Line: 1, Message: "this is not valid YAML"}
		if syntax, ok := errors.AsType[yaml.Error](err); ok {
			problem = Problem{Line: syntax.GetToken().Position.Line, Message: problem.Message + ": " + syntax.GetMessage()}
		}
		return Config{}, &Error{name, []Problem{problem}}
	}
	d, fallback := newDecoder(), cfg.Feeds
	for i, document := range file.Docs {
		switch {
		case document.Body == nil:
		case i > 0 && len(d.lines) > 0:
			d.fail(document.Body, "", "a second YAML document starts here; put everything in one")
		default:
			d.collectAnchors(document.Body)
			d.decode(document.Body, "", reflect.ValueOf(&cfg).Elem())
		}
	}
	if len(cfg.Feeds) == 0 {
		cfg.Feeds = fallback
	}
	validator{d}.check(&cfg)
	if len(d.problems) > 0 {
		slices.SortStableFunc(d.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
		return Config{}, &Error{name, d.problems}
	}
	return cfg, nil
}
