package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

func TestParquetOutputHasOneSchema(t *testing.T) {
	t.Parallel()
	content := "a\n" + strings.Repeat("1\n", 400_000) + "0.5\n"
	path := file(t, []byte(content))
	output := filepath.Join(t.TempDir(), "out.parquet")
	const rest = `,"_rescued_2":null,"_rescued":null}` + "\n"
	want := strings.Repeat(`{"a":1.0`+rest, 400_000) + `{"a":0.5` + rest
	expectRows := func(what, written string) {
		t.Helper()
		rows, notes, _ := runOffline(t, written, "parse", "-", "--format", "ndjson")
		if rows != want {
			t.Errorf("%s: got %d bytes of rows, from %.80q, want %d: %s", what, len(rows), rows, len(want), notes)
		}
	}
	piped, _, _ := runOffline(t, content, "parse", "-", "--format", "parquet")
	expectRows("through pipes", piped)
	_, notes, code := runOffline(t, "", "parse", path, "--format", "parquet", "--output", output)
	testbed.Equal(t, "to a file", fmt.Sprint(code, notes), "0")
	written, err := os.ReadFile(output)
	testbed.Must(t, err)
	expectRows("to a file", string(written))

	_, _, code = runOffline(t, "", "parse", file(t, []byte(content+"\"1")), "--set", "on_error=fail", "--format", "parquet", "--output", output)
	_, err = os.Stat(output)
	testbed.Equal(t, "a failed parse leaves no output", fmt.Sprint(code, os.IsNotExist(err)), "1 true")
}
