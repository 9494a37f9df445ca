package test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/mattn/go-runewidth"

	"arrowfeed/internal/testbed"
)

func runOffline(t *testing.T, stdin string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, notes bytes.Buffer
	command := exec.CommandContext(t.Context(), testbed.Build(t, ""), args...)
	command.Stdin = strings.NewReader(stdin)
	command.Stdout = &out
	command.Stderr = &notes
	if err := command.Run(); command.ProcessState == nil {
		t.Fatalf("the worker did not start: %v", err)
	}
	return out.String(), notes.String(), command.ProcessState.ExitCode()
}

func sumOfFloats(t *testing.T, stream []byte) (sum float64) {
	t.Helper()
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	testbed.Must(t, err)
	for reader.Next() {
		for c := range 2 {
			for _, v := range reader.Record().Column(c).(*array.Float64).Float64Values() {
				sum += v
			}
		}
	}
	testbed.Must(t, reader.Err())
	return sum
}

func TestArrowOutputHasOneSchema(t *testing.T) {
	t.Parallel()
	// One column widens early in the file, and the other at its end.
	content := "a,b\n" + strings.Repeat("1,1\n", 400_000) + "0.5,1\n" + strings.Repeat("1,1\n", 2_000_000) + "1,0.25\n"
	path := file(t, []byte(content))
	output := filepath.Join(t.TempDir(), "out.arrow")
	want := 4_800_002.75
	for _, input := range []string{path, "-"} {
		piped, notes, code := runOffline(t, content, "parse", input, "--format", "arrow")
		testbed.Equal(t, "piped", fmt.Sprint(code, notes, sumOfFloats(t, []byte(piped))), fmt.Sprint(0, "", want))
		_, notes, code = runOffline(t, content, "parse", input, "--format", "arrow", "--output", output)
		written, err := os.ReadFile(output)
		testbed.Must(t, err)
		testbed.Equal(t, "to a file", fmt.Sprint(code, notes, sumOfFloats(t, written)), fmt.Sprint(0, "", want))
	}
}

func TestParseFailsCleanly(t *testing.T) {
	t.Parallel()
	path := file(t, []byte("k,v\n1,a\n2\n"))
	output := filepath.Join(t.TempDir(), "out")
	for _, tt := range []struct {
		want string
		args []string
	}{
		{"line 3: the row is short", []string{"--set", "on_error=fail", "--output", output}},
		{"--set delimitter: unknown key", []string{"--set", "delimitter=tab"}},
		{"matches empty text", []string{"--set", "delimiter=' *'"}},
		{"is the file being read", []string{"--output", path}},
	} {
		_, said, code := runOffline(t, "", append([]string{"parse", path}, tt.args...)...)
		testbed.Equal(t, "exit code", code, 1)
		testbed.Contains(t, said, tt.want)
	}
	_, err := os.Stat(output)
	testbed.Equal(t, "a failed parse leaves no output", errors.Is(err, fs.ErrNotExist), true)
}

func TestPreviewFitsATerminal(t *testing.T) {
	t.Parallel()
	content := "Title \x1b[2J\n\n" + strings.Repeat("a long \x1b[31m名前 of a column,", 30) + "n\n" + strings.Repeat(strings.Repeat("\"x\a\ny\u202e\",", 30)+"1\n", 3)
	shown, _, code := runOffline(t, content, "preview", "-")
	testbed.Equal(t, "exit code", code, 0)
	testbed.Contains(t, shown, `x\a\ny\u202e`, `line 1 "Title \x1b[2J"`, "Rows (3 of 3)")
	for line := range strings.Lines(shown) {
		if runewidth.StringWidth(line) > 120 || strings.ContainsAny(line, "\x1b\a\u202e") {
			t.Errorf("too wide or unsafe: %q", line)
		}
	}
}

func TestPreviewReadsOnlyTheStartOfAnObject(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.S3.Put("a.csv", big())
	b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{After: midway, Hold: make(chan struct{})} })
	testbed.Contains(t, b.Run("preview", testbed.Source("a.csv"), "--json"), `"delimiter": ","`, `"header_row": 1`, `"first_data_row": 2`, `"complete": false`)
}

func TestEmittedConfigurationGivesTheSameRows(t *testing.T) {
	t.Parallel()
	path := file(t, []byte("Tank report\n\nday;level;code\n;m;\n13.02.2026;1.234,5;007\n14.02.2026;7;012\n"))
	parsers, _, _ := runOffline(t, "", "preview", path, "--emit-config")
	config := file(t, []byte(parsers+"s3: {buckets: [landing]}\nfeeds: [{name: f, parser: detected}]\n"))
	rows, _, _ := runOffline(t, "", "parse", path, "--config", config, "--feed", "f", "--format", "ndjson")
	testbed.Equal(t, "rows", rows, `{"day":"2026-02-13","level":1234.5,"code":"007","_rescued":null}`+"\n"+`{"day":"2026-02-14","level":7.0,"code":"012","_rescued":null}`+"\n")
}

func TestOfflineCommandsTakeTheConfigurationFromTheEnvironment(t *testing.T) {
	t.Setenv("ARROWFEED_CONFIG", file(t, []byte("s3: {buckets: [landing]}\nparsers: {p: {missing: x}}\nfeeds: [{name: f, parser: p}]\n")))
	const content = "k,w\n1,elm\n2,x\n"
	rows, _, _ := runOffline(t, content, "parse", "-", "--format", "ndjson")
	testbed.Contains(t, rows, `"w":null`)
	view, _, _ := runOffline(t, content, "preview", "-", "--json")
	testbed.Contains(t, view, `"w": null`)
	rows, _, _ = runOffline(t, content, "parse", "-", "--format", "ndjson", "--config", "")
	testbed.Contains(t, rows, `"w":"x"`)
}

func TestADashIsStandardOutput(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	b.Load("a.csv", "k,w\n1,elm\n")
	testbed.Contains(t, b.Run("parse", testbed.Source("a.csv"), "--output", "-"), "elm")
	testbed.Contains(t, b.Run("read", "--output", "-"), "elm")
	testbed.Contains(t, b.Run("read", "--output", os.DevNull, "--loads", "-"), `"generation":1`)
	_, said, _ := b.Try("read", "--loads", "-")
	testbed.Contains(t, said, "would mix its lines with the rows")
}
