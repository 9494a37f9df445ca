package deploy

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

const syncs = workers + "-sync"

func withTable(t *testing.T, values []string, to string, properties ...string) []string {
	tables, err := json.Marshal([]struct {
		Feed       string   `json:"feed"`
		To         string   `json:"to"`
		Properties []string `json:"properties,omitempty"`
	}{{"default", to, properties}})
	testbed.Must(t, err)
	return append(slices.Clone(values), "--set-json", "config.tables="+string(tables))
}

func TestSecretsOfTablesAreRefused(t *testing.T) {
	t.Parallel()
	const secret = "hunter2"
	expectRefusal := func(values []string, place string) {
		t.Helper()
		output, err := tryTemplate(t, values)
		if err == nil || !strings.Contains(output, place+" would be stored") || strings.Contains(output, secret) {
			t.Errorf("%s: want a refusal and no secret, got %v:\n%.300s", values[len(values)-1], err, output)
		}
	}
	for _, to := range []string{
		"postgres://me:hunter2@db/x", "postgres://${USER}:hunter2@db", "postgres://me@site:hunter2}@db", "postgres://me:$${hunter2}@db",
		"postgres://db/x?sslmode=require&password=hunter2", "postgres://db?sslpassword=hunter2&user=${USER}", "iceberg+https://catalog?token=hunter2",
	} {
		expectRefusal(withTable(t, minimal, to), "config.tables[0].to")
	}
	for _, property := range []string{
		"token=hunter2", "credential=id:hunter2", "s3.secret-access-key=hunter2", "glue.session-token=hunter2",
		"header.Authorization=Bearer hunter2", "header.X-Api-Key=hunter2", "uri=postgres://me:hunter2@db",
	} {
		expectRefusal(withTable(t, minimal, "iceberg+glue://", "a=b", property), "config.tables[0].properties[1]")
	}
}

func TestTablesWithoutSecretsPass(t *testing.T) {
	t.Parallel()
	for _, to := range []string{
		"postgres://me@db:5432/secrets?sslkey=/etc/pg/key&passfile=/etc/pg/pass", "postgres://me:${PASSWORD}@db:5432/x", "${DATABASE}",
		"postgres://db:5432/x?user=me@site&password=${PASSWORD}&sslmode=require",
	} {
		render(t, withTable(t, minimal, to))
	}
	render(t, withTable(t, minimal, "iceberg+https://catalog:8181",
		"token=${TOKEN}", "credential=id:${SECRET}", "header.Authorization=Bearer ${TOKEN}", "s3.access-key-id=AKIA", "oauth2-server-uri=https://login:443/token"))
}

func TestOnlyTheSyncGetsItsOwnValues(t *testing.T) {
	t.Parallel()
	rendered := render(t, everything)
	for _, own := range []string{"PGPASSWORD", "lake-keys", "serviceAccountName: lake-writer", "eu-west-1"} {
		testbed.Contains(t, string(rendered[syncs]), own)
		if strings.Contains(string(rendered[workers])+string(rendered[workers+"-backfill"]), own) {
			t.Errorf("other pods have the sync's %s", own)
		}
	}
	testbed.Contains(t, string(rendered[syncs]), "NATS_PASSWORD", "s3-keys")

	output, _ := tryTemplate(t, with(withTable(t, minimal, "postgres://me:${WORD}@db"), "sync.env.WORD=x"))
	testbed.Contains(t, output, "move WORD from sync.env to env")
}

func TestNoSyncIsMissedWithoutTables(t *testing.T) {
	t.Parallel()
	rules := render(t, with(minimal, "alerts.enabled=true"))["PrometheusRule/arrowfeed"]
	testbed.Equal(t, "groups of alerts", len(field[[]group](t, rules, "spec.groups")), 1)
}

// startSync runs the command of the rendered sync, on the bed's NATS.
func startSync(t *testing.T, bed *testbed.Bed, to string) (pod []byte, process *testbed.Worker) {
	rendered := render(t, withTable(t, with(minimal, "config.nats.url="+bed.NATS), to))
	rendered.configure(t, bed)
	args := field[[]string](t, rendered[syncs], container+"args")
	return rendered[syncs], bed.Serving(args[0], args[1:]...)
}

func TestRenderedSyncFillsATable(t *testing.T) {
	t.Parallel()
	database := testbed.NewPostgres(t)
	bed := testbed.New(t, testbed.Options{})
	bed.Worker()
	bed.Load("a.csv", "n\n1\n2\n")
	pod, process := startSync(t, bed, strings.Replace(database.URL, ":"+testbed.PostgresPassword, "", 1))
	expectProbesPass(t, pod, process)
	testbed.Equal(t, "sum", strings.TrimSpace(database.SQL(`SELECT sum(n) FROM "default"`)), "3")
}

// An upgrade with --reuse-values brings none of a newer chart's defaults.
func TestValuesMayLackTheSync(t *testing.T) {
	t.Parallel()
	render(t, with(minimal, "sync=null"))
	render(t, with(withTable(t, minimal, "postgres://db"), "sync=null"))
}
