package parse

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const goldenPath = "testdata/golden.txtar"

var update = flag.Bool("update", false, "record the golden rows of new inputs, and of all once Version has been raised")

// TestGoldenRows fails when the same bytes give other rows under the same Version.
func TestGoldenRows(t *testing.T) {
	stored, err := txtar.ParseFile(goldenPath)
	if err != nil {
		t.Fatal(err)
	}
	storedVersion, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(string(stored.Comment), "parse.Version")))
	if err != nil {
		t.Fatal(err)
	}
	known := map[string]string{}
	for _, file := range stored.Files {
		known[file.Name] = string(file.Data)
	}
	if *update && Version > storedVersion {
		clear(known)
	} else if Version != storedVersion {
		t.Fatalf("the golden rows are those of version %d, not %d; record them again with -update", storedVersion, Version)
	}

	fresh := &txtar.Archive{Comment: fmt.Appendf(nil, "parse.Version %d\n", Version)}
	for _, input := range goldenInputs(t) {
		got := goldenText(t, input)
		fresh.Files = append(fresh.Files, txtar.File{Name: input.name, Data: []byte(got)})
		switch want, recorded := known[input.name]; {
		case !recorded && !*update:
			t.Errorf("%s has no golden rows; record them with -update", input.name)
		case recorded && got != want:
			t.Errorf("%s gives\n%s\nIf that is meant, raise Version and run this test with -update.", input.name, difference(got, want))
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(goldenPath, txtar.Format(fresh), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// goldenText leaves out notices and the wording of errors, which may change within a version.
func goldenText(t *testing.T, input goldenInput) string {
	const listed = 12
	got, _ := load(t, strings.NewReader(input.file), optionsFor(t, input.set...), nil)
	if got.err != nil {
		return "fails\n"
	}
	lines := append([]string{got.columns()}, got.rows[:min(len(got.rows), listed)]...)
	if len(got.rows) > listed {
		lines = append(lines, fmt.Sprintf("%d rows in all, with the SHA-256 %x", len(got.rows), sha256.Sum256([]byte(strings.Join(got.json, "\n")))))
	}
	return strings.Join(lines, "\n") + "\n"
}
