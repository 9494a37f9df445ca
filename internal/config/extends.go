package config

import (
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"arrowfeed/internal/parse/settings"
)

// parsers decodes each definition over those that it extends: mappings merge
// key by key, and lists and single values replace.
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
			own := slices.DeleteFunc(slices.Clone(definitions[name]), isExtends)
			// An inherited `delimiters` would override the child's own choice.
			if slices.ContainsFunc(own, func(e entry) bool { return e.key == "delimiter" }) {
				parser.Delimiters = nil
			}
			d.fields(own, path+"."+e.key, reflect.ValueOf(&parser).Elem())
		}
		parsers[e.key] = parser
	}
	return parsers
}

func isExtends(e entry) bool { return e.key == "extends" }

// lineage lists a parser, the one it extends, and so on.
func (d *decoder) lineage(name, path string, definitions map[string][]entry) []string {
	names := []string{name}
	for {
		i := slices.IndexFunc(definitions[name], isExtends)
		if i < 0 {
			return names
		}
		extends, keyPath := definitions[name][i], path+"."+name+".extends"
		d.decode(extends.value, keyPath, reflect.ValueOf(&name).Elem())
		if _, defined := definitions[name]; !defined {
			d.fail(extends.at, keyPath, "there is no parser %q; define it under parsers", name)
			return names
		}
		if slices.Contains(names, name) {
			d.fail(extends.at, keyPath, "parsers extend each other in a circle: %s, %s", strings.Join(names, ", "), name)
			return names
		}
		names = append(names, name)
	}
}
