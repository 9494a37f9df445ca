package test

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

// lake is Iceberg's SQL catalog on PostgreSQL, a MinIO for its files, and pyiceberg to read them.
type lake struct {
	t        *testing.T
	Postgres *testbed.Postgres
	MinIO    *testbed.MinIO
	requests *json.Encoder
	answers  *json.Decoder
}

func newLake(t *testing.T, database *testbed.Postgres) *lake {
	python := testbed.Program(t, "python3")
	if err := exec.Command(python, "-c", "import pyiceberg, psycopg2").Run(); err != nil && os.Getenv("CI") == "" {
		t.Skip("python3 lacks pyiceberg or psycopg2")
	}
	testbed.BuildIceberg(t)
	l := &lake{t: t, Postgres: database, MinIO: testbed.NewMinIO(t)}
	properties, err := json.Marshal(map[string]string{
		"type": "sql", "uri": strings.Replace(database.URL, "postgres:", "postgresql+psycopg2:", 1), "pool_pre_ping": "true", "init_catalog_tables": "false",
		"warehouse": "s3://" + testbed.Warehouse, "s3.endpoint": l.MinIO.URL, "s3.region": "us-east-1", "s3.resolve-region": "false",
		"s3.access-key-id": testbed.MinIOUser, "s3.secret-access-key": testbed.SecretKey,
	})
	testbed.Must(t, err)
	reader := exec.CommandContext(t.Context(), python, "testdata/iceberg.py", string(properties))
	reader.Env = append(os.Environ(), testbed.Environment(testbed.MinIOUser)...)
	requests, err := reader.StdinPipe()
	testbed.Must(t, err)
	answers, err := reader.StdoutPipe()
	testbed.Must(t, err)
	testbed.Must(t, reader.Start())
	t.Cleanup(func() { _ = reader.Wait() }) // the test's context has killed it
	l.requests, l.answers = json.NewEncoder(requests), json.NewDecoder(answers)
	return l
}

// flags are those of `worker sync` that name the lake.
func (l *lake) flags() []string {
	return []string{"--to", "iceberg+" + l.Postgres.URL, "--warehouse", "s3://" + testbed.Warehouse, "--property", "s3.endpoint=" + l.MinIO.URL}
}

// python runs code that has `catalog` and, unless its name is "", `table`. It returns what that prints.
func (l *lake) python(table, code string) string {
	l.t.Helper()
	if table != "" && !strings.Contains(table, ".") {
		table = "default." + table
	}
	var answer struct{ Printed, Failure string }
	testbed.Must(l.t, l.requests.Encode(map[string]string{"table": table, "code": code}))
	testbed.Must(l.t, l.answers.Decode(&answer))
	if answer.Failure != "" {
		l.t.Fatal(answer.Failure)
	}
	return strings.TrimSpace(answer.Printed)
}

// rows returns a table's rows in no order, with values as `worker read --format ndjson` writes them. _rescued is text.
func (l *lake) rows(table string) []map[string]any {
	l.t.Helper()
	return decode[map[string]any](l.t, l.python(table, "print_rows(table)"))
}

// expectFeed compares a table with what `worker read` gives of a feed.
func (l *lake) expectFeed(b *testbed.Bed, table, feed string) {
	l.t.Helper()
	want := decode[map[string]any](l.t, b.Run("read", "--feed", feed, "--with-source", "--format", "ndjson"))
	testbed.Equal(l.t, "rows", sortedRows(l.t, l.rows(table)), sortedRows(l.t, want))
}

func sortedRows(t *testing.T, rows []map[string]any) (lines []string) {
	for _, row := range rows {
		if text, isText := row["_rescued"].(string); isText {
			row["_rescued"] = decode[any](t, text)[0]
		}
		line, err := json.Marshal(row)
		testbed.Must(t, err)
		lines = append(lines, string(line))
	}
	slices.Sort(lines)
	return lines
}
