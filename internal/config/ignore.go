package config

import (
	"slices"
	"strings"

	"arrowfeed/internal/base/scratch"

	"github.com/bmatcuk/doublestar/v4"
)

// Ignores reports whether a key is never loaded.
func (e Events) Ignores(key string) bool { return e.WhyIgnored(key) != "" }

// WhyIgnored says why a key is never loaded, or is "".
func (e Events) WhyIgnored(key string) string {
	switch {
	case strings.HasSuffix(key, "/"), strings.HasSuffix(key, "_$folder$"):
		return "the key is ignored, because it marks a folder"
	case matchesAny(e.Ignore, key):
		return "the key is ignored, because it matches events.ignore"
	case matchesAny(e.Temporary, key):
		return "the key is ignored, because it matches events.temporary"
	case e.Temporary == nil && scratch.IsTemporary(key):
		return "the key is ignored, because it names a temporary file or a tool's bookkeeping; to load it, set events.temporary to a list without it"
	}
	return ""
}

func matchesAny(patterns []string, key string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, key) })
}
