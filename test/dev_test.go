package test

import (
	"os"
	"path/filepath"
	"testing"

	"arrowfeed/internal/testbed"
)

func dev(t *testing.T, args ...string) *testbed.Process {
	return testbed.Start(t, testbed.Environment(""), testbed.Build(t, ""), append([]string{"dev"}, args...)...)
}

func TestDevShowsTheBundledSamples(t *testing.T) {
	t.Parallel()
	once := dev(t, "--once")
	testbed.Equal(t, "exit code", once.ExitCode(t), 0)
	testbed.Contains(t, once.Output(), "float64", "980.125", "2026-02-13", "01067", "gift wrap", "came back from the stream")
}

func TestDevWatchesAFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write := func(name, content string) {
		testbed.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	config := file(t, []byte("parsers: {p: {missing: [-1]}}\nfeeds: [{name: own, parser: p}]\n"))
	watching := dev(t, dir, "--config", config, "--format", "ndjson")
	watching.AwaitOutput(t, "Watching")
	write(".hidden.csv", string(noise()))
	write("a b+%.csv", "k,v\nfirst,-1\nsecond,5\n")
	watching.AwaitOutput(t, `{"k":"first","v":null,`)
	write("a b+%.csv", "k,v\nfirst,-1\nsecond,5\nthird,6\n")
	watching.AwaitOutput(t, "1 row, added to those before")
	testbed.Contains(t, watching.Output(), "batches.own.")
	watching.Signal(os.Interrupt)
	testbed.Equal(t, "exit code", watching.ExitCode(t), 0)

	write("bad.csv", string(noise()))
	once := dev(t, dir, "--once")
	testbed.Equal(t, "exit code", once.ExitCode(t), 1)
	testbed.Contains(t, once.Output(), "s3://dev/bad.csv: failed", "1 file with 3 rows came back", "1 file failed")
}
