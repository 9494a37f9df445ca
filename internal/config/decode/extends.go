package decode

import (
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"arrowfeed/internal/parse/settings"
)

// Parsers holds parser definitions by name, with `extends` applied.
type Parsers map[string]settings.Parser

// parsers decodes each definition over those that it extends.
func (d *decoder) parsers(node ast.Node, path string) Parsers {
	definitions := map[string][]entry{}
	listed := d.entries(node, path)
	for _, e := range listed {
		d.lines[path+"."+e.key] = lineOf(e.at)
		definitions[e.key] = d.entries(e.value, path+"."+e.key)
	}
	parsers := Parsers{}
	for _, e := range listed {
		var parser settings.Parser
		for _, name := range slices.Backward(d.lineage(e.key, path, definitions)) {
			own := slices.DeleteFunc(slices.Clone(definitions[name]), hasKey("extends"))
			d.overlay(own, path+"."+e.key, &parser)
		}
		parsers[e.key] = parser
	}
	return parsers
}

// overlay lays keys over a parser: mappings merge key by key, and lists and single values replace.
func (d *decoder) overlay(entries []entry, path string, parser *settings.Parser) {
	// An inherited way to split lines would override this choice, or clash with it.
	if slices.ContainsFunc(entries, hasKey("delimiter")) {
		parser.Delimiters = nil
		parser.Widths = nil
	}
	if slices.ContainsFunc(entries, hasKey("widths")) {
		parser.Delimiter = ""
		parser.Delimiters = nil
	}
	d.inParser = true
	d.fields(entries, path, reflect.ValueOf(parser).Elem())
	d.inParser = false
}

func hasKey(key string) func(entry) bool {
	return func(e entry) bool { return e.key == key }
}

// strongest finds the entry for a key that wins over any that were merged in.
func strongest(entries []entry, key string) (entry, bool) {
	for _, e := range slices.Backward(entries) {
		if e.key == key {
			return e, true
		}
	}
	return entry{}, false
}

// lineage lists a parser, the one it extends, and so on.
func (d *decoder) lineage(name, path string, definitions map[string][]entry) []string {
	names := []string{name}
	for {
		extends, ok := strongest(definitions[name], "extends")
		if !ok || isUnset(extends.value) {
			return names
		}
		at := path + "." + name + ".extends"
		d.decode(extends.value, at, reflect.ValueOf(&name).Elem())
		if _, defined := definitions[name]; !defined {
			d.fail(extends.at, at, "there is no parser %q; define it under parsers", name)
			return names
		}
		if slices.Contains(names, name) {
			d.fail(extends.at, at, "parsers extend each other in a circle: %s, %s", strings.Join(names, ", "), name)
			return names
		}
		names = append(names, name)
	}
}
