package internal_test

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Imports point along the data. A name is a path under internal/, or else under
// the module, or else an import path. It stands for one package or, ending in
// "/...", for that package and all below it.
var importRules = []struct {
	why            string
	from, mustLack string // names, apart by spaces
}{
	{"what is stored does not depend on how files are read", "ledger/... sink/... object", "parse/... config"},
	{"storage does not know who uses it", "ledger/... sink/... object jet", "load consumer ops service cli/..."},
	{"the store knows nothing of NATS", "object", "jet/... github.com/nats-io/..."},
	{"the ledger does not read rows", "ledger/...", "sink/... object"},
	{"operators queue work and never do it", "ops", "load consumer service"},
	{"a load does not know how its event came", "load", "consumer ops service cli/..."},
	{"the parser knows nothing of S3, NATS or the command line", "parse/...", "object jet/... ledger/... sink/... config/... cli/... github.com/nats-io/... github.com/aws/..."},
	{"formats find cells and do not type them", "parse/format/...", "parse/convert/column parse/convert/infer parse/shape/..."},
	{"converters guess nothing, and serve every format", "parse/convert/column", "parse/convert/infer parse/settings parse/format/... parse/shape/..."},
	{"stored rows are read without the settings that made them", "feed schema/...", "parse/convert/infer parse/settings parse/format/... config/... cli/... object"},
	{"the public reader needs no YAML", "feed", "github.com/goccy/go-yaml/..."},
	{"the worker starts without the Iceberg library", "cmd/worker feed", "github.com/apache/iceberg-go/... github.com/apache/arrow-go/..."},
	{"the foundations stand alone", "retry metrics consumer/event", "arrowfeed/..."},
}

func TestImportsPointOneWay(t *testing.T) {
	dependencies := listDependencies(t)
	for _, rule := range importRules {
		t.Run(rule.why, func(t *testing.T) {
			for from := range strings.FieldsSeq(rule.from) {
				for _, path := range packagesNamed(t, dependencies, from) {
					for name := range strings.FieldsSeq(rule.mustLack) {
						packagesNamed(t, dependencies, name)
						for _, dependency := range dependencies[path] {
							if names(name, dependency) {
								t.Errorf("%s depends on %s", path, dependency)
							}
						}
					}
				}
			}
		})
	}
}

// listDependencies maps each package of the build to all that it imports, directly or not. Tests are left out.
func listDependencies(t *testing.T) map[string][]string {
	// The test cache sees only what this process opens, and walking the tree makes it see every source file.
	err := filepath.WalkDir("..", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "arrowfeed/...")
	list.Stderr = t.Output()
	listing, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	dependencies := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		dependencies[paths[0]] = paths[1:]
	}
	return dependencies
}

// packagesNamed fails on a name that matches nothing, since a rule about it could never be broken.
func packagesNamed(t *testing.T, dependencies map[string][]string, name string) (paths []string) {
	for path := range dependencies {
		if names(name, path) {
			paths = append(paths, path)
		}
	}
	if paths == nil {
		t.Fatalf("there is no package %s", name)
	}
	return paths
}

func names(name, path string) bool {
	name, withBelow := strings.CutSuffix(name, "/...")
	for _, root := range []string{"arrowfeed/internal/", "arrowfeed/", ""} {
		if path == root+name || withBelow && strings.HasPrefix(path, root+name+"/") {
			return true
		}
	}
	return false
}
