package examples

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

// cutShort makes a file that fails after some of its rows have been stored.
func cutShort(t *testing.T, header, row string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := fmt.Fprint(writer, header, strings.Repeat(row, 16<<20/len(row)))
	testbed.Must(t, err)
	testbed.Must(t, writer.Close())
	return packed.String()[:packed.Len()-100]
}

// warehouse is a DuckDB database that the recipe keeps equal to the feed orders.
type warehouse struct {
	*testbed.Bed
	python, database string
}

func newWarehouse(t *testing.T) warehouse {
	t.Parallel()
	python := needs(t, "the Python packages duckdb and pyarrow", ".", "python3", "-c", "import duckdb, pyarrow")
	w := warehouse{testbed.New(t, testbed.Options{Config: feeds}), python, filepath.Join(t.TempDir(), "warehouse.duckdb")}
	w.Worker()
	return w
}

// runRecipe runs the recipe with the `worker` in a folder.
func (w warehouse) runRecipe(workerDir string) (string, error) {
	command := exec.Command(w.python, "duckdb/sync.py", w.File, "orders", w.database)
	command.Env = append(os.Environ(), "TMPDIR="+w.T.TempDir(), "PATH="+workerDir+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

// expect runs the recipe, and checks what it says and what the table then holds.
func (w warehouse) expect(summary, rows string) {
	w.T.Helper()
	output, _ := w.runRecipe(filepath.Dir(w.Binary))
	testbed.Contains(w.T, output, "orders: "+summary)
	testbed.Equal(w.T, "table", w.query("SELECT * EXCLUDE (_source, _generation, _row, _rescued) FROM orders ORDER BY ALL"), rows)
}

func (w warehouse) query(sql string) string {
	const program = "import duckdb, sys; print(*duckdb.connect(sys.argv[1]).execute(sys.argv[2]).fetchall())"
	table, err := exec.Command(w.python, "-c", program, w.database, sql).CombinedOutput()
	if err != nil {
		w.T.Fatalf("%v: %s", err, table)
	}
	return strings.TrimSpace(string(table))
}

// interrupt runs the recipe with a shell script in place of `worker`, and expects it to fail.
func (w warehouse) interrupt(script string) {
	w.T.Helper()
	dir := w.T.TempDir()
	testbed.Must(w.T, os.WriteFile(filepath.Join(dir, "worker"), []byte("#!/bin/sh\n"+script), 0o700))
	if output, err := w.runRecipe(dir); err == nil {
		w.T.Fatalf("the recipe succeeded: %s", output)
	}
}

func TestDuckDBFollowsCorrectionsAndSkipsFailedLoads(t *testing.T) {
	w := newWarehouse(t)
	w.Load("orders/a.csv", "id,qty\n1,10\n2,20\n")
	w.Load("orders/b b.csv", "id,qty\n3,30\n")
	w.Load("elsewhere.csv", "id,qty\n0,0\n")
	w.expect("2 loads added, 0 replaced", "(1, 10) (2, 20) (3, 30)")
	w.expect("nothing new", "(1, 10) (2, 20) (3, 30)")

	w.Load("orders/a.csv", "id,qty\n1,11\n")
	w.Load("orders/b b.csv", "id,qty\n3,30\n4,40\n")
	w.expect("2 loads added, 1 replaced", "(1, 11) (3, 30) (4, 40)")

	w.Load("orders/b b.csv", cutShort(t, "id,qty\n", "9,99\n"))
	if failed := w.Loads()[testbed.Source("orders/b%20b.csv")][2]; failed.Header("End") != "failed" || failed.Rows == 0 {
		t.Fatalf("want a failed load with rows in the stream, got %q with %d", failed.Header("End"), failed.Rows)
	}
	w.expect("nothing new", "(1, 11) (3, 30) (4, 40)")

	w.Load("orders/b b.csv", "id,qty\n5,50\n")
	w.expect("1 loads added, 2 replaced", "(1, 11) (5, 50)")

	w.Load("orders/c.csv", "id,qty,note\n6,0.5,half\n")
	w.expect("1 loads added, 0 replaced", "(1, 11.0, None) (5, 50.0, None) (6, 0.5, 'half')")
}

func TestDuckDBHasEachRowOnceWhenInterrupted(t *testing.T) {
	w := newWarehouse(t)
	output, _ := w.runRecipe(filepath.Dir(w.Binary))
	testbed.Equal(t, "output for an empty feed", output, "orders: nothing new")
	w.Load("orders/a.csv", "id,qty\n1,10\n")
	w.Load("orders/b.csv", "id,qty\n2,20\n")

	// The rows are stored, and the cursor does not move.
	w.interrupt(`for a; do shift; [ "$before" = --exec ] && a="$a; exit 1"; before=$a; set -- "$@" "$a"; done; exec ` + w.Binary + ` "$@"`)
	w.Load("orders/a.csv", "id,qty\n1,11\n")
	w.expect("2 loads added, 1 replaced", "(1, 11) (2, 20)")
}

func TestDuckDBGoesOnWhenOldLoadsHaveExpired(t *testing.T) {
	w := newWarehouse(t)
	w.Load("orders/a.csv", "id,qty,day\n1,10,01/02/2026\n")
	w.expect("1 loads added", "(1, 10, '01/02/2026')")
	stream, err := w.JS.Stream(t.Context(), "BATCHES")
	testbed.Must(t, err)
	testbed.Must(t, stream.Purge(t.Context()))
	w.Load("orders/b.csv", "id,qty,day\n2,20,03/02/2026\n")
	w.expect("1 loads added", "(1, 10, '01/02/2026') (2, 20, '03/02/2026')")

	w.Load("orders/c.csv", "id,qty,day\n3,0.5,25/02/2026\n")
	w.expect("1 loads added", "(1, 10.0, None) (2, 20.0, datetime.date(2026, 2, 3)) (3, 0.5, datetime.date(2026, 2, 25))")
	testbed.Contains(t, w.query("SELECT _rescued FROM orders WHERE id = 1"), `"day":"01/02/2026"`)
	w.expect("nothing new", "(1, 10.0, None) (2, 20.0, datetime.date(2026, 2, 3)) (3, 0.5, datetime.date(2026, 2, 25))")
}
