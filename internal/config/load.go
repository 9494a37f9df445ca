package config

import (
	"fmt"
	"os"
	"strings"

	"arrowfeed/internal/base/problem"
	"arrowfeed/internal/config/decode"
)

// Problem is one fault in a configuration.
type Problem = decode.Problem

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
	defaultFeeds := cfg.Feeds
	problems := decode.File(text, &cfg, func(c *Config) problem.List {
		if len(c.Feeds) == 0 {
			c.Feeds = defaultFeeds
		}
		return validate(c)
	})
	if len(problems) > 0 {
		return Config{}, &Error{name, problems}
	}
	return cfg, nil
}
