package test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"arrowfeed/internal/testbed"
)

var syncSteps = flag.Int("sync-steps", 40, "how many uploads and kills the seeded tests of sync make")

// normalised writes JSON rows in one way and in order, without their nulls, and with _rescued as an object.
func normalised(t testing.TB, lines string) (rows []string) {
	for line := range strings.Lines(lines) {
		var row map[string]any
		testbed.Must(t, json.Unmarshal([]byte(line), &row))
		maps.DeleteFunc(row, func(_ string, value any) bool { return value == nil })
		if text, isText := row["_rescued"].(string); isText {
			var entry map[string]any
			testbed.Must(t, json.Unmarshal([]byte(text), &entry))
			row["_rescued"] = entry
		}
		rows = append(rows, string(must(json.Marshal(row))))
	}
	slices.Sort(rows)
	return rows
}

func rowsOfRead(b *testbed.Bed) []string {
	return normalised(b.T, b.Run("read", "--feed", "f", "--with-source", "--format", "ndjson"))
}

// churn changes files at random, while it kills a worker, two syncs and their database.
type churn struct {
	*testbed.Bed
	t        *testing.T
	dice     *rand.Rand
	database *testbed.Postgres
	flags    []string

	worker *testbed.Worker
	syncs  [2]*testbed.Process
	files  map[string]string
	// era decides the files' columns and types.
	era int
}

// eras are what the column "code" is declared as.
var eras = []string{"", "int64", "float64", "string"}

func (s *churn) configure() {
	columns := "[]"
	if kind := eras[s.era]; kind != "" {
		columns = "[{name: code, type: " + kind + "}]"
	}
	s.Configure("parsers: {p: {columns: " + columns + "}}\nfeeds: [{name: f, parser: p, on_delete: retract}]")
}

func (s *churn) rows(count int) string {
	var text strings.Builder
	for range count {
		qty := fmt.Sprint(s.dice.IntN(100))
		if s.era > 1 {
			qty += ".5"
		}
		code := []string{"007", "12", "A-7", ""}[s.dice.IntN(4)]
		fmt.Fprintf(&text, "%d,%s,%s,note %d\n", s.dice.IntN(1000), qty, code, s.dice.IntN(1000))
	}
	return text.String()
}

func (s *churn) changeAFile() {
	key := fmt.Sprintf("%d.csv", s.dice.IntN(8))
	fresh := fmt.Sprintf("k,qty,code,note%d\n", s.era) + s.rows(s.dice.IntN(400))
	switch old, exists := s.files[key]; s.dice.IntN(6) {
	case 0:
		delete(s.files, key)
		s.S3.Delete(key)
		announceDeletion(s.Bed, key)
		return
	case 1:
		broken := gzipped(s.t, []byte(fresh+s.rows(20_000)))
		s.Upload(key, broken[:len(broken)-20])
		return
	case 2, 3:
		if exists {
			fresh = old + s.rows(1+s.dice.IntN(50))
		}
	}
	s.files[key] = fresh
	s.Upload(key, []byte(fresh))
}

func (s *churn) restartWorker() {
	if s.worker != nil {
		s.worker.Kill()
	}
	s.worker = s.Worker()
}

func (s *churn) restartSync(i int) {
	if old := s.syncs[i]; old != nil {
		if old.Exited() {
			s.t.Fatalf("a sync gave up: %s", old.Output())
		}
		old.Kill()
	}
	s.syncs[i] = s.Serving("sync", append([]string{"--follow"}, s.flags...)...).Process
}

// weather runs a churn, and then expects the syncs that are left to make the table equal to `worker read`.
func weather(t *testing.T, b *testbed.Bed, database *testbed.Postgres, flags []string, tableRows func() string) {
	s := &churn{Bed: b, t: t, dice: rand.New(rand.NewPCG(*faultSeed, 15)), database: database, flags: flags, files: map[string]string{}}
	s.configure()
	s.restartWorker()
	s.restartSync(0)
	s.restartSync(1)
	for step := range *syncSteps {
		if era := step * len(eras) / *syncSteps; era != s.era {
			s.era = era
			s.configure()
			s.restartWorker()
		}
		s.changeAFile()
		time.Sleep(time.Duration(s.dice.IntN(200)) * time.Millisecond)
		switch s.dice.IntN(12) {
		case 0:
			s.restartWorker()
		case 1:
			database.Crash()
			database.Start()
		case 2, 3, 4, 5:
			s.restartSync(s.dice.IntN(len(s.syncs)))
		}
	}
	b.Settle()
	b.Load("last.csv", "k,qty,code\n1,2,3\n")
	want := rowsOfRead(b)
	testbed.Eventually(t, "the table has the last file", func() bool { return strings.Contains(tableRows(), "last.csv") })
	got := normalised(t, tableRows())
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("the table has %d rows and read %d; from row %d they have\n%q and\n%q", len(got), len(want), i, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
		}
	}
	t.Logf("%d steps left %d rows", *syncSteps, len(got))
}

func TestPostgresTableEqualsItsFeedThroughKills(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, AckWait: time.Second})
	database := testbed.NewPostgres(t)
	weather(t, b, database, []string{"--feed", "f", "--to", database.URL}, func() string {
		rows, _ := database.Try("select to_jsonb(f.*) from f") // none until the table exists
		return rows
	})
}

func TestIcebergTableEqualsItsFeedThroughKills(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, AckWait: time.Second})
	l := newLake(t, testbed.NewPostgres(t))
	b.AccessKey = testbed.MinIOUser
	weather(t, b, l.Postgres, append(l.flags(), "--feed", "f"), func() string {
		return l.python("", "if catalog.table_exists('default.f'): print_rows(catalog.load_table('default.f'))")
	})
}

func TestFollowingSyncWaitsOutItsDatabaseAndSaysSo(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	database := testbed.NewPostgres(t)
	b.Worker()
	sync := b.Serving("sync", "--feed", "f", "--to", database.URL, "--follow")
	status := func(want int) func() bool {
		return func() bool { got, _ := sync.Get("/readyz"); return got == want }
	}
	const labels = `{feed="f",table="f"}`
	testbed.Eventually(t, "it is ready", status(http.StatusOK))
	database.Crash()
	b.Load("a.csv", "k,v\n1,a\n")
	testbed.Eventually(t, "it is not ready", status(http.StatusServiceUnavailable))
	testbed.Equal(t, "it lags", sync.Metric("arrowfeed_sync_lag_seconds"+labels) > 0, true)
	database.Start()
	testbed.Eventually(t, "it has caught up", func() bool {
		return sync.Metric("arrowfeed_sync_rows_total"+labels) == 1 && sync.Metric("arrowfeed_sync_lag_seconds"+labels) == 0
	})
	database.SQL("drop table f; create table f ()")
	b.Load("b.csv", "k,v\n2,b\n")
	testbed.Equal(t, "exit code", sync.ExitCode(t), 1)
}
